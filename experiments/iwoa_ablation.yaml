# All 27 combinations of IWOA's three changes (off, printed, repaired), on the protocol of tuner_functions.
title: Which of IWOA's three changes matters
tuner: {name: iwoa, evaluations: 15000}
contest: {task: functions, ablation: true, workers: all}
