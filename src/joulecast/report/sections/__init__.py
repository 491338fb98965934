"""Turns findings into sentences, tables and charts."""
