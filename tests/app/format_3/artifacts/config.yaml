data:
  fiscal_year: start
  projections: apart
  files:
  - fiscal_year: start
    projections: apart
    path: table.csv
  longest_gap: 2
  fill_ends: false
screening: none
find_totals: false
index:
  name: none
forecaster:
  name: drift
driver_forecaster: auto
tuner:
  name: none
  evaluations: 300
tune_per: panel
tune_rivals: true
split:
  name: rolling
  origins: null
  first_window: 8
diagnostics: false
score_with: forecast_drivers
horizon: 1
seed: 0
