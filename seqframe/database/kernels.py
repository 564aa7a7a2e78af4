"""Passes over a database that NumPy cannot make in linear time."""

from __future__ import annotations

import numpy as np

from seqframe.arrays import Codes, Counts
from seqframe.jit import kernel


@kernel
def count_holders(items: Codes, starts: Codes, alphabet: int) -> Counts:
    """For each item, how many of the lists `items[starts[s]:starts[s + 1]]` hold it."""
    holders, last = np.zeros(alphabet, np.int64), np.zeros(alphabet, np.int64)
    for number in range(1, len(starts)):
        for at in range(np.uint64(starts[number - 1]), np.uint64(starts[number])):
            item = np.uint64(items[at])
            holders[item] += last[item] != number
            last[item] = number
    return holders
