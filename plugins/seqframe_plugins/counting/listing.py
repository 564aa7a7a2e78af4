"""List the occurrences that a scheme counts, where those are not all that there are."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from seqframe import Run
from seqframe.arrays import Codes, Counts
from seqframe.matching import NONE, Matcher

_BUFFER = 1 << 17  # events


def list_each(
    run: Run, starts: Counts, steps: Codes, write: Callable[[Codes, Codes], int]
) -> tuple[Counts, Codes]:
    """How many occurrences of each pattern are listed, and their events, laid end to end.

    `write(pattern, out)` fills a row for each and returns how many, or NONE if `out` is too short.
    """
    starts, steps = Matcher.of(run).checked(starts, steps)
    found = []
    events = [np.empty(0, np.int32)]
    buffer = np.empty(_BUFFER, np.int32)
    held = 0
    for low, high in pairwise(starts.tolist()):
        size = high - low
        while True:
            out = buffer[: len(buffer) // size * size].reshape(-1, size)
            rows = write(steps[low:high], out)
            if rows != NONE:
                break
            run.check(2 * buffer.nbytes)
            buffer = np.empty(2 * len(buffer), np.int32)
        found.append(rows)
        events.append(out[:rows].flatten())
        held += events[-1].nbytes
        run.check(held)
    return np.array(found, np.int64), np.concatenate(events)
