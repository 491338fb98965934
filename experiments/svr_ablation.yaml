# The IWOA paper's SVR with and without each of screening, CO2 as a driver, and tuning. As in the paper,
# errors are conditional on the drivers' observed values; add score_with=forecast_drivers for true forecasts.
extends: china_consumption
title: What screening, CO2 and tuning add to the SVR
compare_with: []
scenarios: {}  # the paper's has a path for CO2
sweep:
  variants:
    with_co2: {}
    without_co2:
      drivers: [gdp, household_consumption, trade, coal_share, population, industry_share, urbanization]
  screening: [gra, none]
  tuner: [iwoa, none]
