# Hydra composes these groups. An option's file holds its name and what differs from its class's defaults.
# An experiment or study file chooses among them through the loader, so that the command line always wins.
defaults:
  - data: null
  - index: none
  - forecaster: auto
  - tuner: none
  - split: rolling
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none
  - _self_

hydra:  # joulecast writes the result folders, so Hydra makes none
  output_subdir: null
  sweep: {dir: ., subdir: ""}
  job: {name: joulecast, chdir: false}
