"""A database's frequent items as one narrow array, which stays in the processor's caches."""

from __future__ import annotations

from functools import cached_property

import attrs
import numpy as np

from seqframe import Run
from seqframe.arrays import Array, Codes, Counts, offsets, owners
from seqframe.jit import bare_kernel
from seqframe_plugins.shared.words import HALF, ONE, ZERO, u64

SLOT = u64(4095)  # the bits of a position that hold its slot; an index may use the others
PADDING = 64  # what a kernel may read past the end of an array


@attrs.frozen(eq=False)
class Slots:
    """`text` holds the chosen items in database order, each as its *slot*, a number below 4,096.

    An *entry* is one end of a pattern, `position << 1 | opens`, where `opens` marks its first end
    in a sequence.
    """

    slot_of: Codes  # by item; -1 if it was not chosen
    item_of: Codes  # by slot
    totals: Counts  # by slot: how often it occurs
    text: Array
    positions: Array  # each event's first position, and the end
    heads: Array  # each sequence's first position, and the end

    @staticmethod
    def of(run: Run, items: Array) -> Slots:
        """With these items in slots 0, 1, 2 and so on."""
        database = run.database
        run.check(2 * len(database.items) + 4 * len(database.times))
        slot_of = np.full(len(database.names), -1, np.int32)
        slot_of[items] = np.arange(len(items))
        text = np.zeros(len(database.items) + PADDING, np.uint16)
        positions = np.empty(len(database.times) + 1, np.uint32)
        totals = np.zeros(len(items) + 1, np.int64)
        _spell_out(database.items, database.event_starts, slot_of, text, positions, totals)
        heads = positions[database.sequence_starts]
        return Slots(slot_of, items.astype(np.int32), totals[1:], text, positions, heads)

    @cached_property
    def sequence_of(self) -> Codes:
        """Each position's sequence."""
        return owners(self.heads)

    def entries(
        self, run: Run, items: Codes, first_only: bool, dtype: type = np.uint32
    ) -> tuple[Counts, Array]:
        """These items' entries, or only the first in each sequence, with their offsets.

        Entries of 64 bits also hold, in their high half, where the sequence stops.
        """
        slots = self.slot_of[items]
        starts = offsets(
            run.database.sequences_holding[items] if first_only else self.totals[slots]
        )
        cursor, last = np.full(len(self.totals), -1), np.zeros(len(self.totals), np.int64)
        cursor[slots] = starts[:-1]
        run.check(8 * starts[-1])
        entries = np.empty(starts[-1] + PADDING, dtype)
        if len(items):
            _list_entries(self.text, self.heads, first_only, cursor, last, entries)
        return starts, entries


@bare_kernel
def _spell_out(
    items: Codes, event_starts: Codes, slot_of: Codes, text: Array, positions: Array, totals: Counts
) -> None:
    size = at = ZERO
    for event in range(u64(len(event_starts) - 1)):
        positions[event] = size
        while at < u64(event_starts[event + ONE]):
            slot = slot_of[u64(items[at])]
            text[size] = slot
            size, at = size + u64(slot >= 0), at + ONE
            totals[u64(slot + 1)] += 1
    positions[-1] = size


@bare_kernel
def _list_entries(
    text: Array, heads: Array, first_only: bool, cursor: Counts, last: Counts, entries: Array
) -> None:
    """Write each slot's entries from `cursor[slot]` on, unless that is negative."""
    for sequence in range(1, len(heads)):
        stop = u64(heads[sequence]) << HALF
        for at in range(u64(heads[sequence - 1]), u64(heads[sequence])):
            slot = text[at] & SLOT
            opens = u64(last[slot] != sequence)
            take = (cursor[slot] >= 0) & ((opens != 0) | (not first_only))
            entries[u64(cursor[slot] if take else len(entries) - 1)] = stop | at << ONE | opens
            cursor[slot] += take
            last[slot] = sequence
