"""What each item of each event is worth, in whole numbers that add up exactly."""

from __future__ import annotations

import math

import attrs
import numpy as np

from seqframe import InputError, Run
from seqframe.arrays import Counts, offsets
from seqframe.database import row_numbers

MEASURE = "utility"
_MOST = 2**62  # of all amounts together, so that no sum of some of them overflows
_ROUNDING = 1 - 1e-12  # keeps a whole minimum below the one that the engine compares as a float


@attrs.frozen(eq=False)
class Amounts:
    """Entry `i` of the database's `items` is worth `(sums[i + 1] - sums[i]) / scale`."""

    sums: Counts
    scale: int

    @staticmethod
    def of(run: Run, column: str) -> Amounts:
        """The run's amounts: an entry's rows add up, and its sequence's weight multiplies them."""
        return run.memo((Amounts, column), lambda: _read(run, column))

    def least(self, run: Run) -> int:
        """No pattern that is worth less than this will be reported."""
        minimum = max(run.minimums.get(MEASURE, 0), 0)
        return math.floor(min(minimum * self.scale * _ROUNDING, _MOST))


def _read(run: Run, column: str) -> Amounts:
    database = run.database
    values, scale = row_numbers(database, column, negative=False)
    rows = database.rows
    assert rows is not None
    values = values[rows.entry_rows]
    weights = np.ones(len(values), np.int64)
    if run.weights is not None:
        sequence_starts = rows.entry_starts[database.event_starts[database.sequence_starts]]
        weights = np.repeat(run.weights.values, np.diff(sequence_starts))
        scale *= run.weights.scale
    if (values.astype(float) * weights).sum() >= _MOST:
        also = "" if run.weights is None else ", or the weights"
        raise InputError(
            f"The total of {column!r} has too many digits to add up exactly. "
            f"Round its values{also}, or give them in a larger unit."
        )
    return Amounts(offsets(values * weights)[rows.entry_starts], scale)
