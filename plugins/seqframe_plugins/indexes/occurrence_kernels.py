"""Follow patterns by elements. Row `r`'s occurrence list is `entries[low[r]:high[r]]`.

Each kernel advances each candidate's cursor over its sequences, and writes them if `out` has room.
An element with `JOIN` set occurs nowhere. `after` is empty when the prefix is the empty pattern.
"""

from __future__ import annotations

import numpy as np

from seqframe import JOIN
from seqframe.arrays import Array, Counts
from seqframe.jit import bare_kernel, inlined, kernel

_NEVER = np.uint32(0xFFFFFFFF)
_ONE = np.uint64(1)


@inlined
def _rows(low: Counts, high: Counts, row: int) -> range:
    return range(np.uint64(low[row]), np.uint64(high[row]))


@inlined
def _family_end(prefix: Array, element: Array, first: np.uint64) -> np.uint64:
    stop = first
    while stop < len(prefix) and prefix[stop] == prefix[first] and element[stop] < JOIN:
        stop += _ONE
    return stop


@kernel
def join(
    low: Counts, high: Counts, entries: Array, prefix: Array, element: Array, after: Array,
    partner: Array, events: Array, sequences: int, cursor: Counts, out: Array,
) -> None:  # fmt: skip
    """Keep the sequences of the partner's list in which it still ends after the prefix."""
    opens = np.full(sequences, _NEVER, np.uint32)
    first = np.uint64(0)
    while first < len(prefix):
        parent, stop = prefix[first], _family_end(prefix, element, first)
        if stop == first:
            first += _ONE
            continue
        for each in _rows(low, high, parent):
            opens[entries[each].sequence] = after[entries[each].first]
        for row in range(first, stop):
            at = np.uint64(cursor[row])
            if not len(out):
                for each in _rows(low, high, partner[row]):
                    at += np.uint64(entries[each].last >= opens[entries[each].sequence])
            else:
                for each in _rows(low, high, partner[row]):
                    out[at] = entries[each]
                    at += np.uint64(entries[each].last >= opens[entries[each].sequence])
                for each in range(np.uint64(cursor[row]), at):
                    entry = out[each]
                    while entry.first < opens[entry.sequence]:
                        entry.place += 1
                        entry.first = events[entry.place]
            cursor[row] = at
        for each in _rows(low, high, parent):
            opens[entries[each].sequence] = _NEVER
        first = stop


@inlined
def _write(
    out: Array, at: int, sequence: int, start: int, line: int, starts: Array, events: Array
) -> None:
    """The entry for the events of a line from `start` on. There is at least one."""
    place, end = np.uint64(starts[line]), np.uint64(starts[line + _ONE])
    size = end - place
    while size > _ONE:
        half = size >> _ONE
        place += half * np.uint64(events[place + half - _ONE] < start)
        size -= half
    entry = out[np.uint64(at)]
    entry.sequence, entry.place = sequence, place
    entry.first, entry.last = events[place], events[end - _ONE]


@bare_kernel
def look_up(
    low: Counts, high: Counts, entries: Array, prefix: Array, element: Array, after: Array,
    lines: Array, item: Array, last: Array, starts: Array, events: Array, line_of: Array,
    slot: Array, tally: Array, cursor: Counts, out: Array,
) -> None:  # fmt: skip
    """Walk the candidates or each sequence's lines of the `Timetable`, whichever are fewer.

    `slot` and `tally` are scratch by element, all 0. A slot is 1 + the element's candidate.
    """
    first = np.uint64(0)
    while first < len(prefix):
        parent, stop = prefix[first], _family_end(prefix, element, first)
        if stop == first:
            first += _ONE
            continue
        for row in range(first, stop):
            slot[element[row]], tally[element[row]] = row + _ONE, 0
        for each in _rows(low, high, parent):
            sequence, start = np.uint64(entries[each].sequence), entries[each].first
            if len(after):
                start = after[start]
            line, end = np.uint64(lines[sequence]), np.uint64(lines[sequence + _ONE])
            direct = len(line_of) and start and np.uint64(2) * (stop - first) < end - line
            if direct and not len(out):
                for row in range(first, stop):
                    cursor[row] += last[line_of[sequence, element[row]]] >= start
            elif direct:
                for row in range(first, stop):
                    line = np.uint64(line_of[sequence, element[row]])
                    if last[line] >= start:
                        _write(out, cursor[row], sequence, start, line, starts, events)
                        cursor[row] += 1
            elif not len(out):
                while line < end and last[line] >= start:
                    tally[item[line]] += 1
                    line += _ONE
            else:
                while line < end and last[line] >= start:
                    if slot[item[line]]:
                        row = slot[item[line]] - _ONE
                        _write(out, cursor[row], sequence, start, line, starts, events)
                        cursor[row] += 1
                    line += _ONE
        for row in range(first, stop):
            cursor[row] += tally[element[row]]
            slot[element[row]] = 0
        first = stop
