name: holdout
