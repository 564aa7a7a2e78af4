"""Patterns as Polars frames, for the formats that store columns."""

from seqframe.results.frames import item_type, nested_frames, nested_schema

__all__ = ["item_type", "nested_frames", "nested_schema"]
