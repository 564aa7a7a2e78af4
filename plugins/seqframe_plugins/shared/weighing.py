"""What lets an index drop patterns by their weight.

`run.min_sequences` assumes that a pattern's sequences are the heaviest of all, so where weights are
uneven it rules out almost nothing.
"""

from __future__ import annotations

import numpy as np

from seqframe import Candidates, Run
from seqframe.arrays import Codes, Counts
from seqframe.jit import bare_kernel

WEIGHT = "weight of the holders"  # a note: an extension's exact count, where counts are weights


def summed_weights(run: Run) -> Counts | None:
    """The sequences' weights, if a count is just their sum."""
    return run.weights.values if run.weights and run.counting.sums_weights else None


def noted_sums(run: Run, candidates: Candidates, weights: Counts) -> Counts | None:
    """The answer to `sum_weights`, if it was found along with these extensions."""
    is_known = weights is summed_weights(run) and not run.is_side_run
    return candidates.notes.get(WEIGHT) if is_known else None


def item_weights(run: Run, weights: Counts) -> Counts:
    """The total weight of the sequences that hold each item."""
    database = run.database
    sums, last = np.zeros((2, len(database.names)), np.int64)
    _weigh_items(
        database.items, database.event_starts[database.sequence_starts], weights, sums, last
    )
    return sums


@bare_kernel
def _weigh_items(items: Codes, heads: Codes, weights: Counts, sums: Counts, last: Counts) -> None:
    for sequence in range(1, len(heads)):
        for item in items[heads[sequence - 1] : heads[sequence]]:
            sums[item] += weights[sequence - 1] * (last[item] != sequence)
            last[item] = sequence
