name: arimax
