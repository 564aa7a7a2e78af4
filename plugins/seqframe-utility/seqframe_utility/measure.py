"""The measure, and the index that it brings along."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from seqframe import (
    LIMITS,
    Batch,
    Candidates,
    Closure,
    Extensions,
    Kept,
    Measured,
    OptionError,
    Run,
    Verdict,
    hookimpl,
)
from seqframe.arrays import Array, offsets
from seqframe_utility.amounts import MEASURE, Amounts

if TYPE_CHECKING:
    from seqframe_utility.projection import Projection

_TALLY = "utility tally"  # a note: what the index found out about each extension
_ENTRIES_PER_WORK = 4  # entries of a suffix that cost as much as the engine's unit of work


@attrs.frozen
class Utility:
    """The sum, over sequences, of the greatest total of `column` in one occurrence."""

    column: str = MEASURE
    measure = MEASURE
    additive = True
    thread_safe = True

    @property
    def columns(self) -> dict[str, str]:
        return {self.column: "row numbers"}

    @property
    def recipe(self) -> list[Any]:
        return ["prefix-growth", UtilityIndex(self.column)]

    @hookimpl
    def start_run(self, run: Run) -> None:
        if run.conditions:
            raise OptionError(
                "utility cannot obey conditions on occurrences, such as same and having. "
                "Leave those out, or filter the rows first."
            )

    @hookimpl(tryfirst=True)
    def begin_search(self, run: Run) -> None:
        Amounts.of(run, self.column)

    @hookimpl
    def measure_patterns(self, run: Run, candidates: Candidates) -> Measured:
        tally = candidates.notes.get(_TALLY)
        if tally is None:
            prefixes = candidates.prefix_state(run, _Projector(self.column, prunes=False))
            tally = prefixes.look_up(candidates)
        scale = float(Amounts.of(run, self.column).scale)
        return Measured(tally["utility"] / scale, tally["bound"] / scale)

    @hookimpl
    def check_constraints(self, run: Run, candidates: Candidates) -> Verdict | None:
        """Drop a join partner whose sequences are together worth too little (SWU)."""
        amounts = Amounts.of(run, self.column)
        least = amounts.least(run)
        partners_may_skip_gaps = run.timing.max_gap is not None and run.closure is Closure.ALL
        if not least or run.joins is None or partners_may_skip_gaps:
            return None
        database = run.database
        worth = np.diff(amounts.sums[database.event_starts[database.sequence_starts]])
        return Verdict(keep=run.sum_weights(candidates, worth) >= least)


@attrs.frozen
class UtilityIndex:
    """Find only the extensions that reach the least utility, or may grow into one that does."""

    column: str
    thread_safe = True
    honours = LIMITS

    @hookimpl
    def find_extensions(self, run: Run, kept: Kept) -> Extensions | None:
        if run.joins is not None:
            return None  # What it leaves out may be needed as a join partner.
        projection = kept.derive(run, _Projector(self.column, prunes=True))
        prefix, tally = projection.extensions()
        candidates = kept.extended(prefix, tally["step"], **{_TALLY: tally})
        return Extensions(candidates, tally["sequences"], projection.tallied, _work)


def _work(prefixes: Kept) -> Array:
    return offsets(prefixes.notes[_TALLY]["entries"]) // _ENTRIES_PER_WORK


@attrs.frozen
class _Projector:
    """For `Kept.derive`. If it `prunes`, it loses what cannot lead to a reported pattern."""

    column: str
    prunes: bool

    def __call__(
        self, run: Run, parent: Projection | None, batch: Batch, notes: Mapping[str, Array]
    ) -> Projection:
        from seqframe_utility.projection import EVERYTHING, Projection, Wanted

        amounts = Amounts.of(run, self.column)
        wanted = Wanted(amounts.least(run), run.min_sequences) if self.prunes else EVERYTHING
        if parent is None:
            return Projection.of_database(run, amounts, wanted)
        return parent.extended(run, batch, wanted)
