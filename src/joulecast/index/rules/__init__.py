"""Weighting rules, one a file."""
