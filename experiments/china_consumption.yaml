# China's energy consumption as in Sustainability 13(15), 8670 (2021), doi:10.3390/su13158670:
# grey relational screening, then a linear SVR tuned by the improved whale algorithm.
# Add diagnostics=true for the paper's Table 7 and its figures.
title: China's energy consumption from 2019 to 2030
data: china_energy

target: energy_consumption
drivers: [gdp, household_consumption, trade, coal_share, population, industry_share, urbanization, co2_energy]
screening: gra
screen_only: [intensity_current]  # the paper's ninth candidate; it contains the target, so it is never modelled
stand_ins: {gdp: gdp_real}        # the paper's grades fit current prices, and its scenario constant ones

forecaster: {name: svr, drivers_as: levels}  # the paper's form, which does not start from the latest value
tuner: iwoa
compare_with: [{name: svr, drivers_as: levels}, grey]  # the SVR again, untuned
split: {name: holdout, last_year: 2009}
score_with: observed_drivers      # as in the paper; the true forecast is shown beside it

forecast_from: 2019
horizon: 2030

# The paper prints no driver paths. These are built from the figures that it gives.
scenarios:
  policy:
    gdp_real: {growth: {2020: 2.3%, 2021: 5.8%, 2030: 4%}}
    coal_share: {values: {2020: 56.8, 2030: 47.7}}
    industry_share: {values: {2020: 37.8, 2025: 27.3}, then: flat}
    urbanization: {reaches: 65, in: 2025, then: same_slope}
    co2_energy: {peaks: 2030}
    household_consumption: {forecaster: {name: grey, window: 10}}
    trade: {forecaster: {name: grey, window: 10}}
    population: {forecaster: {name: grey, window: 10}}

policy_targets:
  - {name: Intensity down 13.5% by 2025, series: intensity, falls_by: 13.5%, from: 2020, in: 2025}
  - {name: Cap of 7.5 billion tce, series: energy_consumption, at_most: 750000, unit: 10^4 tce, in: 2030}

published:
  - name: the paper's Table 9  # its 2020 value is an observation, not a forecast
    values: {2020: 498000, 2021: 502141, 2022: 517239, 2023: 532961, 2024: 549345, 2025: 566422,
             2026: 584234, 2027: 602818, 2028: 622218, 2029: 642479, 2030: 663623}
