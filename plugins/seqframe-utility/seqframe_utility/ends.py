"""The recurrence: from the ends of a pattern to the utilities and the ends of its extensions."""

from __future__ import annotations

from typing import Any

import numpy as np

from seqframe import CODE, JOIN
from seqframe.arrays import Array, Codes, Counts, Word
from seqframe.jit import bare_kernel, inlined
from seqframe_utility.layout import (
    EVENT_SHIFT,
    ONE,
    Ends,
    Entries,
    Rules,
    Wanted,
    item_at,
    seek,
    slot_of,
)

# A step's running tally, and what the current sequence has added to it.
COUNTER = np.dtype(
    [
        ("utility", np.int64),
        ("bound", np.int64),
        ("own_utility", np.int64),
        ("own_bound", np.int64),
        ("ends", np.int64),
        ("entries", np.int64),
        ("sequences", np.int32),
        ("stop", np.uint32),
    ],
    align=True,
)


@bare_kernel
def aim(entries: Entries, ends: Ends, has_window: bool, reach: Counts) -> None:
    """Find the places that can extend each end, and count them for each pattern in `reach`."""
    for row in range(len(ends.stops)):
        rival = -1
        for index in range(ends.starts[row], ends.stops[row]):
            end = ends.records[index]
            end.limit = seek(entries, end.first, end.stop, end.deadline, 0)
            end.join_stop = seek(entries, end.first, end.limit, end.join_to, 0)
            end.next_first = seek(entries, end.first, end.limit, end.next_from, 0)
            end.next_stop = seek(entries, end.next_first, end.limit, end.next_to, 0)
            reach[row] += np.int64(end.join_stop) - np.int64(end.first)
            reach[row] += np.int64(end.next_stop) - np.int64(end.next_first)
            if rival >= 0 and not has_window and ends.records[rival].stop == end.stop:
                _share_places(ends.records[rival], end)
            if end.next_first < end.next_stop:
                rival = index


@inlined
def _share_places(earlier: Any, later: Any) -> None:
    """Leave the places that both ends reach to the better one, if one is better in every way."""
    if later.utility <= earlier.utility and later.deadline <= earlier.deadline:
        later.next_first = max(later.next_first, earlier.next_stop)
    elif (
        later.utility >= earlier.utility
        and later.deadline >= earlier.deadline
        and later.next_stop >= earlier.next_stop
    ):
        earlier.next_stop = min(earlier.next_stop, later.next_first)


@inlined
def _places(end: Any, joins: Word) -> tuple[Word, Word]:
    """Where an item may join the end's last element, or else start the next."""
    if joins:
        return np.uint64(end.first), np.uint64(end.join_stop)
    return np.uint64(end.next_first), np.uint64(end.next_stop)


@inlined
def _utility_with(entries: Entries, end: Any, place: Word) -> Word:
    return end.utility + entries.sums[place + ONE] - entries.sums[place]


@bare_kernel
def tally(
    entries: Entries,
    ends: Ends,
    has_window: bool,
    wanted: Wanted,
    counters: Array,
    met: Codes,
    found: Array,
    found_starts: Counts,
) -> int:
    """List each pattern's wanted extensions in `found`, unsorted. Return how many it tried."""
    tried = size = 0
    for row in range(len(ends.stops)):
        steps = 0
        for index in range(ends.starts[row], ends.stops[row]):
            end = ends.records[index]
            for joins in range(2):
                steps = _count(entries, end, joins, has_window, counters, met, steps)
        for step in met[:steps]:
            counter = counters[slot_of(step)]
            in_order = step < JOIN or step & CODE > ends.last_items[row]
            worthy = max(counter.utility, counter.bound) >= wanted.utility
            if in_order and worthy and counter.sequences >= wanted.sequences:
                extension = found[size]
                extension.step, extension.sequences = step, counter.sequences
                extension.utility, extension.bound = counter.utility, counter.bound
                extension.ends, extension.entries = counter.ends, counter.entries
                size += 1
            counter.utility = counter.bound = counter.ends = counter.entries = 0
            counter.sequences = counter.stop = 0
        found_starts[row + 1] = size
        tried += steps
    return tried


