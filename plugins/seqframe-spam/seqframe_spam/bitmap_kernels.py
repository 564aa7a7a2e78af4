"""Bitmaps over all events, 64 to a word: dense for items, and sparse for patterns."""

from __future__ import annotations

from typing import Any, NamedTuple

import attrs
import numpy as np

from seqframe import CODE, JOIN, Batch, Run
from seqframe.arrays import Array, Codes, Counts, offsets, pieces
from seqframe.jit import kernel, lowest_bit
from seqframe.reach import Reach

WORK = 1 << 25  # about how many ANDs one kernel call does
ONE, FULL = np.uint64(1), np.uint64(2**64 - 1)
ENTRY = np.dtype([("bits", np.uint64), ("word", np.uint32), ("sequence", np.int32)])


class Sparse(NamedTuple):
    """Bitmap `r` is `entries[starts[r]:starts[r + 1]]`: its non-zero words, cut at sequences."""

    starts: Counts
    entries: Array


@attrs.frozen(eq=False)
class PatternBitmaps:
    """Where each pattern ends, which an I-step ANDs, and where an S-step may go from there."""

    ends: Sparse
    onward: Sparse

    def __getitem__(self, rows: slice) -> PatternBitmaps:
        low, high, _ = rows.indices(len(self.ends.starts) - 1)
        both = self.ends, self.onward
        return PatternBitmaps(*(Sparse(b.starts[low : high + 1], b.entries) for b in both))


@attrs.frozen(eq=False)
class ItemBitmaps:
    """The bitmap of an item is `words[line[item]]`. Rare items share the empty line 0."""

    line: Codes
    words: Array

    @staticmethod
    def of(run: Run) -> ItemBitmaps:
        def build() -> ItemBitmaps:
            database = run.database
            frequent = database.sequences_holding >= run.min_sequences
            line = (np.cumsum(frequent) * frequent).astype(np.int32)
            shape = int(frequent.sum()) + 1, len(database.times) // 64 + 1
            run.check(8 * shape[0] * shape[1])
            words = np.zeros(shape, np.uint64)
            _set_bits(line[database.items], database.event_of, words)
            return ItemBitmaps(line, words)

        return run.memo(ItemBitmaps, build)

    def covers(self, batch: Batch) -> bool:
        """Whether every item of the batch has a bitmap."""
        assert batch.prefixes is not None
        return bool(self.line[batch.step & CODE].all() and self.line[batch.prefixes.items].all())

    def intersect(
        self, run: Run, prefixes: PatternBitmaps, batch: Batch, into: Sparse | None = None
    ) -> tuple[Counts, Counts]:
        """For each pattern, the number of sequences that hold it and of entries in its bitmap."""
        sequences, sizes = np.zeros((2, len(batch)), np.int64)
        lines, joins = self.line[batch.step & CODE], batch.step >= JOIN
        starts, entries = into or Sparse(sizes, np.empty(0, ENTRY))

        def work(piece: tuple[int, int]) -> None:
            rows = slice(*piece)
            steps = batch.prefix[rows], joins[rows], lines[rows]
            results = sequences[rows], sizes[rows], starts[rows], entries
            _intersect(self.words, *prefixes.ends, *prefixes.onward, *steps, *results)

        widths = np.diff(prefixes.ends.starts) + np.diff(prefixes.onward.starts)
        run.map(work, pieces(offsets(widths[batch.prefix]), WORK))
        return sequences, sizes


def grow(run: Run, prefixes: PatternBitmaps | None, batch: Batch, notes: Any) -> PatternBitmaps:
    """The bitmaps of a batch, from those of its prefixes."""
    database, reach = run.database, Reach.of(run)
    if prefixes is None:
        return PatternBitmaps(_allocate(run, np.zeros(1, np.int64)), _everywhere(run))
    items = ItemBitmaps.of(run)
    ends = _allocate(run, items.intersect(run, prefixes, batch)[1])
    items.intersect(run, prefixes, batch, into=ends)

    limits = reach.after, reach.gap_end, database.sequence_starts
    sizes = np.zeros(len(batch), np.int64)
    _s_step(*ends, *limits, sizes, np.empty(0, ENTRY))
    onward = _allocate(run, sizes)
    _s_step(*ends, *limits, sizes, onward.entries)
    return PatternBitmaps(ends, onward)


