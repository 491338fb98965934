"""Normalisation, weights, grades and robustness of a composite index."""
