"""Joins of id-lists. Row `r`'s id-list is `ends[low[r]:high[r]]`, and `prefix` ascends."""

from __future__ import annotations

from typing import Any

import numpy as np

from seqframe import CODE, JOIN
from seqframe.arrays import Array, Counts
from seqframe.jit import bare_kernel, inlined, kernel, prefetch

_NEVER = np.uint32(0xFFFFFFFF)
_ONE = np.uint64(1)
_AHEAD = np.uint64(16)


@inlined
def _rows(low: Counts, high: Counts, row: int) -> range:
    return range(np.uint64(low[row]), np.uint64(high[row]))


@inlined
def _family_end(prefix: Array, first: Any) -> Any:
    stop = first + 1
    while stop < len(prefix) and prefix[stop] == prefix[first]:
        stop += 1
    return stop


@bare_kernel
def find_siblings(
    classes: Array, atoms: Array, prefix: Array, step: Array,
    sizes: Counts, partner: Array, work: Counts,
) -> bool:  # fmt: skip
    """For each candidate, the sibling of its prefix that ends in its item, if all have one."""
    low = high = at = np.int64(0)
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


@bare_kernel
def pack(low: Counts, high: Counts, entries: Array, out: Array) -> None:
    at = np.uint64(0)
    for row in range(len(low)):
        for entry in _rows(low, high, row):
            out[at] = entries[entry]
            at += _ONE


@inlined
def _kind_end(prefix: Array, step: Array, first: int) -> int:
    """Where the candidates of one prefix and one kind of step end."""
    stop = first + 1
    while stop < len(step) and prefix[stop] == prefix[first] and step[stop] ^ step[first] < JOIN:
        stop += 1
    return stop


@inlined
def _within_reach(
    ends: Array, place: np.uint64, joined: bool, reach: Array, event_starts: Array, items: Array
) -> tuple[np.uint64, np.uint64]:
    """The entries of `items` that can follow, or join, an element that ends at `ends[place]`."""
    end, ahead = np.uint64(ends[place]), place + _AHEAD
    if ahead + _AHEAD < len(ends) and ends[ahead] < len(reach):
        prefetch(reach, np.uint64(ends[ahead + _AHEAD]) * np.uint64(reach.shape[1]))
        prefetch(items, np.uint64(reach[ends[ahead], 0]))
    if joined:
        return np.uint64(event_starts[end]), np.uint64(event_starts[end + _ONE])
    return np.uint64(reach[end, 0]), np.uint64(reach[end, 1])


@bare_kernel
def tally(
    low: Counts, high: Counts, ends: Array, prefix: Array, step: Array,
    reach: Array, event_starts: Array, items: Array, by_item: Array,
    sequences: Counts, events: Counts,
) -> None:  # fmt: skip
    """Each candidate's sequences and end events. `by_item` is scratch."""
    first = 0
    while first < len(prefix):
        joined, stop = step[first] >= JOIN, _kind_end(prefix, step, first)
        for row in range(first, stop):
            code = np.uint64(step[row] & CODE)
            by_item[code, 0], by_item[code, 1], by_item[code, 2] = _NEVER, 0, 0
        done = np.uint64(0)
        for place in _rows(low, high, prefix[first]):
            begin, beyond = _within_reach(ends, place, joined, reach, event_starts, items)
            sequence = reach[ends[place], 2]
            for entry in range(max(begin, done), beyond):
                item = items[entry]
                by_item[item, 1] += by_item[item, 0] != sequence
                by_item[item, 0] = sequence
                by_item[item, 2] += 1
            done = beyond
        for row in range(first, stop):
            code = np.uint64(step[row] & CODE)
            sequences[row], events[row] = by_item[code, 1], by_item[code, 2]
        first = stop


@bare_kernel
def deliver(
    low: Counts, high: Counts, ends: Array, prefix: Array, step: Array,
    reach: Array, event_starts: Array, items: Array, event_of: Array, cursor: Array,
    starts: Counts, out: Array,
) -> None:  # fmt: skip
    """Write each candidate's end events from its start. `cursor` is scratch by item, all 0."""
    first = 0
    while first < len(prefix):
        joined, stop = step[first] >= JOIN, _kind_end(prefix, step, first)
        for row in range(first, stop):
            cursor[step[row] & CODE] = starts[row] + 1
        done = np.uint64(0)
        for place in _rows(low, high, prefix[first]):
            begin, beyond = _within_reach(ends, place, joined, reach, event_starts, items)
            for entry in range(max(begin, done), beyond):
                if cursor[items[entry]]:
                    out[cursor[items[entry]] - _ONE] = event_of[entry]
                    cursor[items[entry]] += _ONE
            done = beyond
        for row in range(first, stop):
            cursor[step[row] & CODE] = 0
        first = stop
