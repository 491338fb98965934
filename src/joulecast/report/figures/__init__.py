"""Charts drawn with matplotlib. Importing any module here imports matplotlib, so do it late."""
