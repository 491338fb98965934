"""A target forecast from its drivers."""
