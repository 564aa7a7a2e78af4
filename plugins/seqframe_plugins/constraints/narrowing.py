"""Constraints that only some stretches of the data can meet, and so only some items."""

from __future__ import annotations

from seqframe import CODE, Candidates, Constraint, Run, hookimpl
from seqframe.arrays import Array, Counts, Mask


class Narrowing(Constraint):
    """Drops the candidates whose last item is too rare in the stretches that can meet it."""

    __slots__ = ()

    def usable_events(self, run: Run) -> Array:
        """For each sequence, how many of its first events an accepted pattern may occur in."""
        raise NotImplementedError

    @hookimpl
    def start_run(self, run: Run) -> None:
        super().start_run(run)
        if not run.database.is_stand_in:
            run.note(self, "an item that is too rare where it can hold is dropped uncounted")

    @hookimpl
    def prune_candidates(self, run: Run, candidates: Candidates) -> Mask | None:
        holding = run.memo((id(self), Narrowing), lambda: self._sequences_holding(run))
        if holding is None:
            return None
        return holding.take(candidates.step & CODE) >= run.min_sequences

    def _sequences_holding(self, run: Run) -> Counts | None:
        """For each item, how many sequences hold it in their usable events. None if all do."""
        database = run.database
        if database.is_stand_in:
            return None
        stops = database.sequence_starts[:-1] + self.usable_events(run)
        if (stops == database.sequence_starts[1:]).all():
            return None
        return database.sequences_holding_before(stops)
