"""`compare`: several compositions timed over a sweep of one option."""

from seqframe.toolbox.comparison.sweep import compare
from seqframe.toolbox.comparison.table import Comparison, Row

__all__ = ["Comparison", "Row", "compare"]
