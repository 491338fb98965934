"""A study of series: forecasts, scenarios, drivers and policy targets."""