def _allocate(run: Run, sizes: Counts) -> Sparse:
    starts = offsets(sizes)
    run.check(ENTRY.itemsize * starts[-1])
    return Sparse(starts, np.empty(starts[-1], ENTRY))


def _everywhere(run: Run) -> Sparse:
    """One bitmap of every event: where a first item may be."""
    sequence = run.database.sequence_of
    word, bit = np.divmod(np.arange(len(sequence), dtype=np.uint64), 64)
    firsts = np.flatnonzero((bit == 0) | (np.diff(sequence, prepend=-1) != 0))
    bitmap = _allocate(run, np.array([len(firsts)]))
    bitmap.entries["bits"] = np.bitwise_or.reduceat(ONE << bit, firsts)
    bitmap.entries["word"], bitmap.entries["sequence"] = word[firsts], sequence[firsts]
    return bitmap


@kernel
def _set_bits(lines: Codes, events: Codes, words: Array) -> None:
    for entry in range(len(lines)):
        if lines[entry]:
            words[lines[entry], events[entry] >> 6] |= ONE << np.uint64(events[entry] & 63)


@kernel
def _intersect(
    words: Array, end_starts: Counts, ends: Array, onward_starts: Counts, onward: Array,
    prefix: Codes, joins: Array, lines: Codes,
    sequences: Counts, sizes: Counts, new_starts: Counts, new: Array,
) -> None:  # fmt: skip
    """AND each prefix's bitmap with its item's. While `new` is empty, only count."""
    for row in range(len(prefix)):
        starts, entries = (end_starts, ends) if joins[row] else (onward_starts, onward)
        item, size, count, latest = words[lines[row]], np.int64(0), 0, -1
        for at in range(np.uint64(starts[prefix[row]]), np.uint64(starts[prefix[row] + 1])):
            bits, sequence = entries[at].bits & item[entries[at].word], entries[at].sequence
            if len(new) and bits:
                new[new_starts[row] + size] = entries[at]
                new[new_starts[row] + size].bits = bits
            hit = np.int64(bits != 0)  # arithmetic, as a branch here could not be predicted
            size += hit
            count += hit & (sequence != latest)
            latest += (sequence - latest) & -hit
        sequences[row], sizes[row] = count, size


@kernel
def _s_step(
    starts: Counts, entries: Array, after: Codes, gap_end: Codes, sequence_starts: Codes,
    sizes: Counts, new: Array,
) -> None:  # fmt: skip
    """Set the bits that may follow a set bit. While `new` is empty, only measure it."""
    size = 0
    for row in range(len(sizes)):
        before, done, last_word, last_sequence = size, 0, -1, -1  # events before `done` are set
        for at in range(starts[row], starts[row + 1]):
            bits, sequence = entries[at].bits, entries[at].sequence
            while bits and done < sequence_starts[sequence + 1]:
                event = 64 * np.int64(entries[at].word) + np.int64(lowest_bit(bits))
                bits &= bits - ONE
                low, done = max(done, after[event]), gap_end[event]
                while low < done:
                    word = low >> 6
                    high = min(done, 64 * word + 64)
                    if word != last_word or sequence != last_sequence:
                        last_word, last_sequence, size = word, sequence, size + 1
                        if len(new):
                            new[size - 1].bits = 0
                            new[size - 1].word, new[size - 1].sequence = word, sequence
                    if len(new):
                        ones = FULL >> np.uint64(64 - high + low)
                        new[size - 1].bits |= ones << np.uint64(low & 63)
                    low = high
        sizes[row] = size - before
