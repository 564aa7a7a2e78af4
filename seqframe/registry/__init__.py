"""Plugins by name: entry points, options, keywords and configurations."""
