"""A study's config becomes a Result. Nothing here writes or prints."""
