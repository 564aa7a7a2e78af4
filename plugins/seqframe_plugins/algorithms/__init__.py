"""Algorithms: each is a recipe and its candidate generator."""
