"""CMINWIN: one count for each minimal window of occurrence."""

from __future__ import annotations

import attrs
import numpy as np

from seqframe import Candidates, Counting, Holders, Occurrences, Run, Support, hookimpl
from seqframe.arrays import Codes, Counts
from seqframe.database import Duration
from seqframe_plugins.counting.count_limits import longest_sequence
from seqframe_plugins.counting.spans import spans_of
from seqframe_plugins.counting.windows import Windows


@attrs.frozen
class Cminwin:
    """Count the spans of occurrences that contain no other. `step` sets only the baseline."""

    step: Duration | None = None
    thread_safe = True
    tallies = "minimal"

    @hookimpl
    def declare_counting(self, run: Run) -> Counting:
        windows = Windows.of(run, self.step)
        return Counting(
            baseline=None if windows is None else sum(windows.per_sequence()),
            unit="minimal windows" if windows is None else "windows",
            per_sequence=longest_sequence(run),
            obeys_conditions=True,
        )

    @hookimpl
    def count_support(self, run: Run, candidates: Candidates, occurrences: Occurrences) -> Support:
        if found := run.tally(candidates):
            return Support(found.counts, found.counts)
        from seqframe.reach import Reach
        from seqframe_plugins.counting.cminwin.kernels import minimal, most_minimal
        from seqframe_plugins.counting.window_kernels import covered

        spans = spans_of(run, candidates, occurrences.spans)
        starts, first, last = attrs.astuple(spans, recurse=False)
        counts = minimal(starts, last)
        # Under conditions, starts that share an end may part when the pattern grows.
        bounds = np.diff(starts) if run.conditions else counts
        if not run.timing.window:
            return Support(counts, bounds)
        reach = Reach.of(run)
        if not run.conditions:
            bounds = most_minimal(starts, first, last, reach.window_start, reach.span_end)
        single = candidates.lengths == 1
        if single.any():
            # An item that joins the first element may move the start back, by up to the window.
            since, until = run.memo(
                id(self),
                lambda: (reach.window_start.astype(np.int64), np.arange(len(reach.window_start))),
            )
            possible = covered(starts, first, last, since, until, run.database.sequence_of)
            bounds[single] = possible[single]
        return Support(counts, bounds)

    def counted_occurrences(
        self, run: Run, starts: Counts, steps: Codes, per_sequence: int, holders: Holders
    ) -> tuple[Counts, Codes]:
        """For `seqframe.match`: an occurrence in each of a sequence's first minimal spans."""
        from seqframe.matching import Matcher

        return Matcher.of(run).first_occurrences(starts, steps, per_sequence, holders, minimal=True)
