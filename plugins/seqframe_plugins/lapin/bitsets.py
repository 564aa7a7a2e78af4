"""Projected databases as bitsets: for each position, the items that can follow it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

import attrs
import numpy as np

from seqframe import CODE, JOIN, Batch, Holders, Kept, Run
from seqframe.arrays import Array, Codes, Counts, Mask, offsets, pieces
from seqframe.reach import Reach
from seqframe_plugins.lapin import kernels, stretches
from seqframe_plugins.lapin.algorithm import has_stretches
from seqframe_plugins.shared.extensions import Found, find_in_parts, holders_of_ends
from seqframe_plugins.shared.slots import PADDING, Slots
from seqframe_plugins.shared.table_index import tabled
from seqframe_plugins.shared.weighing import WEIGHT, summed_weights

_EVENTS_AT_ONCE = 1 << 17
_FOUND_AT_ONCE = 1 << 18  # extensions in one kernel call
_SUM_BITS = 31  # One more bit takes what rounding up adds.
# The notes that an extension carries to `ends_of`.
_SEQUENCES, _WORDS = "bitset sequences", "bitset words"
_NO_BITSETS = np.empty((0, 0), np.uint64)


@attrs.frozen(eq=False)
class Tables:
    """One run's text and bitsets. `kernels.py` has the layout."""

    slots: Slots
    words: int
    ranges: Array
    follows: Array
    first_only: bool  # whether an element of one item needs only its first end in each sequence
    inherits: bool  # whether an item that is infrequent after a prefix stays so
    # In stretches, each slot's bitset of the items that may join it, and that do so frequently.
    partners: Array = _NO_BITSETS
    frequent_partners: Array = _NO_BITSETS

    @staticmethod
    def of(run: Run) -> Tables:
        return run.memo(Tables, lambda: _build(run))

    @property
    def all_words(self) -> int:
        """A bit for each word of a bitset."""
        return (1 << self.words) - 1


