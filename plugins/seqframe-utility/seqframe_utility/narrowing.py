"""Copy each pattern's suffixes without the items that no wanted pattern can add to it.

An item's bound (RSU) is the pattern's own, over just the sequences whose suffixes hold the item.
Dropping items lowers the bounds of the others, so this is repeated while it pays.
"""

from __future__ import annotations

import numpy as np

from seqframe.arrays import Array, Codes, Mask, Word
from seqframe.jit import bare_kernel, inlined
from seqframe_utility.layout import ONE, Ends, Entries, Wanted, item_at, seek

# An item's bound, how many sequences hold it, and the `stop` of the last of them.
PROSPECT = np.dtype([("bound", np.int64), ("sequences", np.int32), ("stop", np.uint32)])

_WORTH_REPEATING = 0.95  # a round that keeps less than this share of the entries is repeated


@inlined
def _suffix(records: Array, index: int, stop: int) -> tuple[Word, int]:
    """Where the suffix of this end's sequence starts, and the first end of the next sequence."""
    first, after = records[index].first, index + 1
    while after < stop and records[after].stop == records[index].stop:
        first = min(first, records[after].first)
        after += 1
    return np.uint64(first), after


@bare_kernel
def count_entries(ends: Ends) -> int:
    """How many entries all the patterns' suffixes hold."""
    total = 0
    for row in range(len(ends.stops)):
        index = ends.starts[row]
        while index < ends.stops[row]:
            stop = ends.records[index].stop
            first, index = _suffix(ends.records, index, ends.stops[row])
            total += stop - np.int64(first)
    return total


@bare_kernel
def narrow(
    old: Entries,
    ends: Ends,
    wanted: Wanted,
    prospects: Array,
    promising: Mask,
    met: Codes,
    new: Entries,
) -> None:
    """Fill `new`, and point the ends to it."""
    used = 0
    for row in range(len(ends.stops)):
        source = old
        while True:
            items, before = _weigh_items(source, ends, row, prospects, met)
            after = 0
            if _choose_items(prospects, met[:items], wanted, promising):
                after = _copy(source, ends, row, promising, new, used)
            else:
                ends.stops[row] = ends.starts[row]
            source = new
            if not 0 < after < _WORTH_REPEATING * before:
                break
        used += after + 1


@bare_kernel
def _weigh_items(
    entries: Entries, ends: Ends, row: int, prospects: Array, met: Codes
) -> tuple[int, int]:
    """Bound each item of one pattern's suffixes. Return how many items and entries there are."""
    items = size = 0
    index = ends.starts[row]
    while index < ends.stops[row]:
        stop = ends.records[index].stop
        first, after = _suffix(ends.records, index, ends.stops[row])
        bound = 0
        for own in range(index, after):
            end = ends.records[own]
            limit = seek(entries, end.first, stop, end.deadline, 0)
            bound = max(bound, end.utility + entries.sums[limit] - entries.sums[end.first])
        for place in range(first, np.uint64(stop)):
            item = item_at(entries, place)
            prospect = prospects[item]
            if prospect.stop != stop:
                met[np.uint64(items)] = item
                items += prospect.sequences == 0
                prospect.stop = stop
                prospect.sequences += 1
                prospect.bound += bound
        size += stop - np.int64(first)
        index = after
    return items, size


@inlined
def _choose_items(prospects: Array, met: Codes, wanted: Wanted, promising: Mask) -> bool:
    """Mark the items that are worth keeping, and clear the prospects. Return whether any is."""
    some = False
    for item in met:
        prospect = prospects[np.uint64(item)]
        keeps = (prospect.bound >= wanted.utility) & (prospect.sequences >= wanted.sequences)
        promising[np.uint64(item)] = keeps
        some |= keeps
        prospect.bound = prospect.sequences = prospect.stop = 0
    return some


@bare_kernel
def _copy(old: Entries, ends: Ends, row: int, promising: Mask, new: Entries, start: int) -> Word:
    """Copy one pattern's promising entries to `start`, even in place. Return their number."""
    size, total = np.uint64(start), 0
    index = kept = ends.starts[row]
    while index < ends.stops[row]:
        stop = np.uint64(ends.records[index].stop)
        first, after = _suffix(ends.records, index, ends.stops[row])
        new_first = size
        for place in range(first, stop):
            key, amount = old.keys[place], old.sums[place + ONE] - old.sums[place]
            keeps = promising[item_at(old, place)]
            new.keys[size], new.sums[size] = key, total
            size += np.uint64(keeps)
            total += amount * keeps
        for own in range(index, after if size > new_first else index):
            end = ends.records[own]
            end.first = seek(new, new_first, size, end.join_from, ends.last_items[row] + 1)
            end.stop = size
            if kept < own:
                ends.records[kept] = end
            kept += 1
        index = after
    new.sums[size] = total
    ends.stops[row] = kept
    return np.int64(size) - start
