"""Count the windows that hold a span, for CWIN's count and CMINWIN's bound."""

from __future__ import annotations

import numpy as np
from numpy import uint64 as u64

from seqframe.arrays import Codes, Counts
from seqframe.jit import kernel
from seqframe_plugins.counting.count_limits import SATURATED


@kernel
def covered(
    starts: Counts, first: Codes, last: Codes, since: Counts, until: Counts, sequence_of: Codes
) -> Counts:
    """For each pattern, how many numbers the ranges `since[last]` to `until[first]` cover.

    Both tables ascend within a sequence, and each sequence is counted apart.
    """
    counts = np.zeros(len(starts) - 1, np.int64)
    for pattern in range(len(counts)):
        total, sequence, done = 0, -1, -1
        for span in range(u64(starts[pattern]), u64(starts[pattern + 1])):
            start = u64(first[span])
            done = done if sequence_of[start] == sequence else -1
            fresh = until[start] - max(done, since[u64(last[span])] - 1)
            total += min(max(fresh, 0), SATURATED - total)
            sequence, done = sequence_of[start], until[start]
        counts[pattern] = total
    return counts
