"""Count each item's sequences in a part of the data."""

from __future__ import annotations

import numpy as np

from seqframe.arrays import Codes, Counts
from seqframe.jit import kernel


@kernel
def count_holders(items: Codes, lows: Codes, highs: Codes, alphabet: int) -> Counts:
    """For each item, in how many of the stretches `items[lows[s]:highs[s]]` it lies."""
    holding, last_seen = np.zeros(alphabet, np.int64), np.zeros(alphabet, np.int64)
    for stretch in range(len(lows)):
        for item in items[lows[stretch] : highs[stretch]]:
            holding[item] += last_seen[item] <= stretch
            last_seen[item] = stretch + 1
    return holding
