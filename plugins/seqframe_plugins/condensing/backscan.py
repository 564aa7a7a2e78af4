"""BIDE's BackScan (Wang and Han, 2004), for elements of any size.

A prefix is *absorbed* if one item can be inserted into it, in every sequence that holds it, without
delaying its end. Whatever grows from it then has a super-pattern in the same sequences. The item
goes into a *slot*: slot `2i` is a new element before element `i`, and `2i + 1` is that element.
"""

from __future__ import annotations

import numpy as np

from seqframe import CODE, JOIN, Batch, Candidates, Run
from seqframe.arrays import Array, Codes, Counts, Mask, offsets, pieces
from seqframe.jit import inlined, kernel
from seqframe_plugins.indexes.projection import frequent_suffixes

_ENDS = 1 << 18  # in one kernel call
_TRIED = 1 << 12  # insertions for one pattern, nearest its end first; fewer only prunes less


def absorbed(run: Run, candidates: Candidates, counts: Counts) -> Mask:
    """Which frequent candidates are sure to lead to no closed pattern.

    A test costs more than a pattern. So a prefix is tested once it branches, for all its
    extensions, and a candidate itself only if it is as frequent as its prefix.
    """
    prefixes, source = candidates.prefixes, candidates.source
    assert prefixes is not None
    starts, ends = candidates.prefix_state(run, frequent_suffixes).end_events()
    frequent = counts >= run.threshold

    def test(batch: Batch, rows: Array, holders: Array) -> Mask:
        found, database = np.zeros(len(batch), np.bool_), run.database
        steps, low, high = batch.steps, starts[holders], starts[holders + 1]
        for first, last in pieces(offsets(high - low), _ENDS):
            _scan(
                database.items, database.event_starts, database.sequence_starts,
                database.sequence_of, len(database.names), steps, rows[first:last],
                ends, low[first:last], high[first:last], found,
            )  # fmt: skip
            run.check()
        return found

    branching = np.flatnonzero(np.bincount(candidates.prefix[frequent]) > 1)
    lost = test(prefixes, branching, branching)[candidates.prefix]
    if source is not None and source.patterns is prefixes:
        steady = frequent & ~lost & (counts == source.counts[candidates.prefix])
        if steady.any():
            some = candidates[steady]
            lost[steady] = test(some, np.arange(len(some)), some.prefix)
    return lost


@inlined
def _holds(items: Codes, at: int, end: int, steps: Codes, low: int, high: int) -> bool:
    """Whether the event `items[at:end]` holds the element `steps[low:high]`."""
    while at < end and low < high:
        low += items[np.uint64(at)] == steps[np.uint64(low)] & CODE
        at += 1
    return low == high


@kernel
def _scan(
    items: Codes, event_starts: Codes, sequence_starts: Codes, sequence_of: Codes, alphabet: int,
    patterns: Codes, rows: Counts, ends: Codes, lows: Counts, highs: Counts, found: Mask,
) -> None:  # fmt: skip
    """Test each pattern of `rows` in the sequences of its `ends[low:high]`, which all hold it."""
    size = patterns.shape[1]
    heads, earliest, latest = (
        np.empty(size + 1, np.int64),
        np.empty(size + 1, np.int64),
        np.empty(size + 1, np.int64),
    )
    slots, inserted = np.empty(_TRIED, np.int32), np.empty(_TRIED, np.int32)
    marks, mark = np.zeros(alphabet, np.int64), 0
    for test in range(len(rows)):
        steps, length = patterns[rows[test]], 0
        for at in range(size):
            heads[length] = at
            length += steps[at] < JOIN
        heads[length] = size
        tried, sequence = 0, -1
        for entry in range(lows[test], highs[test]):
            if sequence_of[ends[entry]] == sequence:
                continue
            first, sequence = sequence < 0, sequence_of[ends[entry]]

            # Element i lies from earliest[i] on, and before latest[i + 1] if the end is to stay.
            event = sequence_starts[sequence] + 0
            for i in range(length):
                earliest[i] = event
                while not _holds(
                    items,
                    event_starts[event],
                    event_starts[event + 1],
                    steps,
                    heads[i],
                    heads[i + 1],
                ):
                    event += 1
                event += 1
            latest[length] = sequence_starts[sequence + 1]
            for i in range(length - 1, (0 if first else slots[tried - 1] // 2) - 1, -1):
                event -= 1
                while not _holds(
                    items,
                    event_starts[event],
                    event_starts[event + 1],
                    steps,
                    heads[i],
                    heads[i + 1],
                ):
                    event -= 1
                latest[i] = event

            slot, read, kept = 2 * length, 0, 0
            while slot > 0 if first else read < tried:
                slot = slot - 1 if first else slots[read]
                i, joining = slot // 2, slot % 2
                begin, stop = earliest[i], latest[i + joining]
                low, high = heads[i], heads[i + joining]
                # A longer last element may match any event that holds it, so all need the item.
                every, before = slot == 2 * length - 1, mark
                mark += 1
                for event in range(begin, stop):
                    at, end = event_starts[event], event_starts[event + 1]
                    if _holds(items, at, end, steps, low, high):
                        for item in items[at:end]:
                            if not every or mark == before + 1 or marks[item] == mark:
                                marks[item] = mark + every
                        mark += every
                for at in range(low, high):
                    marks[steps[at] & CODE] = 0
                if first:
                    for item in items[event_starts[begin] : event_starts[stop]]:
                        if marks[item] == mark and kept < _TRIED:
                            slots[kept], inserted[kept], marks[item] = slot, item, 0
                            kept += not every or item < steps[size - 1] & CODE
                while read < tried and slots[read] == slot:
                    slots[kept], inserted[kept] = slot, inserted[read]
                    kept += marks[inserted[read]] == mark
                    read += 1
            tried = kept
            if not tried:
                break
        found[rows[test]] = tried > 0
