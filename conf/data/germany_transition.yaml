# Germany's power mix, electric cars and CO2 by fuel. Sources: src/joulecast/data/examples/SOURCES.md
name: germany_transition
example: germany_transition.csv
entity: Germany
series:
  power_demand: {label: Power demand, unit: TWh}
  power: {label: Power generation, unit: TWh}
  power_coal: {label: Coal power, unit: TWh}
  power_gas: {label: Gas power, unit: TWh}
  power_oil: {label: Oil and other fossil power, unit: TWh}
  power_nuclear: {label: Nuclear power, unit: TWh}
  power_hydro: {label: Hydropower, unit: TWh}
  power_wind: {label: Wind power, unit: TWh}
  power_solar: {label: Solar power, unit: TWh}
  power_other_renewables: {label: Other renewable power, unit: TWh}
  power_net_imports: {label: Net imports, unit: TWh}
  capacity_wind: {label: Wind capacity, unit: GW}
  capacity_solar: {label: Solar capacity, unit: GW}
  car_sales: {label: New cars, unit: million}
  electric_share: {label: Electric share of new cars, unit: "%"}
  electric_cars: {label: Electric cars, unit: million}
  co2_coal: {label: CO2 from coal, unit: Mt}
  co2_oil: {label: CO2 from oil, unit: Mt}
  co2_gas: {label: CO2 from gas, unit: Mt}
  gdp: {label: GDP, unit: 10^9 US$ at 2015 prices}
  population: {label: Population, unit: million}
derived:
  co2: {label: CO2 from fuels, formula: co2_coal + co2_oil + co2_gas, unit: Mt}
  renewable_share:
    label: Renewable share of demand
    formula: 100 * (power_wind + power_solar + power_hydro + power_other_renewables) / power_demand
    unit: "%"
  electric_sales: {label: New electric cars, formula: car_sales * electric_share / 100, unit: million}
  # The table has no fuel use, so we work it back from the CO2: 0.202 Mt for each TWh of gas, 0.264 for oil.
  gas_use:
    label: Gas outside power stations
    formula: co2_gas / 0.202 - 1.98 * power_gas
    unit: TWh
  oil_use:
    label: Oil before electric cars
    formula: co2_oil / 0.264 + 6.82 * electric_cars
    unit: TWh
