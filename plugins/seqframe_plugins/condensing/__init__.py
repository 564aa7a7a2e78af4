"""Condensed answers."""
