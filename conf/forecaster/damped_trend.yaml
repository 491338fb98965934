name: damped_trend
