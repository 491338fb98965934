"""Makes parts add up to their total, by the role that each has."""
