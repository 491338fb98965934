data:
  fiscal_year: start
  files:
  - fiscal_year: start
    path: table.csv
  longest_gap: 2
  fill_ends: false
screening: none
index:
  name: none
forecaster:
  name: drift
driver_forecaster: auto
tuner:
  name: none
  evaluations: 300
split:
  name: rolling
  origins: null
  first_window: 8
score_with: forecast_drivers
horizon: 1
seed: 0