def _build(run: Run) -> Tables:
    database, reach = run.database, Reach.of(run)
    holders, inherits = database.sequences_holding, run.timing.max_gap is None
    items = np.flatnonzero(tabled(run))
    words, kinds = max(1, -(-len(items) // 64)), 1 + (database.widest_event > 1)
    if inherits:  # the commonest items share a word, and long patterns then need no other
        tiers = np.argsort(np.argsort(-holders[items], kind="stable")) // 64
        items = items[np.argsort(tiers, kind="stable")]
    slots = Slots.of(run, items)
    if has_stretches(run):
        return _in_stretches(run, slots, words)
    text, positions = slots.text, slots.positions
    size = int(positions[-1])
    run.check(8 * size * kinds * (words + 1))
    ranges, follows = np.empty((kinds, size), np.uint64), np.empty((kinds * words, size), np.uint64)
    after, gap_end, starts = reach.after, reach.gap_end, database.sequence_starts

    def fill(sequences: tuple[int, int]) -> None:
        low, high = (int(starts[sequence]) for sequence in sequences)
        for kind in range(kinds):
            held, present = np.zeros(64 * words, np.int32), np.zeros(words, np.uint64)
            kernels.look_ahead(
                text, positions, after, gap_end, low, high, kind, ranges, follows, held, present
            )

    run.map(fill, pieces(starts, _EVENTS_AT_ONCE))
    first_only = not run.timing.limits
    return Tables(slots, words, ranges, follows, first_only, inherits)


def _in_stretches(run: Run, slots: Slots, words: int) -> Tables:
    """The tables for itemsets without max_gap. `stretches.py` has the layout."""
    reach, starts = Reach.of(run), run.database.sequence_starts
    begins = slots.positions[:-1]
    # An event that has no item left would only repeat a part of the next stretch.
    sizes = (slots.positions[reach.window_end] - begins) * (slots.positions[1:] > begins)
    positions = offsets(sizes).astype(np.uint32)
    size, alphabet = int(positions[-1]), len(slots.item_of)
    blocks = list(pieces(starts, _EVENTS_AT_ONCE))
    shares = max(1, min(run.threads, len(blocks)))
    run.check(size * (18 + 24 * words) + 4 * (shares + 1) * alphabet * 64 * words)
    text = np.zeros(size + PADDING, np.uint16)
    ranges, follows = np.empty((2, size), np.uint64), np.empty((3 * words, size), np.uint64)
    item_of_bit = np.pad(slots.item_of, (0, 64 * words - alphabet))
    larger = _bitsets(item_of_bit > slots.item_of[:, None])
    source = stretches.Source(slots.text, slots.positions, reach.after, larger)
    pairs = np.zeros((shares, alphabet, 64 * words), np.int32)

    def fill(share: int) -> None:
        for first, stop in blocks[share::shares]:
            run.check()
            own = starts[first : stop + 1]
            ahead = np.zeros((np.diff(own).max() + 1, words), np.uint64)
            window, again = np.empty(words, np.uint64), np.full(alphabet, size, np.uint64)
            stretches.look_around(
                source, own, positions, text, ranges, follows, pairs[share],
                ahead, np.empty_like(larger), window, again,
            )  # fmt: skip

    run.map(fill, range(shares))
    frequent_partners = _bitsets(pairs.sum(axis=0, dtype=np.int32) >= run.min_sequences)
    totals = np.bincount(text[:size], minlength=alphabet) if run.timing.window else slots.totals
    written = Slots(slots.slot_of, slots.item_of, totals, text, positions, positions[starts])
    return Tables(
        written, words, ranges, follows, first_only=True, inherits=True,
        partners=larger, frequent_partners=frequent_partners,
    )  # fmt: skip


def _bitsets(rows: Mask) -> Array:
    return np.packbits(rows, axis=1, bitorder="little").view(np.uint64)


@attrs.frozen(eq=False)
class Ends:
    """Pattern `r` ends at `entries[starts[r]:starts[r + 1]]`."""

    starts: Counts
    entries: Array
    active: Array  # for each pattern, the words that may hold a frequent extension
    last: Codes  # each pattern's last step

    def __getitem__(self, rows: slice) -> Ends:
        low, high, _ = rows.indices(len(self.active))
        return Ends(self.starts[low : high + 1], self.entries, self.active[rows], self.last[rows])

    def holders(self, run: Run) -> Holders:
        """The sequences of each pattern's ends."""
        entries = self.entries[self.starts[0] : self.starts[-1]]
        starts, sequence_of = self.starts - self.starts[0], Tables.of(run).slots.sequence_of
        return holders_of_ends(starts, entries & 1, entries >> 1, sequence_of)

    def sum_weights(self, run: Run, extensions: Batch, weights: Counts) -> Counts:
        """The total weight of the sequences that hold each extension of these patterns."""
        tables = Tables.of(run)
        widest = int(np.diff(self.starts).max(initial=0)) + 1
        gathered = np.empty((len(tables.follows) + 2, widest), np.uint64)
        holder = np.full(len(gathered), -1, np.int32)
        sums = np.zeros(len(extensions), np.int64)
        kernels.sum_weights(
            tables.follows, tables.slots.slot_of, tables.slots.sequence_of, weights, self.starts,
            self.entries, self.last, tables.words, extensions.prefix, extensions.step, sums,
            gathered, holder,
        )  # fmt: skip
        return sums


def weighing_of(run: Run, kept: Kept) -> kernels.Weighing | None:
    """What `tally` needs to leave out the extensions that are too light, if counts are weights."""
    weights = summed_weights(run)
    if weights is None:
        return None
    units, shift, total = run.memo(_in_units, lambda: _in_units(weights))
    # `Kept.of` knows no counts, and conditions leave out some of the sequences that have ends.
    held = np.where((kept.counts > 0) & (not run.conditions), kept.counts, total)
    sequence_of, sums = Tables.of(run).slots.sequence_of, np.empty(64, np.uint32)
    return kernels.Weighing(units, sequence_of, shift, run.threshold, held, sums)


def _in_units(weights: Counts) -> tuple[Array, int, int]:
    """The weights as `Weighing` holds them, its shift, and their exact total."""
    total = int(weights.sum())
    shift = max(0, total.bit_length() - _SUM_BITS)
    return (-(-weights >> shift)).astype(np.uint32), shift, total


def tally(run: Run, ends: Ends, least: int, weighing: kernels.Weighing | None = None) -> Found:
    """The extensions of each pattern that at least `least` sequences hold."""
    tables = Tables.of(run)
    slots = tables.slots
    partners = tables.frequent_partners if least >= run.min_sequences else tables.partners
    inherited = np.empty_like(ends.active)
    room = np.empty((4 if weighing else 3, 64 * len(tables.follows) + _FOUND_AT_ONCE), np.int32)
    small, totals = np.empty(64, np.uint8), np.empty(64, np.uint32)
    fill = partial(
        kernels.tally, tables.follows, slots.item_of, slots.slot_of, partners, ends.starts,
        ends.entries, ends.active, ends.last, least, room, inherited, small, totals, weighing,
    )  # fmt: skip
    (prefix, step, sequences, *weights), tallied = find_in_parts(run, len(inherited), room, fill)
    notes = {_SEQUENCES: sequences}
    if weighing and not weighing.shift:
        notes[WEIGHT] = weights[0].astype(np.int64)
    if tables.inherits and tables.words > 1:
        notes[_WORDS] = inherited.take(prefix)
    return Found(prefix, step, sequences, notes, tallied)


def ends_of(run: Run, parents: Ends | None, batch: Batch, notes: Mapping[str, Array]) -> Ends:
    """For `Kept.derive`: the ends of patterns. One with a step that is not tabled has none."""
    tables = Tables.of(run)
    active = notes.get(_WORDS)
    if active is None:
        active = np.full(len(batch), tables.all_words, np.uint64)
    if parents is None:
        return Ends(np.zeros(2, np.int64), np.empty(0, np.uint32), active, batch.step)
    if _SEQUENCES not in notes and not (known := _is_tabled(run, batch.step)).all():
        ends = ends_of(run, parents, batch[known], {})
        return Ends(ends.starts[offsets(known)], ends.entries, active, batch.step)
    if batch.size == 1:
        return Ends(*tables.slots.entries(run, batch.step, tables.first_only), active, batch.step)

    slots = tables.slots
    widest = int(np.diff(parents.starts).max(initial=0)) + PADDING
    gathered = np.empty((len(tables.follows) + len(tables.ranges) + 1, widest), np.uint64)
    holder = np.full(len(gathered), -1, np.int32)
    starts, entries, done = np.zeros(len(batch) + 1, np.int64), np.empty(0, np.uint32), 0
    last = parents.last if has_stretches(run) else None
    # This guess only sizes the first try.
    ends_per_sequence = 1 if tables.first_only and last is None else 2
    expected = int(np.sum(notes.get(_SEQUENCES, 0))) * ends_per_sequence
    while done < len(batch):
        size = max(expected, 2 * len(entries)) + int(slots.totals.max())
        run.check(4 * size)
        written, entries = entries[: starts[done]], np.empty(size, np.uint32)
        entries[: len(written)] = written
        done = kernels.project(
            slots.text, tables.ranges, tables.follows, tables.words, slots.slot_of, slots.totals,
            tables.first_only, parents.starts, parents.entries, last, batch.prefix, batch.step,
            done, starts, entries, gathered, holder,
        )  # fmt: skip
    return Ends(starts, entries, active, batch.step)


def _is_tabled(run: Run, steps: Codes) -> Mask:
    """Where no element can hold two items, there is no table for the steps that join one."""
    kinds = len(Tables.of(run).ranges)
    return tabled(run)[steps & CODE] & (steps // JOIN < kinds)
