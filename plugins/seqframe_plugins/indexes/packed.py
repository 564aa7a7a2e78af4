"""Projected databases of 16 bits an item, which stay in the processor's caches."""

from __future__ import annotations

import attrs
import numpy as np

from seqframe import Run
from seqframe.arrays import Array, Codes
from seqframe.reach import Reach
from seqframe_plugins.algorithms.growth import frequent_items
from seqframe_plugins.indexes import packed_kernels as kernels
from seqframe_plugins.indexes.slots import PADDING, Slots


@attrs.frozen(eq=False)
class Packed:
    """The entries of a batch of patterns, and the text that they point into."""

    item_of: Codes
    text: Array
    entries: Array
    widest: int  # the most positions that max_gap spans, or -1 without it

    @staticmethod
    def of_items(run: Run, items: Codes) -> tuple[Packed, dict[str, Array]]:
        """The single items, and the notes that say where each one's entries lie."""
        slots, gapped = Slots.of(run, frequent_items(run)), run.timing.max_gap is not None
        starts, entries = slots.entries(run, items, not gapped, np.uint32 if gapped else np.uint64)
        widest = -1
        if gapped:
            widest = kernels.mark_reach(slots.text, slots.positions, Reach.of(run).gap_end)
        starts = starts.astype(np.int32)
        notes = {"starts": starts[:-1], "sizes": np.diff(starts)}
        return Packed(slots.item_of, slots.text, entries, widest), notes

    def lengths(self, starts: Codes, sizes: Codes) -> Array:
        """At least the size of each pattern's projected database."""
        if self.widest >= 0:
            return np.minimum(sizes * np.int64(self.widest), len(self.text))
        lengths = np.empty(len(sizes), np.int64)
        kernels.measure(starts, sizes, self.entries, lengths)
        return lengths

    def expand(
        self, run: Run, starts: Codes, sizes: Codes, lengths: Array
    ) -> tuple[Packed, list[Codes]]:
        """The frequent extensions, with each one's prefix, step, sequences, start and size."""
        least, alphabet, total = run.min_sequences, len(self.item_of), int(lengths.sum())
        columns = min(total // least, alphabet * len(sizes)) + 1
        run.check(10 * total + 20 * columns + 8 * lengths.max())
        found, children = np.empty((5, columns), np.int32), np.empty(total + 1, self.entries.dtype)
        copy = np.empty(2 * PADDING + total * (self.widest < 0), np.uint16)
        near = np.empty(lengths.max() + PADDING, np.uint64)
        scratch = np.zeros((5, alphabet + 1), np.uint64)
        scratch[0] = np.arange(alphabet + 1)
        size = kernels.expand(
            self.text, self.item_of, starts, sizes, self.entries, least, self.widest,
            found, children, copy, near, *scratch,
        )  # fmt: skip
        grown = Packed(self.item_of, copy if self.widest < 0 else self.text, children, self.widest)
        return grown, [row[:size].copy() for row in found]
