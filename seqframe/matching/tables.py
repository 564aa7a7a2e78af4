"""What the matcher's kernels read: each item's events, and each event's timing limits."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy import uint64 as u64

from seqframe.arrays import Codes, Counts, offsets
from seqframe.engine.run import Run
from seqframe.jit import bare_kernel
from seqframe.reach import Reach, backwards

# The columns of `limits`. For an element that ends at the row's event: the first event at which
# the occurrence, this element, the one before, the one after and the next sequence may start.
SPAN, WINDOW, GAP, AFTER, BEYOND = range(5)
SLOTS = 2  # of a directory, for each entry of its list


class Tables(NamedTuple):
    """Item `i` is held by `events[starts[i]:starts[i + 1]]`, ascending.

    After the last list, `events` has a directory of each, with SLOTS slots for each of its entries.
    Slot `e * scales[i] >> 32` gives a place in the list just short of the events from `e` on.
    """

    starts: Counts
    events: Codes
    scales: Counts
    limits: Codes

    @staticmethod
    def of(run: Run) -> Tables:
        """The run's tables, which are built on first use."""
        return run.memo(Tables, lambda: _build(run))


def _build(run: Run) -> Tables:
    database, reach = run.database, Reach.of(run)
    run.check(20 * len(database.items) + 56 * len(database.times))
    sizes = np.bincount(database.items, minlength=len(database.names))
    starts, scales = offsets(sizes), (SLOTS * sizes << 32) // (len(database.times) + 1)
    events = np.zeros((1 + SLOTS) * len(database.items) + 1, np.int32)
    _list_events(database.items, database.event_starts, starts, scales, starts.copy(), events)

    limits = np.zeros((len(database.times), 5), np.int32)
    limits[:, SPAN] = backwards(reach.span_end)
    limits[:, WINDOW] = reach.window_start
    if run.timing.max_gap is not None:
        limits[:, GAP] = backwards(reach.gap_end)
    limits[:, AFTER] = reach.after
    limits[:, BEYOND] = database.sequence_starts[1:][database.sequence_of]
    return Tables(starts, events, scales, limits)


@bare_kernel
def _list_events(
    items: Codes, event_starts: Codes, starts: Counts, scales: Counts, free: Counts, events: Codes
) -> None:
    """`free` is each list's next free place, and begins as a copy of `starts`."""
    for event in range(len(event_starts) - 1):
        for entry in range(u64(event_starts[event]), u64(event_starts[event + 1])):
            events[u64(free[u64(items[entry])])] = event
            free[u64(items[entry])] += 1
    for item in range(len(scales)):
        low, high = starts[item], starts[item + 1]
        slot = base = len(items) + SLOTS * low
        for place in range(low, high + 1):
            end = (events[place] * scales[item] >> 32) + 1 if place < high else SLOTS * (high - low)
            while slot < base + end:
                events[u64(slot)] = place
                slot += 1
    events[-1] = len(items)  # The last items read this if no event holds them.
