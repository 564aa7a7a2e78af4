"""The arrays that the kernels share, and how to find a place in them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from seqframe import CODE, JOIN
from seqframe.arrays import Array, Codes, Counts, Word
from seqframe.jit import inlined

EVENT_SHIFT = 32
ONE = np.uint64(1)  # Unsigned places spare the kernels a test for negative ones.

# An end stands for the occurrences of a pattern that can go on in the same ways.
END = np.dtype(
    [
        ("utility", np.int64),  # the greatest total among them
        # These are events. An item may join the last element in `join_from:join_to`, or start the
        # next in `next_from:next_to`. No later item may lie at or after the `deadline`.
        ("join_from", np.int32),
        ("join_to", np.int32),
        ("next_from", np.int32),
        ("next_to", np.int32),
        ("deadline", np.int32),
        # These are places in `Entries`. The ends of one sequence have the same `stop`.
        ("first", np.uint32),
        ("stop", np.uint32),
        # The same limits as places, which `ends.aim` fills in.
        ("join_stop", np.uint32),
        ("next_first", np.uint32),
        ("next_stop", np.uint32),
        ("limit", np.uint32),
    ],
    align=True,
)

# What is known of one extension of a pattern.
TALLY = np.dtype(
    [
        ("utility", np.int64),
        ("bound", np.int64),  # PEU: each sequence's best total of an occurrence and all after it
        ("ends", np.int64),  # at most
        ("entries", np.int64),  # about how many its suffixes hold
        ("sequences", np.int32),
        ("step", np.int32),
    ],
    align=True,
)


class Entries(NamedTuple):
    """Suffixes of sequences, end to end. Place `p` is worth `sums[p + 1] - sums[p]`."""

    keys: Counts  # an event and an item; they ascend within a suffix
    sums: Counts


class Ends(NamedTuple):
    """Pattern `r` has `records[starts[r]:stops[r]]`, by sequence and then by `next_from`."""

    records: Array
    starts: Counts  # Room for its ends lasts until `starts[r + 1]`.
    stops: Counts
    last_items: Codes


class Rules(NamedTuple):
    """For each event, where the timing limits let the other items of an occurrence lie."""

    mates_from: Codes  # those of the same element
    mates_to: Codes
    after: Codes
    gap_end: Codes
    span_end: Codes
    has_window: bool


class Wanted(NamedTuple):
    """The least that a reported pattern has."""

    utility: int
    sequences: int


@inlined
def item_at(entries: Entries, place: Word) -> Word:
    return np.uint64(entries.keys[place] & CODE)


@inlined
def slot_of(step: Word) -> Word:
    """A step's place in a table with two slots for each item."""
    return np.uint64(2 * (step & CODE) + (step >= JOIN))


@inlined
def seek(entries: Entries, low: Word, high: Word, event: Word, item: Word) -> Word:
    """The first place in `low:high` that is not before this item of this event."""
    key = np.int64(event) << EVENT_SHIFT | np.int64(item)
    below, above = np.uint64(low), np.uint64(high)
    if below == above or entries.keys[below] >= key:
        above = below
    elif entries.keys[above - ONE] < key:
        below = above
    elif entries.keys[below + ONE] >= key:
        below = above = below + ONE
    while below < above:
        middle = (below + above) >> ONE
        if entries.keys[middle] < key:
            below = middle + ONE
        else:
            above = middle
    return below
