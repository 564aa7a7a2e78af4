"""The timing rules, written once: for each event, which later events each limit admits.

Kernels compare event numbers with these tables and never look at times. For an occurrence whose
element `i` runs from event `l[i]` to event `u[i]`:

    window      u[i] < window_end[l[i]]
    min_gap     l[i] >= after[u[i - 1]]
    max_gap     u[i] < gap_end[l[i - 1]]
    max_span    u[last] < span_end[l[first]]

Every table ascends, and no entry passes the end of its event's sequence. Events may share a time.
A `min_gap` of 0 then means "a later event" and a `window` of 0 "one event". Every other limit
compares times.
"""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

import attrs
import numpy as np

from seqframe.arrays import Codes, Counts
from seqframe.database import Database
from seqframe.database.clock import MAX_TICK
from seqframe.database.timing import Timing
from seqframe.jit import kernel

if TYPE_CHECKING:
    from seqframe.engine.run import Run

__all__ = ["Reach"]


@attrs.frozen(eq=False, slots=False)
class Reach:
    """The tables of one database under one timing, each built on first use."""

    database: Database
    timing: Timing

    @staticmethod
    def of(run: Run) -> Reach:
        """The run's tables."""
        return run.memo(Reach, lambda: Reach(run.database, run.timing))

    @cached_property
    def after(self) -> Codes:
        return self._beyond(self.timing.min_gap) if self.timing.min_gap else self._next()

    @cached_property
    def gap_end(self) -> Codes:
        return self._beyond(self.timing.max_gap)

    @cached_property
    def span_end(self) -> Codes:
        return self._beyond(self.timing.max_span)

    @cached_property
    def window_end(self) -> Codes:
        return self._beyond(self.timing.window) if self.timing.window else self._next()

    @cached_property
    def window_start(self) -> Codes:
        """The first event that can share an element with each event."""
        return backwards(self.window_end)

    def _next(self) -> Codes:
        return np.arange(1, len(self.database.times) + 1, dtype=np.int32)

    def _beyond(self, limit: Fraction | None) -> Codes:
        """For each event, the first one more than `limit` later, or its sequence's end."""
        times, starts = self.database.times, self.database.sequence_starts
        if limit is None:
            return np.repeat(starts[1:], np.diff(starts))
        table = np.empty(len(times), np.int32)
        _skip_within(times, starts, min(math.floor(limit), 2 * MAX_TICK), table)
        return table


def backwards(table: Codes) -> Codes:
    """For each event `e`, the first event `f` with `table[f] > e`."""
    return np.cumsum(np.bincount(table, minlength=len(table) + 1)[:-1], dtype=np.int32)


@kernel
def _skip_within(times: Counts, sequence_starts: Codes, limit: int, table: Codes) -> None:
    for sequence in range(len(sequence_starts) - 1):
        beyond, end = np.uint64(sequence_starts[sequence]), np.uint64(sequence_starts[sequence + 1])
        for event in range(beyond, end):
            while beyond < end and times[beyond] - times[event] <= limit:
                beyond += np.uint64(1)
            table[event] = beyond
