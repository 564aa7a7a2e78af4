"""CDIST_O: one count for each distinct occurrence."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs
import numpy as np

from seqframe import JOIN, Candidates, Counting, Occurrences, Run, Spans, Support, hookimpl
from seqframe.arrays import Codes, Counts, pieces
from seqframe_plugins.counting.count_limits import SATURATED, refuse_overflow

if TYPE_CHECKING:
    from seqframe_plugins.counting.cdist_o.bound import Growth

TASK_WEIGHT = 1 << 19  # about how many steps of spans make one task
_FIRST_ROOM = 1 << 12  # lines in the table of placements, which grows when it is full


@attrs.frozen
class CdistO:
    """Count every distinct occurrence, however much it overlaps with others."""

    thread_safe = True

    @hookimpl
    def declare_counting(self, run: Run) -> Counting:
        return Counting(
            baseline=len(run.database.times),
            unit="events",
            needs="sequences" if run.conditions else "spans",
            obeys_conditions=True,
        )

    @hookimpl
    def count_support(self, run: Run, candidates: Candidates, occurrences: Occurrences) -> Support:
        from seqframe_plugins.counting.cdist_o.bound import growth_table

        if run.conditions:
            return _under_conditions(run, candidates)
        spans = occurrences.spans
        assert spans is not None
        table = run.memo(growth_table, lambda: growth_table(run))

        def task(piece: tuple[int, int]) -> Counts:
            low, high = piece
            own = attrs.evolve(spans, starts=spans.starts[low : high + 1])
            return _count(run, candidates.steps[low:high], own, table)

        work = pieces(spans.starts * candidates.size, TASK_WEIGHT)
        counts, bounds = np.hstack(run.map(task, work))
        refuse_overflow(candidates, counts, "Set max_span, max_gap or max_length, or use cdist.")
        return Support(counts, bounds)


def _under_conditions(run: Run, candidates: Candidates) -> Support:
    """The occurrences must be listed one by one."""
    from seqframe.matching import ConditionalMatcher, flat

    counts = ConditionalMatcher.of(run).occurrence_counts(*flat(candidates))
    without = run.relaxed("none").count(attrs.evolve(candidates, notes={}))
    return Support(counts, without.bounds * (counts > 0))


def _count(run: Run, steps: Codes, spans: Spans, growth: Growth) -> Counts:
    """Two rows: the patterns' counts and their bounds."""
    from seqframe.matching import Matcher, Tables, new_cursors
    from seqframe.reach import Reach
    from seqframe_plugins.counting.cdist_o import paths
    from seqframe_plugins.counting.cdist_o.crowded import count_crowded

    tables, timing = Tables.of(run), run.timing
    patience = np.full(len(steps), SATURATED)
    span, gap = timing.max_span, timing.max_gap
    if span is not None and (gap is None or gap >= span):
        # A pattern that `count_crowded` can count is given up at about what that would cost.
        able = (steps[:, 1:] < JOIN).all(axis=1) if timing.window else slice(None)
        patience[able] = 2 * Matcher.of(run).events_holding(steps[able]).sum(axis=1)

    reach = Reach.of(run)
    limits = paths.Limits(reach.after, reach.gap_end, reach.span_end, reach.window_end)
    result = np.zeros((2, len(steps)), np.int64)
    task = paths.Task(steps, spans.starts, spans.first, patience, *result)
    size = steps.shape[1]
    state = np.zeros(3, np.int64)
    status = paths.PAUSED
    room = _FIRST_ROOM
    while status != paths.DONE:
        if status == paths.NO_ROOM:
            room *= 8
        run.check(8 * paths.COLUMNS * room)
        table = np.empty((room, paths.COLUMNS), np.int64)
        scratch = paths.Scratch(table, new_cursors(size), np.empty(size, np.int64))
        # Numba finds the type of a plain tuple much faster than that of a named one.
        groups = map(tuple, (limits, growth, task, scratch))
        status = paths.count_paths(tables, *groups, state)
    for row in np.flatnonzero(result[0] == paths.CROWDED):
        starts = spans.first[spans.starts[row] : spans.starts[row + 1]]
        result[:, row] = count_crowded(run, steps[row], starts, growth)
    return result
