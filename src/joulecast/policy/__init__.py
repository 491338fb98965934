"""Turns a scenario's assumptions into stated paths, and sample paths into the odds of a target."""
