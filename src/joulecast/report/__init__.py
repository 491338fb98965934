"""A Result rendered to the terminal and to files. Nothing here computes."""
