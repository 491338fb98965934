# The protocol of the IWOA paper's Table 4: 13 functions in 30 dimensions, 30 runs, 15,000 evaluations.
# Here every tuner gets the same budget, and each function is also run with its minimum moved off the centre.
title: Tuners on the test functions
tuner: {name: iwoa, evaluations: 15000}
contest: {task: functions, workers: all}
