"""Maximal patterns: those that no other covers."""

from __future__ import annotations

import attrs
import numpy as np

from seqframe import Patterns
from seqframe.arrays import Counts
from seqframe_plugins.condensing.covering import Covering


@attrs.frozen
class Maximal(Covering):
    """Drop each pattern that a super-pattern covers."""

    needs_threshold = True

    def groups(self, patterns: Patterns) -> Counts:
        return np.array([0, len(patterns)])
