"""PrefixSpan's index: for each pattern, the suffixes that follow it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import attrs
import numpy as np

from seqframe import (
    LIMITS,
    Batch,
    Candidates,
    Extensions,
    Holders,
    Kept,
    Occurrences,
    Run,
    Tallied,
    hookimpl,
)
from seqframe.arrays import Array, Counts, Mask, offsets

if TYPE_CHECKING:
    from seqframe_plugins.prefixspan.projected import Projection

# An extension's notes. The last two are there only if occurrences are tallied.
ENTRIES = "projection entries"  # how many entries its projection will have
GROUPS = "projection groups"  # the number of its occurrences, or a bound of that
SEQUENCES = "projection sequences"
_USUAL_SUFFIX = 32  # items; longer sequences make smaller units of work


@attrs.frozen
class ProjectionIndex:
    """Find and count a prefix's extensions in one pass over its projected database."""

    thread_safe = True
    honours = LIMITS
    provides = "spans"

    @hookimpl
    def find_extensions(self, run: Run, kept: Kept) -> Extensions:
        found = kept.derive(run, _frequent_suffixes).tally.found
        if run.tallies:
            found = found.only(found.notes[GROUPS] >= run.threshold)
        candidates = kept.extended(found.prefix, found.step, **found.notes)
        # With a window, a projection holds more than the true occurrences.
        sequences = None if run.timing.window else found.sequences
        return Extensions(candidates, sequences, found.tallied, partial(_work, run))

    @hookimpl
    def tally_occurrences(self, run: Run, candidates: Candidates) -> Tallied | None:
        """The scheme's counts, if this index found the candidates."""
        notes = candidates.notes
        if GROUPS not in notes:
            return None
        counts = notes[GROUPS].astype(np.int64)
        unsure = (counts > notes[SEQUENCES]) & _only_bounded(run, candidates)
        sizes, ends = np.zeros_like(counts), np.empty(0, np.int32)
        if unsure.any():
            prefixes = candidates.prefix_state(run, _frequent_suffixes)
            projected = prefixes.extended(candidates[unsure], notes[ENTRIES][unsure], grows=False)
            counts[unsure], sizes[unsure], ends = projected.crowded()
        return Tallied(counts, offsets(sizes), ends)

    @hookimpl
    def locate_occurrences(self, run: Run, candidates: Candidates) -> Occurrences:
        # Another generator's candidates may hold items that the frequent suffixes have lost.
        found_here = ENTRIES in candidates.notes
        suffixes = _frequent_suffixes if found_here else _whole_suffixes
        prefixes = candidates.prefix_state(run, suffixes)
        if not run.timing.window and run.counting.needs == "sequences":
            sequences, _ = prefixes.look_up(candidates)
            return Occurrences(sequences)
        from seqframe.matching import locate

        projected = prefixes.extended(candidates, candidates.notes.get(ENTRIES), grows=False)
        return locate(run, candidates, projected.end_events())

    @hookimpl
    def list_holders(self, run: Run, kept: Kept) -> Holders | None:
        if run.timing.window:
            return None
        return kept.derive(run, _frequent_suffixes).holders()

    @hookimpl
    def sum_weights(self, run: Run, candidates: Candidates, weights: Counts) -> Counts | None:
        if run.timing.window or run.tallies:
            return None
        from seqframe_plugins.shared.weighing import noted_sums

        if (known := noted_sums(run, candidates, weights)) is not None:
            return known
        prefixes = candidates.prefix_state(run, _frequent_suffixes)
        return prefixes.sum_weights(candidates.prefix, candidates.step, weights)


def _only_bounded(run: Run, candidates: Candidates) -> Mask | bool:
    """For which candidates a sequence may have more groups than occurrences that count.

    The queue lets no group expire, and lets two steps use the same item of an event.
    """
    if run.tallies == "minimal" or candidates.size == 1:
        return False
    if run.timing.limits & {"max_gap", "max_span"}:
        return True
    return (np.diff(np.sort(candidates.items)) == 0).any(axis=1)


def _suffixes(
    run: Run, parent: Projection | None, batch: Batch, notes: Mapping[str, Array], *, whole: bool
) -> Projection:
    from seqframe_plugins.prefixspan.projected import Projection

    if parent is None:
        return Projection.of_database(run, frequent_only=not whole)
    return parent.extended(batch, notes.get(ENTRIES))


# For `Kept.derive`: projections that lose their infrequent items as they go, and projections in
# which any candidate can be counted.
_frequent_suffixes = partial(_suffixes, whole=False)
_whole_suffixes = partial(_suffixes, whole=True)


def _work(run: Run, prefixes: Kept) -> Array:
    """Project the prefixes in one pass, and weigh each by its suffixes."""
    weight = 1
    if not run.timing.limits & {"max_gap", "max_span"} and run.counting.needs == "sequences":
        weight = max(1, len(run.database.items) // (_USUAL_SUFFIX * len(run.database)))
    return prefixes.derive(run, _frequent_suffixes).starts * weight
