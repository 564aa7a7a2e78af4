"""When a run must stop: its limits on time, patterns and memory."""

from __future__ import annotations

from time import monotonic

import attrs

from seqframe import memory
from seqframe.errors import Stopped
from seqframe.statistics import Statistics

_INTERVAL = 0.02  # seconds between looks at the free memory
_LARGE = 1 << 23  # bytes; asking for more always looks
_RESERVE = 160 << 20  # bytes kept free for small allocations, compiling and the error itself


@attrs.define
class Budget:
    """One run's limits. They are checked between kernel calls."""

    max_patterns: int | None = None
    seconds: float | None = None
    began: float = attrs.Factory(monotonic)
    promised: int = 0  # bytes that finishing the result will take
    _looked: float = attrs.Factory(monotonic)

    def check(self, statistics: Statistics, size: int = 0) -> None:
        """Raise `Stopped` if the run cannot go on, or has no room for `size` more bytes."""
        if self.max_patterns is not None and statistics.total.reported > self.max_patterns:
            raise self.stop(f"at max_patterns={self.max_patterns:,}", statistics, "max_patterns")
        now = monotonic()
        if self.seconds is not None and now - self.began > self.seconds:
            raise self.stop(f"at time_limit={self.seconds:g} s", statistics, "time_limit")
        if size > _LARGE or now - self._looked > _INTERVAL:
            self._looked = now
            if size + self.promised + _RESERVE > memory.free():
                raise self.out_of_memory(statistics)

    def out_of_memory(self, statistics: Statistics) -> Stopped:
        error = self.stop("before running out of memory", statistics, None)
        if self.promised:
            return Stopped(f"{error} To stream the answer, use --unordered or seqframe.stream.")
        return error

    def stop(self, when: str, statistics: Statistics, limit: str | None) -> Stopped:
        """An error that says how far the run got and what to change."""
        return Stopped(
            f"Stopped {when}, after {monotonic() - self.began:.1f} s, with "
            f"{statistics.total.reported:,} patterns found and candidates of up to "
            f"{max(list(statistics.levels), default=0):,} items counted. "
            f"Raise min_support{f' or {limit}' if limit else ''}, or set max_length or top_k."
        )
