"""Patterns as an answer: in arrays, as text and as frames, with the statistics of their run."""
