"""Scenarios become driver paths; sample paths become the odds of a target."""
