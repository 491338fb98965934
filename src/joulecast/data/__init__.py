"""Files, examples and formulas, turned into a Panel."""
