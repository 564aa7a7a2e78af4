"""How large a count can become, in one sequence and in 64 bits."""

from __future__ import annotations

import numpy as np

from seqframe import Batch, OptionError, Run
from seqframe.arrays import Counts
from seqframe.notation import show

SATURATED = 2**63 - 1


def longest_sequence(run: Run) -> int:
    """The most events in one sequence."""
    return int(np.diff(run.database.sequence_starts).max(initial=1))


def refuse_overflow(batch: Batch, counts: Counts, remedy: str) -> None:
    """A bound may saturate, but a count must be exact."""
    row = int(counts.argmax())
    if counts[row] == SATURATED:
        (pattern,) = batch[row : row + 1]
        raise OptionError(f"The count of {show(pattern)} overflows a 64-bit integer. {remedy}")
