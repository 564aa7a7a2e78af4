"""Joins of id-lists. Row `r`'s id-list is `ends[low[r]:high[r]]`, and `prefix` ascends."""

from __future__ import annotations

import numpy as np

from seqframe import CODE, JOIN
from seqframe.arrays import Array, Counts
from seqframe.jit import inlined, kernel

_NEVER = np.uint32(0xFFFFFFFF)
_ONE = np.uint64(1)


@inlined
def _rows(low: Counts, high: Counts, row: int) -> range:
    return range(np.uint64(low[row]), np.uint64(high[row]))


@inlined
def _family_end(prefix: Array, first: int) -> int:
    stop = first + 1
    while stop < len(prefix) and prefix[stop] == prefix[first]:
        stop += 1
    return stop


@kernel
def find_siblings(
    classes: Array, atoms: Array, prefix: Array, step: Array,
    sizes: Counts, partner: Array, work: Counts,
) -> bool:  # fmt: skip
    """For each candidate, the sibling of its prefix that ends in its item, if all have one."""
    low = high = at = 0
    for row in range(len(prefix)):
        parent = np.int64(prefix[row])
        if not low <= parent < high:
            low, high = parent, _family_end(classes, parent)
            while low and classes[low - 1] == classes[parent]:
                low -= 1
        wanted = step[row] & (CODE | atoms[parent] & JOIN)
        if not low <= at < high or atoms[at] > wanted:
            at = low if step[row] < JOIN else parent
        while at < high and atoms[at] < wanted:
            at += 1
        if at == high or atoms[at] != wanted:
            return False
        partner[row] = at
        work[parent] += sizes[at]
    return True


@inlined
def _mark(
    ends: Array, first: int, stop: int, sequence_of: Array, after: Array, opens: Array, held: Array
) -> None:
    """Note where each sequence admits a later element, and which events the id-list holds."""
    for back in range(stop - first):
        end = ends[np.uint64(stop - 1 - back)]
        opens[sequence_of[end]] = after[end]
        if len(held):
            held[end] = 1


@inlined
def _unmark(ends: Array, rows: range, sequence_of: Array, opens: Array, held: Array) -> None:
    for entry in rows:
        opens[sequence_of[ends[entry]]] = _NEVER
        if len(held):
            held[ends[entry]] = 0


@kernel
def count_joins(
    low: Counts, high: Counts, ends: Array, prefix: Array, step: Array, partner: Array,
    sequence_of: Array, after: Array, sequences: int, baskets: bool, counts: Counts,
) -> None:  # fmt: skip
    """How many sequences each join holds. Without `baskets`, equality joins are empty."""
    # A temporal join needs only the partner's last event in each sequence.
    least, most = np.int64(partner.min()), np.int64(partner.max())
    room = 1
    for row in range(least, most + 1):
        room += high[row] - low[row]
    starts = np.zeros(most - least + 2, np.uint64)
    owner, last = np.empty(room, np.uint32), np.empty(room, np.uint32)
    size = np.uint64(0)
    for row in range(least, most + 1):
        previous = _NEVER
        for entry in _rows(low, high, row):
            sequence = sequence_of[ends[entry]]
            size += np.uint64(sequence != previous)
            owner[size - _ONE], last[size - _ONE], previous = sequence, ends[entry], sequence
        starts[row - least + 1] = size

    opens = np.full(sequences, _NEVER, np.uint32)
    held = np.zeros(len(after) if baskets else 0, np.uint8)
    first = 0
    while first < len(prefix):
        parent, stop = prefix[first], _family_end(prefix, first)
        _mark(ends, low[parent], high[parent], sequence_of, after, opens, held)
        for row in range(first, stop):
            count = 0
            if step[row] < JOIN:
                place = partner[row] - least
                for entry in range(starts[place], starts[place + 1]):
                    count += last[entry] >= opens[owner[entry]]
            elif baskets:
                previous = _NEVER
                for entry in _rows(low, high, partner[row]):
                    if held[ends[entry]]:
                        count += sequence_of[ends[entry]] != previous
                        previous = sequence_of[ends[entry]]
            counts[row] = count
        _unmark(ends, _rows(low, high, parent), sequence_of, opens, held)
        first = stop


@kernel
def make_joins(
    low: Counts, high: Counts, ends: Array, prefix: Array, step: Array, partner: Array,
    sequence_of: Array, after: Array, sequences: int, baskets: bool, cursor: Counts, out: Array,
) -> None:  # fmt: skip
    """Write each join at its cursor, which has room for one more than its partner's entries."""
    opens = np.full(sequences, _NEVER, np.uint32)
    held = np.zeros(len(after) if baskets else 0, np.uint8)
    first = 0
    while first < len(prefix):
        parent, stop = prefix[first], _family_end(prefix, first)
        _mark(ends, low[parent], high[parent], sequence_of, after, opens, held)
        for row in range(first, stop):
            at = np.uint64(cursor[row])
            if step[row] < JOIN:
                for entry in _rows(low, high, partner[row]):
                    end = ends[entry]
                    out[at] = end
                    at += np.uint64(end >= opens[sequence_of[end]])
            elif baskets:
                for entry in _rows(low, high, partner[row]):
                    end = ends[entry]
                    out[at] = end
                    at += np.uint64(held[end])
            cursor[row] = at
        _unmark(ends, _rows(low, high, parent), sequence_of, opens, held)
        first = stop


@kernel
def pack(low: Counts, high: Counts, entries: Array, out: Array) -> None:
    at = np.uint64(0)
    for row in range(len(low)):
        for entry in _rows(low, high, row):
            out[at] = entries[entry]
            at += _ONE


@kernel
def sweep(
    low: Counts, high: Counts, ends: Array, prefix: Array, step: Array,
    event_starts: Array, items: Array, event_of: Array, sequence_of: Array,
    after: Array, gap_end: Array, alphabet: int, sequences: Counts, cursor: Counts, out: Array,
) -> None:  # fmt: skip
    """Advance each candidate's cursor over its end events, and write them if `out` has room."""
    slot = np.zeros(alphabet, np.uint32)  # 1 + the candidate that an item makes
    seen = np.full(len(step), _NEVER, np.uint32)
    first = 0
    while first < len(prefix):
        parent, joined, stop = prefix[first], step[first] >= JOIN, first
        while stop < len(prefix) and prefix[stop] == parent and (step[stop] >= JOIN) == joined:
            slot[step[stop] & CODE] = stop + 1
            stop += 1
        done = np.uint64(0)
        for place in _rows(low, high, parent):
            end = ends[place]
            begin = max(done, np.uint64(event_starts[end if joined else after[end]]))
            done = np.uint64(event_starts[end + _ONE if joined else gap_end[end]])
            for entry in range(begin, done):
                if slot[items[entry]]:
                    row, event = slot[items[entry]] - _ONE, event_of[entry]
                    if len(out):
                        out[np.uint64(cursor[row])] = event
                    else:
                        sequences[row] += seen[row] != sequence_of[event]
                        seen[row] = sequence_of[event]
                    cursor[row] += 1
        for row in range(first, stop):
            slot[step[row] & CODE] = 0
        first = stop
