"""A module for each command. `describe.py` is the shortest, and one to copy."""
