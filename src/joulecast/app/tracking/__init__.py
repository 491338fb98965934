"""Runs in and out of MLflow."""
