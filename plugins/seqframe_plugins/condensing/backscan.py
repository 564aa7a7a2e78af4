"""BIDE's BackScan (Wang and Han, 2004), for elements of any size.

A prefix is *absorbed* if one item can be inserted into it, in every sequence that holds it, without
delaying its end. Whatever grows from it then has a super-pattern in the same sequences. The item
goes into a *slot*: slot `2i` is a new element before element `i`, and `2i + 1` is that element.
"""

from __future__ import annotations

from typing import NamedTuple

import attrs
import numpy as np

from seqframe import CODE, JOIN, Batch, Candidates, Holders, Run
from seqframe.arrays import Array, Codes, Counts, Mask, offsets, pieces
from seqframe.jit import bare_kernel, inlined

_HOLDERS = 1 << 18  # in one kernel call
_TRIED = 1 << 12  # insertions for one pattern, nearest its end first; fewer only prunes less
_SMALL_RUN = 1 << 20  # occurrences, which cost little to scan
_LONG_RUN = 1 << 25  # occurrences, after which a smaller share of steady patterns is enough
_LARGE_RUN = 1 << 24  # patterns, which cost much to hold


@attrs.define
class BackScan:
    """One run's scanning, which costs more than mining, and so pauses while it would not pay.

    Threads may lose an update to these tallies, which changes only the speed.
    """

    patterns: int = 0
    occurrences: int = 0
    steady: int = 0
    needed: bool = False

    def absorbed(self, run: Run, candidates: Candidates, counts: Counts) -> Mask | None:
        """Which candidates are sure to lead to no closed pattern.

        A prefix is tested once it branches, for all its extensions. A candidate itself is tested
        only if it is steady: as frequent as its prefix, which is then not closed.
        """
        prefixes, source = candidates.prefixes, candidates.source
        assert prefixes is not None
        frequent = counts >= run.threshold
        source = source if source is not None and source.patterns is prefixes else None
        if source is not None:
            steady = frequent & (counts == source.counts.take(candidates.prefix))
        else:
            steady, self.needed = np.zeros(len(counts), np.bool_), True
        if not self._pays(counts[frequent], steady):
            return None
        holders = run.holders(prefixes if source is None else source)
        branching = np.flatnonzero(np.bincount(candidates.prefix[frequent]) > 1)
        lost = _test(run, prefixes, branching, holders, branching)[candidates.prefix]
        steady &= ~lost
        if steady.any():
            some = candidates[steady]
            lost[steady] = _test(run, some, np.arange(len(some)), holders, some.prefix)
        return lost

    def _pays(self, counts: Counts, steady: Mask) -> bool:
        self.patterns += len(counts)
        self.occurrences += int(counts.sum())
        self.steady += int(np.count_nonzero(steady))
        share = 1 / 8 if self.occurrences > _LONG_RUN else 1 / 2
        if self.steady > share * self.patterns or self.patterns > _LARGE_RUN:
            self.needed = True
        return len(counts) > 0 and (self.needed or self.occurrences < _SMALL_RUN)


class _Data(NamedTuple):
    items: Codes
    event_starts: Codes
    sequence_starts: Codes
    event_of: Codes


class _Scratch(NamedTuple):
    heads: Counts  # where each element starts among the pattern's steps
    earliest: Counts  # element i lies from earliest[i] on,
    latest: Counts  # and at latest[i] or before, if the pattern's end is to stay
    slots: Counts  # the insertions still possible, by descending slot
    inserted: Counts
    marks: Counts  # by item


def _test(run: Run, batch: Batch, rows: Array, holders: Holders, lists: Array) -> Mask:
    """Test these rows, each in the sequences of one of the holders' lists, which all hold it."""
    low, high = holders.starts[lists], holders.starts[lists + 1]
    database, found = run.database, np.zeros(len(batch), np.bool_)
    steps = batch.steps  # even for no rows, so that the next size's need not be spelt anew
    data = _Data(*(getattr(database, field) for field in _Data._fields))
    sizes = [batch.size + 1] * 3 + [_TRIED] * 2 + [len(database.names)]
    for some in (slice(*piece) for piece in pieces(offsets(high - low), _HOLDERS)):
        scratch = _Scratch(*(np.zeros(size, np.int64) for size in sizes))
        _scan(data, scratch, steps, rows[some], holders.sequences, low[some], high[some], found)
        run.check()
    return found


