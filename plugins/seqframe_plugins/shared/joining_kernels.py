"""The kernel behind `Partners.pairs`."""

from __future__ import annotations

import numpy as np

from seqframe.arrays import Array, Codes
from seqframe.jit import kernel


@kernel
def expand(
    pool: Codes, low: Array, high: Array, first: int, stop: int, rows: Codes, partners: Codes
) -> None:
    at = np.uint64(0)
    for row in range(first, stop):
        for column in range(low.shape[1]):
            for place in range(np.uint64(low[row, column]), np.uint64(high[row, column])):
                rows[at] = row
                partners[at] = pool[place]
                at += np.uint64(1)
