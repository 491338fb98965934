name: arima
