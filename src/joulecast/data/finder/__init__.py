"""Finds the yearly tables in a file: grid, layout, labels, then observations."""
