"""CDIST_O where many occurrences overlap within max_span: in time independent of max_span.

It serves patterns whose elements each lie at one event, without max_gap. From one start, a chain
of elements is on time while the rest could still end within max_span. Chains that are on time
throughout are all chains, less those that are first late at each element in turn. An element that
is late follows every chain that is on time until then, so each such number is a product of two.
"""

from __future__ import annotations

from functools import reduce

import numpy as np

from seqframe import CODE, JOIN, Run
from seqframe.arrays import Array, Codes
from seqframe.jit import kernel
from seqframe.matching import Matcher
from seqframe.reach import Reach
from seqframe_plugins.counting.cdist_o.bound import ENDLESS, Growth
from seqframe_plugins.counting.count_limits import SATURATED


def count_crowded(run: Run, steps: Codes, starts: Codes, growth: Growth) -> tuple[int, int]:
    """The count and the bound of one pattern, whose occurrences begin at the events `starts`."""
    reach = Reach.of(run)
    item_starts, events = Matcher.of(run).item_events
    lists = [
        reduce(_common, (events[item_starts[item] : item_starts[item + 1]] for item in items))
        for items in np.split(steps & CODE, np.flatnonzero(steps < JOIN)[1:])
    ]
    lists[0] = starts
    length = len(lists)
    run.check(48 * length * max(map(len, lists)))

    # For each place in an element's list, the first place in the next list that may follow it.
    follows = [_places(lists[e + 1], reach.after[lists[e]]) for e in range(length - 1)]
    # For each start, the first place in each later element's list that is late.
    late = {length - 1: _places(lists[-1], reach.span_end[starts])}
    for element in range(length - 2, 0, -1):
        late[element] = _places(follows[element], late[element + 1])

    # Sums may wrap around, as a result is right modulo 2^64. So it must be known to be small.
    choices, earliest = np.ones(len(starts)), np.arange(len(starts))
    for element in range(1, length):
        earliest = follows[element - 1][earliest]
        choices = np.minimum(choices * (late[element] - earliest), 2.0**64)
    kind = np.int64 if choices.sum() < 2.0**62 else object
    on_time = [np.ones(len(starts), kind)]

    def weigh(end: int, chains: Array) -> Array:
        """For each start, the total weight of its chains that are on time until element `end`."""
        run.check()
        too_late = np.zeros(len(starts), kind)
        for element in range(end, 0, -1):
            onwards = np.zeros(len(chains) + 1, kind)  # the chains from each place or a later one
            np.cumsum(chains[::-1], out=onwards[-2::-1])
            too_late += on_time[element - 1] * onwards[late[element]]
            chains = onwards[follows[element - 1]]
        return chains - too_late

    for end in range(1, length):
        on_time.append(weigh(end, np.ones(len(lists[end]), kind)))
    count = int(on_time[-1].sum())
    weights = growth.factors[growth.shifts[lists[-1]] + lists[-1]]
    if weights.max() == ENDLESS or count * int(weights.max()) >= SATURATED:
        return min(count, SATURATED), SATURATED
    return count, int(weigh(length - 1, weights.astype(kind)).sum())


def _common(some: Codes, others: Codes) -> Codes:
    return np.intersect1d(some, others, assume_unique=True)


@kernel
def _places(values: Codes, floors: Codes) -> Codes:
    """`np.searchsorted` for ascending `floors`, in one pass."""
    found = np.full(len(floors), len(values), np.int32)
    value = floor = np.uint64(0)
    while value < len(values) and floor < len(floors):
        below = values[value] < floors[floor]
        found[floor] = value + np.uint64(below)
        value, floor = value + np.uint64(below), floor + np.uint64(not below)
    return found
