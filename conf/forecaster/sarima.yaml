name: sarima
