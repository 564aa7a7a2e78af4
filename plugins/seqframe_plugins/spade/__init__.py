"""SPADE: equivalence classes, and its index of id-lists."""
