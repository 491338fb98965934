# The IWOA paper's procedures as printed, against ours. The printed SVR stops early at `tol`, and is tuned
# on shuffled folds; the printed IWOA keeps the paper's three equations unrepaired.
extends: china_consumption
title: The IWOA paper's printed protocols against ours
compare_with: []
sweep:
  forecaster.protocol: [exact, printed]
  tuner: [iwoa, iwoa_printed]
  seed: range(30)