@inlined
def _count(
    entries: Entries,
    end: Any,
    joins: Word,
    has_window: bool,
    counters: Array,
    met: Codes,
    steps: int,
) -> int:
    """Add one end's extensions of one kind to the counters. A sequence counts with its best."""
    low, high = _places(end, joins)
    stop, limit = end.stop, np.uint64(end.limit)
    with_all = end.utility + entries.sums[limit]
    for place in range(low, high):
        step = np.int64(item_at(entries, place)) + joins * JOIN
        counter = counters[slot_of(step)]
        utility = _utility_with(entries, end, place)
        # Within a window, an item that joins later may lie earlier.
        since = low if has_window else place
        others = np.int64(limit - since) - 1
        bound = with_all - entries.sums[since] if others else 0
        met[steps] = step
        steps += counter.ends == 0
        counter.ends += 1
        if counter.stop != stop:
            counter.stop = stop
            counter.sequences += 1
            counter.entries += others + 1
            counter.utility += utility
            counter.bound += bound
            counter.own_utility, counter.own_bound = utility, bound
        else:
            counter.utility += max(utility - counter.own_utility, 0)
            counter.bound += max(bound - counter.own_bound, 0)
            counter.own_utility = max(utility, counter.own_utility)
            counter.own_bound = max(bound, counter.own_bound)
    return steps


@bare_kernel
def extend(
    entries: Entries, old: Ends, rules: Rules, prefix: Codes, step: Codes, rows: Codes, new: Ends
) -> None:
    """Fill in the ends of each `prefix` with its `step`. `rows` is a table of -1 for each slot."""
    high = 0
    while high < len(prefix):
        low, parent = high, prefix[high]
        while high < len(prefix) and prefix[high] == parent:
            if new.starts[high] < new.starts[high + 1]:
                rows[slot_of(step[high])] = high
            high += 1
        for index in range(old.starts[parent], old.stops[parent]):
            end = old.records[index]
            for joins in range(2):
                first, stop = _places(end, joins)
                for place in range(first, stop):
                    row = rows[slot_of(np.int64(item_at(entries, place)) + joins * JOIN)]
                    if row >= 0:
                        _advance(entries, rules, end, joins, place, new.records[new.stops[row]])
                        new.stops[row] = _settle(new.records, new.starts[row], new.stops[row])
        for row in range(low, high):
            rows[slot_of(step[row])] = -1


@inlined
def _advance(entries: Entries, rules: Rules, end: Any, joins: Word, place: Word, new: Any) -> None:
    """Make `new` the end that follows from taking the item at this place."""
    event = np.uint64(entries.keys[place] >> EVENT_SHIFT)
    new.utility = _utility_with(entries, end, place)
    new.deadline = min(end.deadline, rules.span_end[event])
    new.join_from = max(end.join_from if joins else end.next_from, rules.mates_from[event])
    new.join_to = min(end.join_to if joins else end.next_to, rules.mates_to[event])
    new.next_from = max(end.next_from, rules.after[event])
    new.next_to = min(end.next_to if joins else end.deadline, rules.gap_end[event], new.deadline)
    new.first, new.stop = place + ONE, end.stop
    if rules.has_window:
        later_item = item_at(entries, place) + ONE
        new.first = seek(entries, end.first, new.first, new.join_from, later_item)


@inlined
def _settle(records: Array, start: int, newest: int) -> int:
    """Sort the newest end in, unless it or another is needless. Return where the ends now stop."""
    new, place = records[newest], newest
    for index in range(newest - 1, start - 1, -1):
        other = records[index]
        if other.stop != new.stop or other.next_from < new.next_from:
            break
        if other.next_from > new.next_from:
            place = index
        elif _serves_for(other, new):
            return newest
        elif _serves_for(new, other):
            records[index] = new
            return newest
    if place < newest:
        spare = len(records) - 1
        records[spare] = new
        for index in range(newest, place, -1):
            records[index] = records[index - 1]
        records[place] = records[spare]
    return newest + 1


@inlined
def _serves_for(end: Any, other: Any) -> bool:
    """Whether an end is worth as much as another of the same `next_from`, and reaches as far."""
    return (
        end.utility >= other.utility
        and end.deadline >= other.deadline
        and end.next_to >= other.next_to
        and end.join_from <= other.join_from
        and end.join_to >= other.join_to
    )
