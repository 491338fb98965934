name: naive
