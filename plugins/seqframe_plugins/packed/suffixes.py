"""Projected databases of 16 bits an item, which stay in the processor's caches."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property, partial
from typing import NamedTuple

import attrs
import numpy as np

from seqframe import Batch, Holders, Run, Stopped
from seqframe.arrays import Array, Codes, Counts
from seqframe.reach import Reach
from seqframe_plugins.packed import kernels
from seqframe_plugins.shared.extensions import Found
from seqframe_plugins.shared.slots import PADDING, Slots
from seqframe_plugins.shared.table_index import tabled
from seqframe_plugins.shared.weighing import WEIGHT, summed_weights
from seqframe_plugins.shared.words import LOW

NO_GAP = -1
_MAX_ENTRIES = 2**31 - 2
# The notes that say where an extension's entries lie.
_STARTS, _SIZES = "packed starts", "packed sizes"


@attrs.frozen(eq=False)
class Store:
    """The entries of some patterns, and the text that they point into."""

    run: Run
    frequent_only: bool  # whether infrequent extensions are left out, with their items
    slots: Slots
    widest: int  # the most positions that max_gap spans, or NO_GAP
    text: Array
    entries: Array
    owners: Codes  # each entry's sequence, if the text no longer tells and the run will ask


class Expansion(NamedTuple):
    """Extensions, already projected into `store`."""

    found: Found
    store: Store


@attrs.define(eq=False)
class Suffixes:
    """Pattern `r` has `sizes[r]` of the store's entries, from `starts[r]` on."""

    store: Store
    starts: Codes
    sizes: Codes
    _lengths: Counts | None = None

    def __getitem__(self, rows: slice) -> Suffixes:
        return Suffixes(self.store, self.starts[rows], self.sizes[rows], self.lengths[rows])

    @property
    def lengths(self) -> Counts:
        """At least the size of each pattern's projected database."""
        store = self.store
        if self._lengths is None and store.widest == NO_GAP:
            self._lengths = np.empty(len(self.sizes), np.int64)
            kernels.measure(self.starts, self.sizes, store.entries, self._lengths)
        elif self._lengths is None:
            self._lengths = np.minimum(self.sizes * np.int64(store.widest), len(store.text))
        return self._lengths

    def holders(self) -> Holders:
        """The sequences of each pattern's entries."""
        total = int(self.sizes.sum())
        self.store.run.check(4 * total)
        starts, sequences = np.zeros(len(self.sizes) + 1, np.int64), np.empty(total + 1, np.int32)
        kernels.list_holders(*self._with_sequences(), starts, sequences)
        return Holders(starts, sequences[: starts[-1]])

    def sum_weights(self, weights: Counts) -> Counts:
        """The total weight of each pattern's sequences."""
        sums = np.empty(len(self.sizes), np.int64)
        kernels.sum_weights(*self._with_sequences(), weights, sums)
        return sums

    def _with_sequences(self) -> tuple[Codes, Codes, Array, Codes, bool]:
        store, by_entry = self.store, self.store.widest == NO_GAP
        sequence_of = store.owners if by_entry else store.slots.sequence_of
        return self.starts, self.sizes, store.entries, sequence_of, by_entry

    def _weighing(self, most_found: int) -> kernels.Weighing | None:
        store = self.store
        weights = summed_weights(store.run)
        if weights is None or not store.frequent_only:
            return None
        *_, sequence_of, _ = self._with_sequences()
        found = np.empty(most_found, np.int64)
        own = np.empty(int(self.sizes.max(initial=0)) + 1, np.int64)
        sums, kept = np.zeros((2, len(store.slots.item_of)), np.int64)
        return kernels.Weighing(weights, sequence_of, store.run.threshold, found, own, sums, kept)

    @cached_property
    def expansion(self) -> Expansion:
        """One pass counts every pattern's extensions and projects them."""
        store, run = self.store, self.store.run
        least = run.min_sequences if store.frequent_only else 1
        item_of = store.slots.item_of
        total, longest = int(self.lengths.sum()), int(self.lengths.max(initial=0))
        if total > _MAX_ENTRIES:
            raise Stopped(f"A projection passed {_MAX_ENTRIES:,} entries. Raise min_support.")
        most_found = min(total // least, len(item_of) * len(self.sizes)) + 1
        run.check(14 * total + 20 * most_found + 8 * longest)

        copies_text = store.widest == NO_GAP
        found = np.empty((5, most_found), np.int32)
        children = np.empty(total + PADDING, store.entries.dtype)
        copy = np.empty(2 * PADDING + total * copies_text, np.uint16)
        owners = np.empty(len(children) * bool(len(store.owners)), np.int32)
        near = np.empty(longest + PADDING, np.uint64)
        scratch = np.zeros((5, len(item_of) + 1), np.uint64)
        scratch[0] = np.arange(len(item_of) + 1)
        weighing = self._weighing(most_found)
        size, tallied = kernels.expand(
            store.text, item_of, self.starts, self.sizes, store.entries, least, store.widest,
            found, children, copy, store.owners, owners, near, weighing, *scratch,
        )  # fmt: skip
        prefix, step, sequences, starts, sizes = (row[:size].copy() for row in found)
        text = copy if copies_text else store.text
        grown = attrs.evolve(store, text=text, entries=children, owners=owners)
        notes: dict[str, Array] = {_STARTS: starts, _SIZES: sizes}
        if weighing:
            notes[WEIGHT] = weighing.found[:size].copy()
        return Expansion(Found(prefix, step, sequences, notes, tallied), grown)


def _suffixes(
    run: Run, parents: Suffixes | None, batch: Batch, notes: Mapping[str, Array], *, whole: bool
) -> Suffixes:
    """The suffixes of patterns. One that its prefix's expansion lacks has none."""
    if parents is None or batch.size == 1:
        return _of_items(run, batch, frequent_only=not whole)
    found, store = parents.expansion
    if _STARTS in notes and not whole:
        return Suffixes(store, notes[_STARTS], notes[_SIZES])
    columns = found.notes[_STARTS], found.notes[_SIZES]
    return Suffixes(store, *found.look_up(batch.prefix, batch.step, *columns))


# For `Kept.derive`: suffixes that lose their infrequent items as they go, and suffixes in which any
# candidate of the tabled items can be counted.
frequent_suffixes = partial(_suffixes, whole=False)
whole_suffixes = partial(_suffixes, whole=True)


def _of_items(run: Run, batch: Batch, frequent_only: bool) -> Suffixes:
    """The suffixes of single items. The empty pattern needs none."""
    slots, widest = run.memo(_text, lambda: _text(run))
    known = tabled(run)[batch.step] if batch.size else np.zeros(1, np.bool_)
    first_only = widest == NO_GAP
    offsets, entries = slots.entries(
        run, batch.step[known], first_only, np.uint64 if first_only else np.uint32
    )
    starts, sizes = np.zeros((2, len(batch)), np.int32)
    starts[known], sizes[known] = offsets[:-1], np.diff(offsets)
    owners = np.empty(0, np.int32)
    if first_only and tracks_sequences(run):
        positions = (entries[: offsets[-1]] & LOW) >> 1
        owners = np.append(slots.sequence_of[positions], np.int32(0))
    store = Store(run, frequent_only, slots, widest, slots.text, entries, owners)
    return Suffixes(store, starts, sizes)


def tracks_sequences(run: Run) -> bool:
    """Without max_gap it costs time to know each entry's sequence, so only some runs do."""
    asks_for_holders = run.weights is not None or bool(run.measures or run.conditions)
    asks_for_holders |= any(run.declared("needs_holders", "check_constraints"))
    return run.timing.max_gap is not None or asks_for_holders


def _text(run: Run) -> tuple[Slots, int]:
    """The run's text, and the most positions that max_gap spans in it."""
    slots = Slots.of(run, np.flatnonzero(tabled(run)))
    if run.timing.max_gap is None:
        return slots, NO_GAP
    return slots, kernels.mark_reach(slots.text, slots.positions, Reach.of(run).gap_end)
