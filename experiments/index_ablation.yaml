# Weighting rule by forecaster by approach. Errors on different indices are not comparable, so read `skill`.
title: Ways to build and forecast China's security index
data: china_security
index: entropy
split: rolling
horizon: 5
sweep:
  index: [entropy, equal, critic, pca]
  forecaster: [auto, arima, hybrid]
  index.approach: [indicators, direct, combined]
