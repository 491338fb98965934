"""Contests between tuners."""
