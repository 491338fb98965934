"""Splits, backtests, metrics and comparisons."""
