"""`compare`: several compositions timed over a sweep of one option."""

from seqframe.comparison.sweep import compare
from seqframe.comparison.table import Comparison, Row

__all__ = ["Comparison", "Row", "compare"]
