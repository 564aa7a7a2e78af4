"""Pruners: ways to drop candidates uncounted."""
