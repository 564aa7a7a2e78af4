"""Counting schemes."""
