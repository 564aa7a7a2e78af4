"""The Apriori principle: no pattern is more frequent than its sub-patterns."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from seqframe import Candidates, Closure, Outcome, Run, hookimpl
from seqframe.arrays import Mask

if TYPE_CHECKING:
    from seqframe_plugins.pruning.memory import Memory


@attrs.frozen
class Apriori:
    """Drop a candidate if, without one of its items, it is infrequent."""

    thread_safe = True
    monotone = True

    @hookimpl
    def start_run(self, run: Run) -> None:
        if run.closure is Closure.PREFIX:
            run.note(self, "switched off, because a sub-pattern may be rarer than the pattern")
            return
        if run.closure is Closure.CONTIGUOUS:
            run.note(self, "weakened to contiguous subsequences, because of max_gap")
        if run.joins != "level":
            run.note(self, "knows only what was counted so far, because no level is held whole")

    @hookimpl
    def prune_candidates(self, run: Run, candidates: Candidates) -> Mask | None:
        if run.closure is Closure.PREFIX or candidates.size <= 2:
            return None
        return self._memory(run).passes(run, candidates)

    @hookimpl
    def observe_outcome(self, run: Run, outcome: Outcome) -> None:
        if run.closure is not Closure.PREFIX:
            self._memory(run).learn(run, outcome)

    def _memory(self, run: Run) -> Memory:
        from seqframe_plugins.pruning.memory import Memory

        inner, by_level = run.closure is Closure.ALL, run.joins == "level"
        return run.memo(id(self), lambda: Memory(ends=True, inner=inner, by_level=by_level))
