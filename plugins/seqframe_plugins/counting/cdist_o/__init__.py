"""CDIST_O: the `scheme` counts by `paths`, or by `crowded` where that would be slow.

`bound` says how far a count can rise when the pattern grows.
"""

from seqframe_plugins.counting.cdist_o.scheme import CdistO

__all__ = ["CdistO"]
