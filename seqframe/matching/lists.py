"""Lists that are laid end to end: put them in another order, and find their quantiles."""

from __future__ import annotations

import numpy as np
from numpy import uint64 as u64

from seqframe.arrays import Codes, Counts
from seqframe.jit import bare_kernel, kernel, sparing

MEDIAN = 2  # One in this many values is greater.
BUCKETS = 256  # into which one pass of a quantile's search divides the values
_LARGEST = 2**63 - 1
_FEW_VALUES = 1 << 12


def place_lists(starts: Counts, values: Codes, places: Counts, out: Codes) -> None:
    """Copy each list `values[starts[i]:starts[i + 1]]` into `out`, from `places[i]` on."""
    sparing(_place_lists, len(values) + len(places) <= _FEW_VALUES)(starts, values, places, out)


@bare_kernel
def _place_lists(starts: Counts, values: Codes, places: Counts, out: Codes) -> None:
    for row in range(len(places)):
        source, target = u64(starts[row]), u64(places[row])
        for at in range(u64(starts[row + 1] - starts[row])):
            out[target + u64(at)] = values[source + u64(at)]


@kernel
def quantiles(starts: Counts, values: Counts, weights: Counts, one_in: int) -> Counts:
    """A row with the `quantile` of each list."""
    pairs, buckets = np.empty((len(starts) - 1, 2), np.int64), np.empty(BUCKETS, np.int64)
    for row in range(len(pairs)):
        own = slice(starts[row], starts[row + 1])
        pairs[row, 0], pairs[row, 1] = quantile(values[own], weights[own], one_in, buckets)
    return pairs


@bare_kernel
def quantile(values: Counts, weights: Counts, one_in: int, buckets: Counts) -> tuple[int, int]:
    """The two values, perhaps the same one, above whose mean `1 / one_in` of the weight is left.

    No value may be negative. The search is by digits. With no weight at all, both are 0.
    """
    total = width = 0
    for row in range(u64(len(values))):
        total += weights[row]
        width = max(width, values[row])
    low = below = 0  # the lower one lies from `low` to `low + width`, with this weight before `low`
    reached = total
    while width and total:
        shift = 0
        while width >> shift >= BUCKETS:
            shift += 1
        for bucket in range((width >> shift) + 1):
            buckets[bucket] = 0
        for row in range(u64(len(values))):
            if u64(values[row] - low) <= u64(width):
                buckets[u64((values[row] - low) >> shift)] += weights[row]
        bucket = 0
        while below + buckets[bucket] < total - total // one_in:
            below += buckets[bucket]
            bucket += 1
        reached = below + buckets[bucket]
        low, width = low + (bucket << shift), (1 << shift) - 1
    if reached >= total - (total - 1) // one_in or not total:
        return low, low
    high = _LARGEST
    for row in range(u64(len(values))):
        if values[row] > low and weights[row]:
            high = min(high, values[row])
    return low, high
