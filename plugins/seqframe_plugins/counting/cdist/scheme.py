"""CDIST: one count for each occurrence that shares nothing with an earlier one."""

from __future__ import annotations

import attrs
import numpy as np

from seqframe import Candidates, Closure, Counting, Holders, Occurrences, Run, Support, hookimpl
from seqframe.arrays import Codes, Counts, pieces
from seqframe_plugins.counting.count_limits import longest_sequence
from seqframe_plugins.counting.spans import spans_of

_TASK_WEIGHT = 1 << 20  # about how many cursor moves make one kernel call


@attrs.frozen
class Cdist:
    """Count occurrences greedily, earliest first, using each item of an event once."""

    thread_safe = True
    tallies = "disjoint"

    @hookimpl
    def declare_counting(self, run: Run) -> Counting:
        # Disjoint occurrences of a pattern hold as many of a sub-pattern. Greedy counting may
        # find fewer, but the bound covers every disjoint set.
        return Counting(
            baseline=len(run.database.times),
            unit="events",
            closure=Closure.ALL,
            needs="sequences" if run.conditions else "spans",
            per_sequence=longest_sequence(run),
            obeys_conditions=True,
        )

    @hookimpl
    def count_support(self, run: Run, candidates: Candidates, occurrences: Occurrences) -> Support:
        if run.conditions:
            return _under_conditions(run, candidates)
        if found := run.tally(candidates):
            rest = _matched(run, candidates, found.starts, found.ends, np.empty(0, np.int32))
            return Support(found.counts + rest.counts, found.counts + rest.bounds)
        spans = spans_of(run, candidates, occurrences.spans)
        return _matched(run, candidates, spans.starts, spans.first, spans.last)

    def counted_occurrences(
        self, run: Run, starts: Counts, steps: Codes, per_sequence: int, holders: Holders
    ) -> tuple[Counts, Codes]:
        """For `seqframe.match`: the first of the disjoint occurrences in each sequence."""
        from seqframe.matching import Matcher

        return Matcher.of(run).first_occurrences(
            starts, steps, per_sequence, holders, disjoint=True
        )


def _matched(
    run: Run, candidates: Candidates, starts: Counts, guide: Codes, last: Codes
) -> Support:
    """Count along each candidate's spans, or along its ends if `last` is empty."""
    counts, bounds = np.zeros((2, len(candidates)), np.int64)
    if not len(guide):
        return Support(counts, bounds)
    from seqframe.matching import Tables
    from seqframe_plugins.counting.cdist.kernels import Scratch, count_disjoint

    tables, steps = Tables.of(run), candidates.steps
    windowed = run.timing.window > 0

    def task(piece: tuple[int, int]) -> None:
        low, high = piece
        rows = slice(low, high)
        scratch = tuple(Scratch.of(run, candidates.size))  # Numba types a plain tuple faster.
        own = starts[low : high + 1], guide, last
        count_disjoint(tables, scratch, steps[rows], own, windowed, counts[rows], bounds[rows])

    run.map(task, pieces(starts * candidates.size, _TASK_WEIGHT))
    return Support(counts, bounds)


def _under_conditions(run: Run, candidates: Candidates) -> Support:
    """Each occurrence that is taken blocks at most one other for each of its steps."""
    from seqframe.matching import ConditionalMatcher, flat

    counts = ConditionalMatcher.of(run).occurrence_counts(*flat(candidates), disjoint=True)
    without = run.relaxed("none").count(attrs.evolve(candidates, notes={}))
    return Support(counts, np.minimum(without.bounds, counts * candidates.size))
