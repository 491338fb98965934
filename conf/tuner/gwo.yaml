name: gwo
