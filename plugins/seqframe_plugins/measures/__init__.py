"""Weights, measures, and the plugins that filter and rank by measures."""
