"""Two pruners that remember infrequent patterns, and drop the candidates that contain one."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from seqframe import Candidates, Closure, Outcome, Run, hookimpl
from seqframe.arrays import Mask
from seqframe.constraint import elements_can_grow

if TYPE_CHECKING:
    from seqframe_plugins.pruning.memory import Memory


class _Remembering:
    """They differ only in which sub-patterns they hold against a candidate."""

    __slots__ = ()
    thread_safe = True
    monotone = True
    shortens = False  # whether a sub-pattern may have an element less

    @hookimpl
    def start_run(self, run: Run) -> None:
        if run.closure is Closure.PREFIX:
            run.note(self, "switched off, because a sub-pattern may be rarer than the pattern")

    @hookimpl
    def prune_candidates(self, run: Run, candidates: Candidates) -> Mask | None:
        memory = self._memory(run)
        if memory is None or candidates.size <= 2:
            return None
        return memory.passes(run, candidates)

    @hookimpl
    def observe_outcome(self, run: Run, outcome: Outcome) -> None:
        memory = self._memory(run)
        if memory is not None:
            memory.learn(run, outcome)

    def _memory(self, run: Run) -> Memory | None:
        """None if it could drop nothing."""
        # Only an element of several items can lose one and leave the length as it is.
        if run.closure is Closure.PREFIX or not (self.shortens or elements_can_grow(run)):
            return None
        from seqframe_plugins.pruning.memory import Memory

        inner = self.shortens and run.closure is Closure.ALL
        by_level = self.shortens and run.joins == "level"
        return run.memo(id(self), lambda: Memory(self.shortens, inner, by_level))


@attrs.frozen
class Apriori(_Remembering):
    """Drop a candidate if, without one of its items, it is infrequent."""

    shortens = True

    @hookimpl
    def start_run(self, run: Run) -> None:
        super().start_run(run)
        if run.closure is Closure.CONTIGUOUS:
            run.note(self, "weakened to contiguous subsequences, because of max_gap")
        if run.closure is not Closure.PREFIX and run.joins != "level":
            run.note(self, "knows only what was counted so far, because no level is held whole")


@attrs.frozen
class PrunedList(_Remembering):
    """Drop a candidate that contains an infrequent one of the same length, as CAMLS does."""
