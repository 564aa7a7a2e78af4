"""List the occurrences that a scheme counts, where those are not all that there are."""

from __future__ import annotations

from itertools import pairwise
from typing import Literal

import numpy as np

from seqframe.arrays import Codes, Counts
from seqframe.engine.run import Run
from seqframe.matching import kernels
from seqframe.matching.matcher import BUFFER, Matcher


def counted_occurrences(
    run: Run, starts: Counts, steps: Codes, per_sequence: int, kind: Literal["disjoint", "minimal"]
) -> tuple[Counts, Codes]:
    """As `Matcher.first_occurrences`, for the greedy disjoint ones or one for each minimal span."""
    matcher = Matcher.of(run)
    starts, steps = matcher._checked(starts, steps)
    tables, taken = matcher.tables, np.zeros(len(run.database.items), np.int32)
    found, parts = [], [np.empty(0, np.int32)]
    buffer, mark, held = np.empty(BUFFER, np.int32), 0, 0
    for low, high in pairwise(starts.tolist()):
        pattern, size = steps[low:high], high - low
        cursors = kernels.new_cursors(size)
        while True:
            out = buffer[: len(buffer) // size * size].reshape(-1, size)
            if kind == "disjoint":
                mark += 1
                rows = kernels.list_disjoint(
                    tables, cursors, pattern, per_sequence, taken, mark, out
                )
            else:
                rows = kernels.list_minimal(tables, cursors, pattern, per_sequence, out)
            if rows != kernels.NONE:
                break
            run.check(2 * buffer.nbytes)
            buffer = np.empty(2 * len(buffer), np.int32)
        found.append(rows)
        parts.append(out[:rows].flatten())
        held += parts[-1].nbytes
        run.check(held)
    return np.array(found, np.int64), np.concatenate(parts)
