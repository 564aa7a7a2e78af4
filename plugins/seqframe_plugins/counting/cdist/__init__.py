"""CDIST: the `scheme`, and the `kernels` that take disjoint occurrences."""

from seqframe_plugins.counting.cdist.scheme import Cdist

__all__ = ["Cdist"]
