"""Count and bound the spans that contain no other."""

from __future__ import annotations

import numpy as np
from numpy import uint64 as u64

from seqframe.arrays import Codes, Counts
from seqframe.jit import kernel


@kernel
def minimal(starts: Counts, last: Codes) -> Counts:
    """For each pattern, how many spans contain no other: one for each distinct end."""
    counts = np.zeros(len(starts) - 1, np.int64)
    for pattern in range(len(counts)):
        total, before = 0, -1
        for span in range(u64(starts[pattern]), u64(starts[pattern + 1])):
            total += last[span] != before
            before = last[span]
        counts[pattern] = total
    return counts


@kernel
def most_minimal(
    starts: Counts, first: Codes, last: Codes, window_start: Codes, span_end: Codes
) -> Counts:
    """For each pattern of two or more elements, the most minimal spans of any extension.

    These start at distinct starts of the pattern, and in each the pattern's last element, with
    what joins it, ends later than in the one before. If a start's earliest end came no later than
    where that element began in the one before, that span would not have been minimal.
    """
    bounds = np.zeros(len(starts) - 1, np.int64)
    for pattern in range(len(bounds)):
        total, began, ended = 0, -1, -1
        for span in range(u64(starts[pattern]), u64(starts[pattern + 1])):
            end = max(last[span], ended + 1)
            if last[span] > began and end < span_end[u64(first[span])]:
                total, began, ended = total + 1, window_start[u64(end)], end
        bounds[pattern] = total
    return bounds
