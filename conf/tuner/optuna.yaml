name: optuna
