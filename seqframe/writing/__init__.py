"""Patterns and tables to files, and saved results back."""
