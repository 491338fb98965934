# China's power mix, electric cars and CO2 by fuel. Sources: src/joulecast/data/examples/SOURCES.md
name: china_transition
example: china_transition.csv
entity: China
series:
  power: {label: Power generation, unit: TWh}
  power_coal: {label: Coal power, unit: TWh}
  power_gas: {label: Gas power, unit: TWh}
  power_oil: {label: Oil and other fossil power, unit: TWh}
  power_nuclear: {label: Nuclear power, unit: TWh}
  power_hydro: {label: Hydropower, unit: TWh}
  power_wind: {label: Wind power, unit: TWh}
  power_solar: {label: Solar power, unit: TWh}
  power_other_renewables: {label: Other renewable power, unit: TWh}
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
    label: Renewable share of generation
    formula: 100 * (power_wind + power_solar + power_hydro + power_other_renewables) / power
    unit: "%"
  wind_and_solar_capacity: {label: Wind and solar capacity, formula: capacity_wind + capacity_solar, unit: GW}
  electric_sales: {label: New electric cars, formula: car_sales * electric_share / 100, unit: million}
  gdp_per_head: {label: GDP per head, formula: gdp / population, unit: 10^3 US$ at 2015 prices}
  power_per_gdp: {label: Power per unit of GDP, formula: power / gdp, unit: kWh per US$}
  co2_per_power: {label: All CO2 per unit of power, formula: co2 / power, unit: kg per kWh}
