"""The sliding windows of CWIN and CMINWIN, numbered by arithmetic and never slid."""

from __future__ import annotations

import math
from fractions import Fraction

import attrs
import numpy as np

from seqframe import Database, OptionError, Run
from seqframe.arrays import Array, Counts
from seqframe.database import Duration
from seqframe_plugins.counting.count_limits import SATURATED


@attrs.frozen(eq=False)
class Windows:
    """Window `k` of a sequence ends `k * step` ticks after its first event, and lasts `span`."""

    database: Database
    span: Fraction
    step: Fraction

    @staticmethod
    def of(run: Run, step: Duration | None) -> Windows | None:
        """The run's windows, or None if max_span or the step is missing."""
        clock = run.database.clock
        if step is None and not clock.datetimes and clock.tick.denominator == 1:
            step = 1
        ticks = None if step is None else clock.ticks(step, "step")
        if ticks == 0:
            raise OptionError(f"step is {step}, but it must be above 0.")
        if ticks is None or run.timing.max_span is None:
            return None
        return Windows(run.database, run.timing.max_span, ticks)

    def per_sequence(self) -> list[int]:
        """How many windows each sequence that has events has."""
        times, starts = self.database.times, np.unique(self.database.sequence_starts)
        durations = times[starts[1:] - 1] - times[starts[:-1]]
        return (self._steps_in(durations, self.span) + 1).tolist()

    def holding(self) -> tuple[Counts, Counts]:
        """For each event, the first window that holds it, and the last."""
        times, starts = self.database.times, self.database.sequence_starts
        since = times - times[starts[self.database.sequence_of]]
        first, last = -self._steps_in(-since, Fraction(0)), self._steps_in(since, self.span)
        return first.astype(np.int64), last.astype(np.int64)

    def _steps_in(self, ticks: Counts, extra: Fraction) -> Array:
        """`(ticks + extra) // step`, in Python's integers if NumPy's would overflow."""
        divisor, scale = self.step.as_integer_ratio()
        shift = math.floor(extra * scale)
        fits = max(int(np.abs(ticks).max(initial=1)) * scale + shift, divisor) < SATURATED
        return ((ticks if fits else ticks.astype(object)) * scale + shift) // divisor
