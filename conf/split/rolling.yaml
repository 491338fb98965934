name: rolling
