# The question in the IWOA paper's title: does China's CO2 peak by 2030?
title: China's power mix and CO2 to 2035, under joulecast's own assumptions
data: china_transition
horizon: 2035

parts:
  power: [power_coal, power_gas, power_oil, power_nuclear, power_hydro, power_other_renewables, power_wind, power_solar]

stocks:
  electric_cars: {inflow: electric_sales, life: 15}

# The weights are our own round figures: Mt for each TWh of coal and gas stations, and an electric car that draws
# 1.9 MWh a year and saves 1,100 litres of petrol. What they leave is forecast from its own past.
links:
  power: {gdp: fitted, electric_cars: 1.9 MWh}
  co2_oil: {electric_cars: -2.5 t}
  co2_coal: {power_coal: 0.9}
  co2_gas: {power_gas: 0.4}

# Our own illustration, not an official plan.
scenarios:
  faster_wind_and_solar:
    power_wind: {above_trend: 30%, in: 2035, replaced_by: power_coal}
    power_solar: {above_trend: 30%, in: 2035, replaced_by: power_coal}

# The Kaya identity, with power in the place of primary energy, which the table lacks.
decompose:
  co2: [population, gdp_per_head, power_per_gdp, co2_per_power]

policy_targets:
  - {name: CO2 peaks by 2030, series: co2, peaks_by: 2030, lever: power_solar}
  - {name: 3600 GW of wind and solar, series: wind_and_solar_capacity, at_least: 3600, in: 2035, lever: [capacity_wind, capacity_solar]}
