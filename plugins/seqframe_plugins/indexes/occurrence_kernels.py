"""Look elements up in a `Timetable`, after each entry of a pattern's occurrence list."""

from __future__ import annotations

import numpy as np

from seqframe import JOIN
from seqframe.arrays import Array, Counts
from seqframe.jit import inlined, kernel

_ONE = np.uint64(1)
_HALF = np.uint64(32)


@inlined
def _earliest(events: Array, low: np.uint64, high: np.uint64, start: np.uint32) -> int:
    """The first of these ascending events that is not before `start`. The last one is not."""
    size = high - low
    while size > _ONE:
        half = size >> _ONE
        low += half * np.uint64(events[low + half - _ONE] < start)
        size -= half
    return events[low]


@kernel
def look_up(
    low: Counts, high: Counts, entries: Array, prefix: Array, element: Array,
    lines: Array, item: Array, last: Array, starts: Array, events: Array, line_of: Array,
    after: Array, alphabet: int, cursor: Counts, out: Array,
) -> None:  # fmt: skip
    """Advance each candidate's cursor over its sequences, and write them if `out` has room.

    Either the candidates or the sequence's lines are walked, whichever are fewer.
    """
    slot = np.zeros(alphabet, np.uint32)  # 1 + the candidate that an element makes
    tally = np.zeros(alphabet, np.uint32)
    first = np.uint64(0)
    while first < len(prefix):
        parent, stop = prefix[first], first
        while stop < len(prefix) and prefix[stop] == parent and element[stop] < JOIN:
            slot[element[stop]], tally[element[stop]] = stop + _ONE, 0
            stop += _ONE
        if stop == first:  # no event holds two items
            first += _ONE
            continue
        for place in range(np.uint64(low[parent]), np.uint64(high[parent])):
            sequence, start = entries[place] >> _HALF, np.uint32(entries[place])
            line, end = np.uint64(lines[sequence]), np.uint64(lines[sequence + _ONE])
            direct = len(line_of) and start and stop - first < end - line
            if direct and not len(out):
                for row in range(first, stop):
                    cursor[row] += last[line_of[sequence, element[row]]] >= start
            elif direct:
                for row in range(first, stop):
                    line = np.uint64(line_of[sequence, element[row]])
                    if last[line] >= start:
                        bounds = np.uint64(starts[line]), np.uint64(starts[line + _ONE])
                        event = _earliest(events, bounds[0], bounds[1], start)
                        out[np.uint64(cursor[row])] = sequence << _HALF | after[event]
                        cursor[row] += 1
            elif not len(out):
                while line < end and last[line] >= start:
                    tally[item[line]] += 1
                    line += _ONE
            else:
                while line < end and last[line] >= start:
                    if slot[item[line]]:
                        bounds = np.uint64(starts[line]), np.uint64(starts[line + _ONE])
                        event = _earliest(events, bounds[0], bounds[1], start)
                        row = slot[item[line]] - _ONE
                        out[np.uint64(cursor[row])] = sequence << _HALF | after[event]
                        cursor[row] += 1
                    line += _ONE
        for row in range(first, stop):
            cursor[row] += tally[element[row]]
            slot[element[row]] = 0
        first = stop
