"""Rankings of tracked runs, and what changed between two."""
