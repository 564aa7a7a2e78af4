"""CAMLS's pruned list."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from seqframe import Candidates, Closure, Outcome, Run, hookimpl
from seqframe.arrays import Mask

if TYPE_CHECKING:
    from seqframe_plugins.pruning.memory import Memory


@attrs.frozen
class PrunedList:
    """Drop a candidate that contains an infrequent one of the same length."""

    thread_safe = True
    monotone = True

    @hookimpl
    def start_run(self, run: Run) -> None:
        if run.closure is Closure.PREFIX:
            run.note(self, "switched off, because a sub-pattern may be rarer than the pattern")

    @hookimpl
    def prune_candidates(self, run: Run, candidates: Candidates) -> Mask | None:
        if not _applies(run) or candidates.size <= 2:
            return None
        return self._memory(run).passes(run, candidates)

    @hookimpl
    def observe_outcome(self, run: Run, outcome: Outcome) -> None:
        if _applies(run):
            self._memory(run).learn(run, outcome)

    def _memory(self, run: Run) -> Memory:
        from seqframe_plugins.pruning.memory import Memory

        return run.memo(id(self), Memory)


def _applies(run: Run) -> bool:
    """Only an element of several items can lose one and leave the length as it is."""
    several = run.database.widest_event > 1 or bool(run.timing.window)
    return several and run.closure is not Closure.PREFIX
