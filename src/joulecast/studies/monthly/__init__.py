"""Studies with a horizon in months or quarters, and the months of a yearly one."""
