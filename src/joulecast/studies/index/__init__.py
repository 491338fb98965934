"""A study of an index."""
