"""Passes over a database that NumPy cannot make in linear time."""

from __future__ import annotations

import numpy as np

from seqframe.arrays import Codes, Counts
from seqframe.jit import kernel


@kernel
def count_holders(items: Codes, lows: Codes, highs: Codes, alphabet: int) -> Counts:
    """For each item, how many of the lists `items[lows[s]:highs[s]]` hold it."""
    holders, last = np.zeros(alphabet, np.int64), np.zeros(alphabet, np.int64)
    for number in range(1, len(lows) + 1):
        for at in range(np.uint64(lows[number - 1]), np.uint64(highs[number - 1])):
            item = np.uint64(items[at])
            holders[item] += last[item] != number
            last[item] = number
    return holders
