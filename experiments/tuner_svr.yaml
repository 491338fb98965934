# Every tuner on the IWOA paper's model: a linear SVR of China's energy consumption, trained on 1990-2009.
title: Tuners on the SVR of China's energy consumption
data: china_energy
target: energy_consumption
drivers: [co2_energy, household_consumption, urbanization, gdp, trade, population, coal_share, industry_share]
screening: gra
screen_only: [intensity_current]
stand_ins: {gdp: gdp_real}
forecaster: {name: svr, drivers_as: levels}
split: {name: holdout, last_year: 2009, test_years: 10}
score_with: observed_drivers
tuner: iwoa
contest:
  task: forecaster
  tuners: [iwoa, iwoa_printed, woa, pso, gwo, bat, cmaes, de, optuna, random, none]
  workers: all
