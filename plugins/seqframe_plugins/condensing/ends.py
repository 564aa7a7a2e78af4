"""Patterns that end at the same events, in every sequence, have the same future.

Under gap limits alone, whether a pattern can take another step depends only on the events at which
its occurrences end. Two such patterns therefore stay in the same sequences as both grow.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from seqframe import CODE, JOIN, Holders, Run
from seqframe.arrays import Array, Codes, Counts, Mask, offsets, pieces, usable
from seqframe.jit import bare_kernel, inlined
from seqframe.reach import Reach

_WORK = 1 << 18  # holders times steps, in one kernel call


class _Data(NamedTuple):
    items: Codes
    event_starts: Codes
    sequence_starts: Codes
    after: Codes
    gap_end: Codes


def same_ends(run: Run, some: Array, others: Array, holders: Holders, lists: Array) -> Mask:
    """Whether two rows of steps end alike, in all the sequences of one of the holders' lists."""
    data, scratch = _data(run), _scratch(run)
    some, others = usable(some, np.int32), usable(others, np.int32)
    low, high = holders.starts[lists], holders.starts[lists + 1]
    same = np.zeros(len(lists), np.bool_)
    for piece in pieces(offsets(high - low) * some.shape[1], _WORK):
        rows = slice(*piece)
        sequences = holders.sequences, low[rows], high[rows]
        _compare(data, scratch, some[rows], others[rows], *sequences, same[rows])
        run.check()
    return same


def items_before(run: Run, steps: Array, sequences: Codes) -> Codes:
    """The item that comes just before each pattern's first end, in a sequence that holds it."""
    database, events = run.database, np.zeros(len(steps), np.int32)
    data, scratch, steps = _data(run), _scratch(run), usable(steps, np.int32)
    for piece in pieces(np.arange(len(steps) + 1) * steps.shape[1], _WORK):
        rows = slice(*piece)
        _first_ends(data, scratch, steps[rows], sequences[rows], events[rows])
        run.check()
    return database.items[database.event_starts[events] - 1]


def _data(run: Run) -> _Data:
    database, reach = run.database, Reach.of(run)
    starts = database.event_starts, database.sequence_starts
    return _Data(database.items, *starts, reach.after, reach.gap_end)


def _scratch(run: Run) -> Codes:
    longest = run.memo(_scratch, lambda: np.diff(run.database.sequence_starts).max(initial=0))
    return np.empty((3, longest), np.int32)


@inlined
def _holds(data: _Data, event: int, code: int) -> bool:
    at, stop = data.event_starts[event], data.event_starts[event + 1]
    while at < stop and data.items[at] < code:
        at += 1
    return at < stop and data.items[at] == code


@bare_kernel
def _ends(data: _Data, steps: Codes, sequence: int, ends: Codes, earlier: Codes) -> int:
    """List in `ends` the events at which the pattern ends in a sequence, and return how many."""
    found = 0
    for event in range(data.sequence_starts[sequence], data.sequence_starts[sequence + 1]):
        if _holds(data, event, steps[0]):
            ends[found] = event
            found += 1
    for step in steps[1:]:
        before, found, searched = found, 0, 0
        for place in range(before):
            earlier[place] = ends[place]
        for end in earlier[:before]:
            low = end if step >= JOIN else max(searched, data.after[end])
            searched = end + 1 if step >= JOIN else data.gap_end[end]
            for event in range(low, searched):
                if _holds(data, event, step & CODE):
                    ends[found] = event
                    found += 1
    return found


@bare_kernel
def _compare(
    data: _Data, scratch: Codes, some: Codes, others: Codes,
    sequences: Codes, lows: Counts, highs: Counts, same: Mask,
) -> None:  # fmt: skip
    for row in range(len(same)):
        alike = True
        for sequence in sequences[lows[row] : highs[row]]:
            found = _ends(data, some[row], sequence, scratch[0], scratch[2])
            alike = found == _ends(data, others[row], sequence, scratch[1], scratch[2])
            for place in range(found):
                alike = alike and scratch[0, place] == scratch[1, place]
            if not alike:
                break
        same[row] = alike


@bare_kernel
def _first_ends(data: _Data, scratch: Codes, steps: Codes, sequences: Codes, events: Codes) -> None:
    for row in range(len(events)):
        if _ends(data, steps[row], sequences[row], scratch[0], scratch[2]):
            events[row] = scratch[0, 0]
