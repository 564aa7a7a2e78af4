"""CDIST: one count for each occurrence that shares nothing with an earlier one."""

from __future__ import annotations

import attrs

from seqframe import Candidates, Closure, Counting, Occurrences, Run, Support, hookimpl
from seqframe_plugins.counting.shared import longest_sequence


@attrs.frozen
class Cdist:
    """Count occurrences greedily, earliest first, using each item of an event once."""

    thread_safe = True

    @hookimpl
    def declare_counting(self, run: Run) -> Counting:
        # Disjoint occurrences of a pattern hold as many of a sub-pattern. Greedy counting may
        # find fewer, but the bound covers every disjoint set.
        return Counting(
            baseline=len(run.database.times),
            unit="events",
            closure=Closure.ALL,
            per_sequence=longest_sequence(run),
        )

    @hookimpl
    def count_support(self, run: Run, candidates: Candidates, occurrences: Occurrences) -> Support:
        from seqframe.matching import Matcher

        assert occurrences.spans is not None
        return Matcher.of(run).disjoint(candidates, occurrences.spans)
