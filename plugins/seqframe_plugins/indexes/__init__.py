"""Indexes: ways to find where candidates occur."""
