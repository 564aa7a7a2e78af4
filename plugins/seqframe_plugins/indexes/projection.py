"""PrefixSpan's index: for each pattern, the suffixes that follow it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import attrs

from seqframe import LIMITS, Batch, Candidates, Kept, Occurrences, Run, hookimpl
from seqframe.arrays import Array

if TYPE_CHECKING:
    from seqframe_plugins.indexes.projected import Projection


def frequent_suffixes(
    run: Run, parent: Projection | None, batch: Batch, notes: Mapping[str, Array]
) -> Projection:
    """For `Kept.derive`: projections that lose their infrequent items as they go."""
    from seqframe_plugins.indexes.projected import Projection

    return parent.extended(batch, notes) if parent else Projection.of_database(run, True)


def whole_suffixes(
    run: Run, parent: Projection | None, batch: Batch, notes: Mapping[str, Array]
) -> Projection:
    """For `Kept.derive`: projections in which any candidate can be counted."""
    from seqframe_plugins.indexes.projected import Projection

    return parent.extended(batch, notes) if parent else Projection.of_database(run, False)


def extensions(run: Run, kept: Kept) -> Candidates:
    """Every one-step extension that enough sequences may hold, under any scheme and timing."""
    projection = kept.derive(run, frequent_suffixes)
    tally = projection.tally
    notes = {"projected": tally.sequences if projection.rules.first_only else tally.ends}
    if not run.timing.window:
        notes["sequences"] = tally.sequences
    return kept.extended(tally.prefix, tally.step, **notes)


@attrs.frozen
class ProjectionIndex:
    """Count in each prefix's projected database, unless the generator has just done so."""

    thread_safe = True
    honours = LIMITS
    provides = "spans"

    @hookimpl
    def locate_occurrences(self, run: Run, candidates: Candidates) -> Occurrences:
        notes = candidates.notes
        exact = not run.timing.window and run.counting.needs == "sequences"
        if exact and "sequences" in notes:
            return Occurrences(notes["sequences"])
        suffixes = frequent_suffixes if "projected" in notes else whole_suffixes
        prefixes = candidates.prefix_state(run, suffixes)
        if exact:
            return Occurrences(prefixes.look_up(candidates)[0])
        from seqframe.matching import locate

        return locate(run, candidates, prefixes.extended(candidates, notes).end_events())
