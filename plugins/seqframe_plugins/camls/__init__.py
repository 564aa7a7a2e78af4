"""CAMLS: growth by whole itemsets, its occurrence index and its non-generators."""
