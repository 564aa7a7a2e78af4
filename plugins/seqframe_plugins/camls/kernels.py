"""Follow patterns by elements. Row `r`'s occurrence list is `entries[low[r]:high[r]]`.

Each kernel advances each candidate's cursor over its sequences, and writes them if `out` has room.
An element with `JOIN` set occurs nowhere. `after` is empty when the prefix is the empty pattern.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from seqframe import JOIN
from seqframe.arrays import Array, Counts
from seqframe.jit import bare_kernel, inlined, prefetch

_NEVER = np.uint32(0xFFFFFFFF)
_ONE = np.uint64(1)
_AHEAD = np.uint64(16)
LANES = 8  # cells of a row that vector instructions compare in the time of one entry of a list


@inlined
def _rows(low: Counts, high: Counts, row: int) -> range:
    return range(np.uint64(low[row]), np.uint64(high[row]))


@inlined
def _ahead(entries: Array, each: int) -> Any:
    """The entry whose cells to prefetch now."""
    return entries[min(each + _AHEAD, np.uint64(len(entries) - 1))]


@inlined
def _start(entries: Array, each: int, after: Array) -> int:
    """The first event that may follow an entry."""
    if not len(after):
        return entries[each].first
    prefetch(after, np.uint64(_ahead(entries, each).first))
    return after[entries[each].first]


@inlined
def _open(entries: Array, rows: range, after: Array, opens: Array) -> None:
    """Note where each of a prefix's sequences admits another element."""
    for each in rows:
        opens[entries[each].sequence] = _start(entries, each, after)


@inlined
def _close(entries: Array, rows: range, opens: Array) -> None:
    for each in rows:
        opens[entries[each].sequence] = _NEVER


@inlined
def _family_end(prefix: Array, element: Array, first: np.uint64) -> np.uint64:
    stop = first
    while stop < len(prefix) and prefix[stop] == prefix[first] and element[stop] < JOIN:
        stop += _ONE
    return stop


@bare_kernel
def join(
    low: Counts, high: Counts, entries: Array, prefix: Array, element: Array, after: Array,
    partner: Array, events: Array, opens: Array, cursor: Counts, out: Array,
) -> None:  # fmt: skip
    """Keep the sequences of the partner's list in which it still ends after the prefix.

    `opens` is scratch by sequence.
    """
    opens.fill(_NEVER)
    first = np.uint64(0)
    while first < len(prefix):
        parent, stop = prefix[first], _family_end(prefix, element, first)
        if stop == first:
            first += _ONE
            continue
        _open(entries, _rows(low, high, parent), after, opens)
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
                    prefetch(events, np.uint64(_ahead(out, each).place))
                    entry = out[each]
                    while entry.first < opens[entry.sequence]:
                        entry.place += 1
                        entry.first = events[entry.place]
            cursor[row] = at
        _close(entries, _rows(low, high, parent), opens)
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
def compare(
    low: Counts, high: Counts, entries: Array, prefix: Array, element: Array, after: Array,
    line_of: Array, past: Array, starts: Array, events: Array, opens: Array,
    cursor: Counts, out: Array,
) -> None:  # fmt: skip
    """Read each element's row of `past`, which holds 1 + its last event in each sequence."""
    opens.fill(_NEVER)
    first = np.uint64(0)
    while first < len(prefix):
        parent, stop = prefix[first], _family_end(prefix, element, first)
        if stop == first:
            first += _ONE
            continue
        _open(entries, _rows(low, high, parent), after, opens)
        for row in range(first, stop):
            wanted, count = element[row], np.uint32(0)
            if len(out):
                for each in _rows(low, high, parent):
                    held = entries[each].sequence
                    if past[wanted, held] > opens[held]:
                        line = np.uint64(line_of[wanted, held])
                        _write(out, cursor[row], held, opens[held], line, starts, events)
                        cursor[row] += 1
            elif (high[parent] - low[parent]) * LANES < len(opens):
                for each in _rows(low, high, parent):
                    held = entries[each].sequence
                    count = np.uint32(count + (past[wanted, held] > opens[held]))
            else:
                for sequence in range(len(opens)):
                    count = np.uint32(count + (past[wanted, sequence] > opens[sequence]))
            cursor[row] += count
        _close(entries, _rows(low, high, parent), opens)
        first = stop


@bare_kernel
def look_up(
    low: Counts, high: Counts, entries: Array, prefix: Array, element: Array, after: Array,
    lines: Array, item: Array, last: Array, starts: Array, events: Array, by_element: Array,
    cursor: Counts, out: Array,
) -> None:  # fmt: skip
    """Walk the `Timetable`'s lines of each of the prefix's sequences. The scratch starts as 0."""
    first = np.uint64(0)
    while first < len(prefix):
        parent, stop = prefix[first], _family_end(prefix, element, first)
        if stop == first:
            first += _ONE
            continue
        for row in range(first, stop):  # 1 + the candidate to write to, or else a tally
            by_element[element[row]] = row + _ONE if len(out) else np.uint64(0)
        for each in _rows(low, high, parent):
            sequence, start = np.uint64(entries[each].sequence), _start(entries, each, after)
            line, end = np.uint64(lines[sequence]), np.uint64(lines[sequence + _ONE])
            while line < end and last[line] >= start:
                if not len(out):
                    by_element[item[line]] += 1
                elif by_element[item[line]]:
                    row = by_element[item[line]] - _ONE
                    _write(out, cursor[row], sequence, start, line, starts, events)
                    cursor[row] += 1
                line += _ONE
        for row in range(first, stop):
            if not len(out):
                cursor[row] += by_element[element[row]]
            by_element[element[row]] = 0
        first = stop
