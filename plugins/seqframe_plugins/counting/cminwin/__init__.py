"""CMINWIN: the `scheme`, and the `kernels` that find minimal spans."""

from seqframe_plugins.counting.cminwin.scheme import Cminwin

__all__ = ["Cminwin"]
