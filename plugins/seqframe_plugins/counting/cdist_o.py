"""CDIST_O: one count for each distinct occurrence."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs
import numpy as np

from seqframe import CODE, JOIN, Candidates, Counting, Occurrences, Run, Spans, Support, hookimpl
from seqframe.arrays import Codes, Counts, pieces
from seqframe_plugins.counting.shared import SATURATED, refuse_overflow

if TYPE_CHECKING:
    from seqframe_plugins.counting.growth import Growth

TASK_WEIGHT = 1 << 19


@attrs.frozen
class CdistO:
    """Count every distinct occurrence, however much it overlaps with others."""

    thread_safe = True

    @hookimpl
    def declare_counting(self, run: Run) -> Counting:
        return Counting(baseline=len(run.database.times), unit="events")

    @hookimpl
    def count_support(self, run: Run, candidates: Candidates, occurrences: Occurrences) -> Support:
        from seqframe_plugins.counting.growth import growth

        spans = occurrences.spans
        assert spans is not None
        table = run.memo(growth, lambda: growth(run))

        def task(piece: tuple[int, int]) -> Counts:
            low, high = piece
            own = attrs.evolve(spans, starts=spans.starts[low : high + 1])
            return _count(run, candidates.steps[low:high], own, table)

        work = pieces(spans.starts * candidates.size, TASK_WEIGHT)
        counts, bounds = np.hstack(run.map(task, work))
        refuse_overflow(candidates, counts, "Set max_span, max_gap or max_length, or use cdist.")
        return Support(counts, bounds)


def _count(run: Run, steps: Codes, spans: Spans, growth: Growth) -> Counts:
    """Two rows: the patterns' counts and their bounds."""
    from seqframe.matching import Matcher
    from seqframe.reach import Reach
    from seqframe_plugins.counting import paths
    from seqframe_plugins.counting.crowded import count_crowded

    reach, tables, timing = Reach.of(run), Matcher.of(run).tables, run.timing
    patience = np.full(len(steps), SATURATED)
    span, gap = timing.max_span, timing.max_gap
    if span is not None and (gap is None or gap >= span):
        # About what `count_crowded` costs, for the patterns that it can count.
        able = (steps[:, 1:] < JOIN).all(axis=1) if timing.window else slice(None)
        items = steps[able] & CODE
        patience[able] = 2 * (tables.starts[items + 1] - tables.starts[items]).sum(axis=1)

    result, state = np.zeros((2, len(steps)), np.int64), np.zeros(3, np.int64)
    status, room = paths.PAUSED, 1 << 12
    while status != paths.DONE:
        room *= 8 if status == paths.NO_ROOM else 1
        run.check(64 * room)
        status = paths.count_paths(
            tables, reach.after, reach.gap_end, reach.span_end, reach.window_end,
            *growth, steps, spans.starts, spans.first, patience, *result,
            np.empty((room, 8), np.int64), np.empty((steps.shape[1], 5), np.int64), state,
        )  # fmt: skip
    for row in np.flatnonzero(result[0] == paths.CROWDED):
        starts = spans.first[spans.starts[row] : spans.starts[row + 1]]
        result[:, row] = count_crowded(run, steps[row], starts, growth)
    return result