@inlined
def _holds(data: _Data, event: int, steps: Codes, low: int, high: int) -> bool:
    """Whether the event holds the element `steps[low:high]`."""
    at, end = data.event_starts[np.uint64(event)], data.event_starts[np.uint64(event + 1)]
    while at < end and low < high:
        low += data.items[np.uint64(at)] == steps[np.uint64(low)] & CODE
        at += 1
    return low == high


@inlined
def _find(data: _Data, at: int, way: int, steps: Codes, low: int, high: int) -> int:
    """From `items[at]` on, forwards or backwards, the first event that holds `steps[low:high]`."""
    while True:
        while data.items[np.uint64(at)] != steps[low]:
            at += way
        event = data.event_of[np.uint64(at)]
        if high == low + 1 or _holds(data, event, steps, low, high):
            return event
        at += way


@inlined
def _place(
    data: _Data, scratch: _Scratch, steps: Codes, length: int, lowest: int, sequence: int
) -> None:
    """Match the elements as early as can be, then back to element `lowest` as late as can be."""
    heads, starts, event = scratch.heads, data.event_starts, data.sequence_starts[sequence] + 0
    for i in range(length):
        scratch.earliest[i] = event
        event = _find(data, starts[event] + 0, 1, steps, heads[i], heads[i + 1]) + 1
    scratch.latest[length] = data.sequence_starts[sequence + 1]
    for i in range(length - 1, lowest - 1, -1):
        event = _find(data, starts[event] - 1, -1, steps, heads[i], heads[i + 1])
        scratch.latest[i] = event


@inlined
def _mark(data: _Data, scratch: _Scratch, steps: Codes, slot: int, every: bool, mark: int) -> int:
    """Give the items that fit a slot a new mark, and return it.

    To join an element they must be in an event that holds it, or with `every`, in each such event.
    """
    i, starts, marks = slot // 2, data.event_starts, scratch.marks
    mark = fresh = mark + 1
    if slot % 2 == 0:
        for at in range(starts[scratch.earliest[i]], starts[scratch.latest[i]]):
            marks[np.uint64(data.items[np.uint64(at)])] = mark
        return mark
    low, high = scratch.heads[i], scratch.heads[i + 1]
    for event in range(scratch.earliest[i], scratch.latest[i + 1]):
        if _holds(data, event, steps, low, high):
            for at in range(starts[event], starts[event + 1]):
                if mark == fresh or marks[data.items[at]] == mark:
                    marks[data.items[at]] = mark + every
            mark += every
    for at in range(low, high):
        marks[steps[at] & CODE] = 0
    return mark


@bare_kernel
def _scan(
    data: _Data, scratch: _Scratch, patterns: Codes, rows: Counts,
    sequences: Codes, lows: Counts, highs: Counts, found: Mask,
) -> None:  # fmt: skip
    """List the insertions that the first sequence allows, and let the others strike them out."""
    heads, earliest, latest, slots, inserted, marks = scratch
    size, mark = patterns.shape[1], 0
    for test in range(len(rows)):
        steps, length = patterns[rows[test]], 0
        for at in range(size):
            heads[length] = at
            length += steps[at] < JOIN
        heads[length] = size
        # The last element may grow by later items and so move to any event that holds it.
        last, tried = 2 * length - 1, 0
        for entry in range(lows[test], highs[test]):
            first, sequence = entry == lows[test], sequences[entry]
            _place(data, scratch, steps, length, 0 if first else slots[tried - 1] // 2, sequence)
            slot, read, kept = last + 1, 0, 0
            while slot > 0 if first else read < tried:
                slot = slot - 1 if first else slots[read]
                mark = _mark(data, scratch, steps, slot, slot == last, mark)
                begin, stop = earliest[slot // 2], latest[(slot + 1) // 2]
                for at in range(data.event_starts[begin], data.event_starts[stop] if first else 0):
                    item = data.items[at]
                    if marks[item] == mark and kept < len(slots):
                        slots[kept], inserted[kept], marks[item] = slot, item, 0
                        kept += slot < last or item < steps[size - 1] & CODE
                while read < tried and slots[read] == slot:
                    slots[kept], inserted[kept] = slot, inserted[read]
                    kept += marks[inserted[read]] == mark
                    read += 1
            tried = kept
            if not tried:
                break
        found[rows[test]] = tried > 0
