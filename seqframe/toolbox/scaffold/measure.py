import attrs
import numpy as np

import seqframe
from seqframe.arrays import Array


@attrs.frozen
class Template(seqframe.Measure):
    """The mean length, in items, of the sequences that hold the pattern."""

    # To reduce a column, declare columns = {"spend": "sequence numbers"} and pass its name.

    def prepare(self, run: seqframe.Run) -> Array:
        return np.array([sum(len(items) for _, items in timeline) for timeline in run.whole])

    def values(self, holders: seqframe.Holding, state: Array) -> Array:
        """One number for each pattern of a batch. May take `patterns` and `counts`."""
        return holders.mean(state)

    def bounds(self, holders: seqframe.Holding, state: Array) -> Array:
        """The most that a pattern can be worth that grows from each. Without it, all is grown."""
        return holders.max(state)
