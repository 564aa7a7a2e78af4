"""CWIN: one count for each sliding window that holds the pattern."""

from __future__ import annotations

import attrs

from seqframe import Candidates, Closure, Counting, Occurrences, OptionError, Run, Support, hookimpl
from seqframe.database import Duration
from seqframe_plugins.counting.count_limits import SATURATED, refuse_overflow
from seqframe_plugins.counting.windows import Windows


@attrs.frozen
class Cwin:
    """Count the windows of length max_span, one every `step`, that hold an occurrence."""

    step: Duration | None = None
    thread_safe = True

    @hookimpl
    def declare_counting(self, run: Run) -> Counting:
        windows = self._windows(run).per_sequence()
        most = max(windows, default=1)
        if most >= SATURATED:
            raise OptionError("A sequence has 2^63 windows or more. Raise step or lower max_span.")
        return Counting(
            baseline=sum(windows),
            unit="windows",
            closure=Closure.ALL,
            per_sequence=most,
            obeys_conditions=True,
        )

    @hookimpl
    def count_support(self, run: Run, candidates: Candidates, occurrences: Occurrences) -> Support:
        from seqframe_plugins.counting.window_kernels import covered

        spans = occurrences.spans
        assert spans is not None
        since, until = run.memo(id(self), lambda: self._windows(run).holding())
        sequence_of = run.database.sequence_of
        counts = covered(spans.starts, spans.first, spans.last, since, until, sequence_of)
        refuse_overflow(candidates, counts, "Raise step.")
        return Support(counts, counts)

    def _windows(self, run: Run) -> Windows:
        windows = Windows.of(run, self.step)
        if windows is not None:
            return windows
        if run.timing.max_span is None:
            raise OptionError("cwin counts windows of length max_span, so give max_span.")
        kind, example = ("datetimes", "1h") if run.database.clock.datetimes else ("decimals", "0.5")
        raise OptionError(
            f"cwin needs step, the time from one window to the next, when the times are {kind}. "
            f"Give one such as {example}."
        )
