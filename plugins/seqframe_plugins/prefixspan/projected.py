"""The projected databases of a batch of patterns."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from seqframe import Batch, Holders, Run, Stopped
from seqframe.arrays import Array, Codes, Counts, offsets
from seqframe.reach import Reach
from seqframe_plugins.prefixspan import kernels
from seqframe_plugins.prefixspan.index import ENTRIES, GROUPS, SEQUENCES
from seqframe_plugins.shared.extensions import Found, find_in_parts, holders_of_ends
from seqframe_plugins.shared.weighing import WEIGHT, summed_weights
from seqframe_plugins.shared.words import LOW

_NONE = np.empty(0, np.int32)
_MAX_WORDS = 2**31 - 1
_FOUND_AT_ONCE = 1 << 16  # extensions in one kernel call


class Tally(NamedTuple):
    """What one pass over the suffixes gives."""

    found: Found
    read: Counts  # for each prefix, the size of its projected database


@attrs.frozen(eq=False)
class Projection:
    """Pattern `r` ends at `entries[starts[r]:starts[r + 1]]`, which point into `text`.

    With a window these are a superset of the true ends. `kernels.py` has the layout.
    """

    run: Run
    text: Array
    starts: Counts
    entries: Array
    frequent_only: bool  # whether items may be dropped where they are infrequent
    empty_pattern: bool = False  # whether this is the whole database, which no gap limits

    @staticmethod
    def of_database(run: Run, frequent_only: bool) -> Projection:
        """The projection of the empty pattern: every sequence, whole."""
        database = run.database
        # Each entry points just before its sequence's first item.
        heads = database.event_starts[database.sequence_starts].astype(np.uint64)
        ends = database.sequence_starts[1:].astype(np.uint64)
        entries = (ends << 32 | heads[:-1] << 1 | 1)[heads[:-1] < heads[1:]]
        text = _words(run, len(database.items) + 2)
        kernels.spell_out(database.items, database.event_starts, text)
        starts = np.array([0, len(entries)])
        return Projection(run, text, starts, entries, frequent_only, empty_pattern=True)

    def __getitem__(self, rows: slice) -> Projection:
        low, high, _ = rows.indices(len(self.starts) - 1)
        return attrs.evolve(self, starts=self.starts[low : high + 1])

    @cached_property
    def rules(self) -> kernels.Rules:
        rules = self.run.memo(kernels.Rules, lambda: _rules(self.run))
        if self.empty_pattern:
            first_only = rules.first_only and not self.run.tallies
            return kernels.Rules(
                after=_NONE, gap_end=_NONE, window_start=_NONE, window_end=_NONE,
                alphabet=rules.alphabet, together=False, first_only=first_only, hands_over=False,
            )  # fmt: skip
        return rules

    def _groups(self) -> kernels.Groups | None:
        if not self.run.tallies:
            return None
        sequence_of = _NONE if self.run.timing.max_span is None else self.run.database.sequence_of
        queue = self.run.tallies == "disjoint" and not self.empty_pattern
        return kernels.Groups(queue, sequence_of, *self._scratch(1))

    @cached_property
    def tally(self) -> Tally:
        """One pass over the suffixes finds every pattern's extensions."""
        run, kind = self.run, self.run.tallies
        least = max(1, run.threshold) if kind else run.min_sequences
        least = least if self.frequent_only else 1
        read = np.zeros(len(self.starts) - 1, np.int64)
        room = np.empty((5 if kind else 4, 2 * self.rules.alphabet + _FOUND_AT_ONCE), np.int32)

        def fill(done: int) -> tuple[int, int, int]:
            return kernels.tally(
                self.text, self.starts, self.entries, self.rules, least, done, room, read,
                self._groups(), *self._scratch(3),
            )  # fmt: skip

        (prefix, step, opened, ends, *holding), tallied = find_in_parts(run, len(read), room, fill)
        notes = {ENTRIES: opened if self.rules.first_only else ends}
        if not kind:
            return Tally(self._heavy(Found(prefix, step, opened, notes, tallied)), read)
        sequences, groups = (opened, ends) if self.empty_pattern else (holding[0], opened)
        notes |= {GROUPS: groups, SEQUENCES: sequences}
        found = Found(prefix, step, sequences, notes, tallied)
        # An item may end more minimal spans after a longer prefix, so suffixes must keep it.
        return Tally(found if kind == "minimal" else found.only(groups >= least), read)

    def _heavy(self, found: Found) -> Found:
        """Where counts are weights, only the extensions that weigh enough, so suffixes shrink."""
        weights = summed_weights(self.run)
        if weights is None or not self.frequent_only or self.run.timing.window:
            return found
        sums = found.notes[WEIGHT] = self.sum_weights(found.prefix, found.step, weights)
        return found.only(sums >= self.run.threshold)

    def look_up(self, batch: Batch) -> list[Array]:
        """The numbers of sequences and of entries of any one-step extensions."""
        low, high = (int(batch.prefix[0]), int(batch.prefix[-1]) + 1) if len(batch) else (0, 0)
        found = (self if high - low == len(self.starts) - 1 else self[low:high]).tally.found
        return found.look_up(batch.prefix - low, batch.step, found.sequences, found.notes[ENTRIES])

    def extended(self, batch: Batch, sizes: Array | None, grows: bool = True) -> Projection:
        """The projections of one-step extensions, whose numbers of entries may be known.

        Suffixes shrink only for a projection that `grows`.
        """
        run = self.run
        if sizes is None:
            sizes = self.look_up(batch)[1]
        starts = offsets(sizes)
        # An item that is infrequent after a prefix stays so, unless a gap or window is in play.
        lasting = self.empty_pattern or not run.timing.limits & {"max_gap", "window"}
        parent = self._shrunk(batch) if grows and self.frequent_only and lasting else self
        entries = _words(run, starts[-1] + 1)
        span_end = (
            Reach.of(run).span_end
            if self.empty_pattern and run.timing.max_span is not None
            else _NONE
        )
        kernels.project(
            parent.text, parent.starts, parent.entries, self.rules, batch.prefix, batch.step,
            starts, span_end, entries, self._groups(), *self._scratch(2),
        )  # fmt: skip
        if self.empty_pattern and run.tallies:
            entries |= 1  # Each of an item's events is an occurrence that counts.
        return Projection(run, parent.text, starts, entries, self.frequent_only)

    def _shrunk(self, batch: Batch) -> Projection:
        """A copy of the batch's prefixes' suffixes, with only their frequent items."""
        found, read = self.tally
        needed = np.zeros(len(read), np.bool_)
        needed[batch.prefix] = True
        entries = _words(self.run, self.starts[-1] - self.starts[0])
        text = _words(self.run, read[needed].sum() + len(entries) + len(needed) + 1)
        kernels.shrink(
            self.text, self.starts, self.entries, found.prefix, found.step, needed,
            text, entries, *self._scratch(1),
        )  # fmt: skip
        return attrs.evolve(self, text=text, starts=self.starts - self.starts[0], entries=entries)

    def _scratch(self, arrays: int) -> Array:
        return np.zeros((arrays, self.rules.alphabet + 1), np.uint64)

    def end_events(self) -> tuple[Counts, Codes]:
        """Each pattern's ends as event numbers."""
        positions = (self.entries[self.starts[0] : self.starts[-1]] & LOW) >> 1
        return self.starts - self.starts[0], (self.text[positions] >> 32).astype(np.int32)

    def sum_weights(self, prefix: Codes, step: Codes, weights: Counts) -> Counts:
        """The total weight of the sequences that hold each of some one-step extensions."""
        sums = np.zeros(len(step), np.int64)
        kernels.sum_weights(
            self.text, self.starts, self.entries, self.rules, prefix, step,
            self.run.database.sequence_of, weights, sums, *self._scratch(2),
        )  # fmt: skip
        return sums

    def holders(self) -> Holders:
        """The sequences of each pattern's entries."""
        starts, events = self.end_events()
        sequence_of = self.run.database.sequence_of
        if not self.run.tallies:
            opens = self.entries[self.starts[0] : self.starts[-1]] & 1
            return holders_of_ends(starts, opens, events, sequence_of)
        opens = np.diff(sequence_of[events], prepend=-1, append=-1) != 0
        opens[starts] = True
        return holders_of_ends(starts, opens[:-1], events, sequence_of)

    def crowded(self) -> tuple[Counts, Counts, Codes]:
        """How many of each pattern's sequences have one group, and its ends in the others."""
        alone, sizes = np.zeros((2, len(self.starts) - 1), np.int64)
        ends = np.empty(len(self.entries), np.int32)
        sequence_of = self.run.database.sequence_of
        kernels.crowded(self.text, self.starts, self.entries, sequence_of, alone, sizes, ends)
        return alone, sizes, ends[: sizes.sum()]


def _words(run: Run, count: int) -> Array:
    run.check(8 * count)
    if count > _MAX_WORDS:
        raise Stopped(f"A projection passed {_MAX_WORDS:,} entries. Raise min_support.")
    return np.empty(count, np.uint64)


def _rules(run: Run) -> kernels.Rules:
    reach, limits = Reach.of(run), run.timing.limits
    together = run.database.widest_event > 1 or "window" in limits
    kind = run.tallies
    if kind:
        first_suffices = kind == "minimal" and "max_gap" not in limits
    else:
        first_suffices = limits <= {"min_gap"} and run.counting.needs == "sequences"
    return kernels.Rules(
        after=reach.after if together or "min_gap" in limits else _NONE,
        gap_end=reach.gap_end if "max_gap" in limits else _NONE,
        window_start=reach.window_start if "window" in limits else _NONE,
        window_end=reach.window_end if "window" in limits else _NONE,
        alphabet=len(run.database.names),
        together=together,
        first_only=first_suffices and not together,
        hands_over=bool(kind) or "max_span" in limits,
    )
