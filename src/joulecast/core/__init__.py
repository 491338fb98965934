"""The types that all other packages share, with units, settings and the error that users see."""
