"""Closed patterns: the answer without what a super-pattern says as well."""

from __future__ import annotations

import attrs
import numpy as np

from seqframe import Patterns
from seqframe.arrays import Counts
from seqframe_plugins.condensing.covering import Covering


@attrs.frozen
class Closed(Covering):
    """Drop each pattern that a super-pattern of equal count covers."""

    by_holders = True
    stable = True

    def groups(self, patterns: Patterns) -> Counts:
        return np.flatnonzero(np.diff(patterns.counts, prepend=0, append=0))
