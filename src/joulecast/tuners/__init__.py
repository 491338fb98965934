"""Minimise a function in a box."""
