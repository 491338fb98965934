name: seasonal_naive
