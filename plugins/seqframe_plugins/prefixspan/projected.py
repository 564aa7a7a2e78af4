"""The projected databases of a batch of patterns."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from seqframe import Batch, Holders, Run, Stopped
from seqframe.arrays import Array, Codes, Counts, Mask, offsets
from seqframe.reach import Reach
from seqframe_plugins.prefixspan import kernels
from seqframe_plugins.shared.extensions import holders_of_ends, places_of
from seqframe_plugins.shared.weighing import summed_weights
from seqframe_plugins.shared.words import LOW

_NONE = np.empty(0, np.int32)
_MAX_WORDS = 2**31 - 1


class Tally(NamedTuple):
    """Extensions in ascending order, each with its number of sequences and of ends."""

    prefix: Codes
    step: Codes
    sequences: Codes
    ends: Codes
    read: Counts  # for each prefix, the size of its projected database
    tallied: int  # the extensions that were met, frequent or not
    weights: Counts | None = None  # of each one's sequences, if counts are weights
    groups: Codes | None = None  # if occurrences are tallied: their number, or a bound of it

    def only(self, chosen: Mask) -> Tally:
        """Some of the extensions."""
        rows = np.flatnonzero(chosen)
        columns = ("prefix", "step", "sequences", "ends", "weights", "groups")
        present = [name for name in columns if getattr(self, name) is not None]
        return self._replace(**{name: getattr(self, name)[rows] for name in present})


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
    kind: str | None  # the occurrences that are tallied, if any are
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
        starts, kind = np.array([0, len(entries)]), run.tallies
        return Projection(run, text, starts, entries, frequent_only, kind, empty_pattern=True)

    def __getitem__(self, rows: slice) -> Projection:
        low, high, _ = rows.indices(len(self.starts) - 1)
        return attrs.evolve(self, starts=self.starts[low : high + 1])

    @cached_property
    def rules(self) -> kernels.Rules:
        rules = self.run.memo(kernels.Rules, lambda: _rules(self.run))
        if self.empty_pattern:
            first_only = rules.first_only and not self.kind
            return kernels.Rules(
                after=_NONE, gap_end=_NONE, window_start=_NONE, window_end=_NONE,
                alphabet=rules.alphabet, together=False, first_only=first_only, hands_over=False,
            )  # fmt: skip
        return rules

    def _groups(self) -> kernels.Groups | None:
        if not self.kind:
            return None
        sequence_of = _NONE if self.run.timing.max_span is None else self.run.database.sequence_of
        queue = self.kind == "disjoint" and not self.empty_pattern
        return kernels.Groups(queue, sequence_of, *self._scratch(1))

    @cached_property
    def tally(self) -> Tally:
        """One pass over the suffixes finds every pattern's extensions."""
        least = max(1, self.run.threshold) if self.kind else self.run.min_sequences
        least = least if self.frequent_only else 1
        read = np.zeros(len(self.starts) - 1, np.int64)
        found = np.empty((5 if self.kind else 4, 2 * self.rules.alphabet + (1 << 16)), np.int32)
        parts, done, tallied = [found[:, :0]], 0, 0
        while done < len(read):
            prefixes, size, met = kernels.tally(
                self.text, self.starts[done:], self.entries, self.rules, least, found, read[done:],
                self._groups(), *self._scratch(3),
            )  # fmt: skip
            parts.append(found[:, :size].copy())
            parts[-1][0] += done
            done += prefixes
            tallied += met
            self.run.check(sum(part.nbytes for part in parts))
        prefix, step, opened, ends, *holding = np.concatenate(parts, axis=1)
        if not self.kind:
            return self._heavy(Tally(prefix, step, opened, ends, read, tallied))
        sequences, groups = (opened, ends) if self.empty_pattern else (holding[0], opened)
        tally = Tally(prefix, step, sequences, ends, read, tallied, groups=groups)
        # An item may end more minimal spans after a longer prefix, so suffixes must keep it.
        return tally if self.kind == "minimal" else tally.only(groups >= least)

    def sizes(self, tally: Tally) -> Codes:
        """How many entries each extension's projection has."""
        if not self.rules.first_only:
            return tally.ends
        return tally.sequences if tally.groups is None else tally.groups

    def _heavy(self, tally: Tally) -> Tally:
        """Where counts are weights, only the extensions that weigh enough, so suffixes shrink."""
        weights = summed_weights(self.run)
        if weights is None or not self.frequent_only or self.run.timing.window:
            return tally
        sums = self.sum_weights(tally.prefix, tally.step, weights)
        return tally._replace(weights=sums).only(sums >= self.run.threshold)

    def look_up(self, batch: Batch) -> tuple[Array, Array]:
        """The numbers of sequences and of entries of any one-step extensions."""
        low, high = (int(batch.prefix[0]), int(batch.prefix[-1]) + 1) if len(batch) else (0, 0)
        tally = (self if high - low == len(self.starts) - 1 else self[low:high]).tally
        rows = places_of(batch.prefix - low, batch.step, tally.prefix, tally.step)
        return np.append(tally.sequences, 0)[rows], np.append(self.sizes(tally), 0)[rows]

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
        if self.empty_pattern and self.kind:
            entries |= 1  # Each of an item's events is an occurrence that counts.
        return Projection(run, parent.text, starts, entries, self.frequent_only, self.kind)

    def _shrunk(self, batch: Batch) -> Projection:
        """A copy of the batch's prefixes' suffixes, with only their frequent items."""
        tally = self.tally
        needed = np.zeros(len(tally.read), np.bool_)
        needed[batch.prefix] = True
        entries = _words(self.run, self.starts[-1] - self.starts[0])
        text = _words(self.run, tally.read[needed].sum() + len(entries) + len(needed) + 1)
        kernels.shrink(
            self.text, self.starts, self.entries, tally.prefix, tally.step, needed,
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
        if not self.kind:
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
