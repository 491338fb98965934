name: ets
