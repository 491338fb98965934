title: Germany's power mix and CO2 to 2045, under joulecast's own assumptions
data: germany_transition
horizon: 2045

parts:
  power_demand: [power, power_net_imports]
  power: [power_coal, power_gas, power_oil, power_nuclear, power_hydro, power_other_renewables, power_wind, power_solar]

stocks:
  electric_cars: {inflow: electric_sales, life: 16}

# Coal's weight is fitted, and the others are our own round figures: an electric car draws 2 MWh a year, and
# saves 790 litres of petrol.
links:
  power_demand: {gdp: fitted, electric_cars: 2 MWh}
  co2_coal: [power_coal]
  co2_gas: {power_gas: 0.4, gas_use: 0.202}
  co2_oil: {oil_use: 0.264, electric_cars: -1.8 t}

# 2038 is the latest end of coal power in law, and the capacities are the legal goals for solar power and for wind
# on land and at sea. Everything else is our own assumption.
scenarios:
  coal_ends_2030:
    power_coal: {reaches: 0, in: 2030, replaced_by: &mix {power_wind: 2, power_solar: 1, power_gas: 1}}
  coal_ends_2038:
    power_coal: {reaches: 0, in: 2038, replaced_by: *mix}
  rising_demand:
    power_demand: {growth: 2.5%, through: [power_wind, power_solar, power_gas]}
    power_coal: {reaches: 0, in: 2038, replaced_by: *mix}
  electrification: &electrification
    gas_use: {below_trend: 80%, in: 2045, switches_to: {power_demand: 0.45}}  # heat pumps and industry
    oil_use: {below_trend: 50%, in: 2045, switches_to: {power_demand: 0.3}}  # heat pumps and lorries
    power_demand: {above_trend: 23%, in: 2045, through: [power_wind, power_solar]}  # hydrogen, data centres
    power_coal: {below_trend: 100%, in: 2038, replaced_by: *mix}
  legal_goals:
    <<: *electrification
    power_demand: {above_trend: 23%, in: 2045}
    power_coal: {below_trend: 100%, in: 2038}
    capacity_solar: {values: {2030: 215, 2035: 309, 2040: 400}}
    capacity_wind: {values: {2030: 145, 2035: 197, 2045: 230}}

policy_targets:
  - {name: 80% renewable power, series: renewable_share, at_least: 80, in: 2030, lever: [power_wind, power_solar]}
  - {name: 215 GW of solar, series: capacity_solar, at_least: 215, in: 2030, lever: capacity_solar}
  - {name: 145 GW of wind, series: capacity_wind, at_least: 145, in: 2030, lever: capacity_wind}
  - {name: Our illustrative budget of 6000 Mt, series: co2, total_at_most: 6000, unit: Mt, from: 2025, in: 2045}

# The middle of the range in Projektionsbericht 2025. Its gross consumption is about 3% above the table's demand.
published:
  - {name: The government's projection, series: power_demand, values: {2030: 655, 2045: 957}}
