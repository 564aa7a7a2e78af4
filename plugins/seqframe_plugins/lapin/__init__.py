"""LAPIN: pattern growth with an index of bitsets."""
