name: theta
