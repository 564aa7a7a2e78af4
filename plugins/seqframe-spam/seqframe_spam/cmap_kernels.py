"""One pass over the data that counts the sequences in which each pair of items co-occurs."""

from __future__ import annotations

import numpy as np

from seqframe import Run
from seqframe.arrays import Array, Codes, pieces
from seqframe.jit import kernel

PAIRS = 1 << 27  # about how many pairs one kernel call may visit


def tabulate(run: Run, most: int) -> tuple[Codes, Array]:
    """Each item's place in the tables (-1 for none), and the tables.

    `pairs[0, i, j]` counts the sequences in which j follows i, and `pairs[1, i, j]` those in which
    j comes after i in one event.
    """
    database, holding = run.database, run.database.sequences_holding
    size = max(1, min(most, int((holding >= run.min_sequences).sum())))
    place = np.full(len(holding), -1, np.int32)
    place[np.argsort(-holding, kind="stable")[:size]] = np.arange(size)
    run.check(12 * size**2)
    pairs, seen = np.zeros((2, size, size), np.int32), np.zeros((size, size), np.int32)
    arrays = place[database.items], database.event_starts, database.sequence_starts
    for low, high in pieces(database.event_starts[database.sequence_starts], 1 + PAIRS // size):
        run.check()
        _count_pairs(*arrays, low, high, pairs, seen)
    return place, pairs


@kernel
def _count_pairs(
    places: Codes, event_starts: Codes, sequence_starts: Codes, low: int, high: int,
    pairs: Array, seen: Array,
) -> None:  # fmt: skip
    held = np.zeros(len(seen), np.int32)  # the distinct items of one sequence
    first, last = np.full(len(seen), -1, np.int32), np.full(len(seen), -1, np.int32)
    for sequence in range(low, high):
        size = 0
        for event in range(sequence_starts[sequence], sequence_starts[sequence + 1]):
            for entry in range(event_starts[event], event_starts[event + 1]):
                item = places[entry]
                if item < 0:
                    continue
                if first[item] < sequence_starts[sequence]:
                    first[item], held[size], size = event, item, size + 1
                last[item] = event
                for later in range(entry + 1, event_starts[event + 1]):
                    other = places[later]
                    if other >= 0 and seen[item, other] <= sequence:
                        seen[item, other] = sequence + 1
                        pairs[1, item, other] += 1
        for i in range(size):
            for j in range(size):
                pairs[0, held[i], held[j]] += first[held[i]] < last[held[j]]
