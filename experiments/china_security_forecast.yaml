# The main result of Li and Zhang (2018): China's energy supply security in 2017-2021, forecast from 2016.
# The years since are held back, and shown beside the forecast.
extends: china_security
title: China's energy supply security, forecast from 2016 to 2021
forecast_from: 2016
horizon: 2021

policy_targets:
  - {name: Grade II or better in 2021, series: index, at_least: 0.6, in: 2021}
  - {name: Import dependence of 23.5% by 2021, series: y3, at_least: 23.5, in: 2021}
