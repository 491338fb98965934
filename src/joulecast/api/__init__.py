"""The Python interface. Nothing here imports MLflow."""
