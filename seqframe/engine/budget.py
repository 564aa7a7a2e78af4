"""What a run may use: threads, time, patterns and memory."""

from __future__ import annotations

import os
from time import monotonic
from typing import Any

import attrs

from seqframe.database.clock import Clock, Duration
from seqframe.errors import OptionError, Stopped
from seqframe.results.statistics import Statistics
from seqframe.system import cgroups, memory

_MOST_THREADS = 1024
_INTERVAL = 0.02  # seconds between looks at the free memory,
_LONG_INTERVAL = 0.1  # or this many while there is plenty:
_PLENTY = 8 << 30  # bytes, more than a run can fill in that time
_LARGE = 1 << 23  # bytes; asking for more looks, unless there is plenty even so
_RESERVE = 160 << 20  # bytes kept free for small allocations, compiling and the error itself


@attrs.define
class Budget:
    """One run's limits. They are checked between kernel calls."""

    max_patterns: int | None = None
    seconds: float | None = None
    began: float = attrs.Factory(monotonic)
    promised: int = 0  # bytes that finishing the result will take
    _next_look: float = attrs.Factory(lambda: monotonic() + _INTERVAL)
    _room: int = 0  # bytes that were free at the last look, less all that was asked for since

    def check(self, statistics: Statistics, size: int = 0) -> None:
        """Raise `Stopped` if the run cannot go on, or has no room for `size` more bytes."""
        if self.max_patterns is not None and statistics.total.reported > self.max_patterns:
            raise self.stop(f"at max_patterns={self.max_patterns:,}", statistics, "max_patterns")
        if self.seconds is not None and monotonic() - self.began > self.seconds:
            raise self.stop(f"at time_limit={self.seconds:g} s", statistics, "time_limit")
        self.check_memory(statistics, size)

    def check_memory(self, statistics: Statistics, size: int) -> None:
        """Raise `Stopped` if there is no room for `size` more bytes."""
        self._room -= size
        if (size > _LARGE and self._room < _PLENTY) or monotonic() > self._next_look:
            self._room = room = memory.free() - size - self.promised - _RESERVE
            self._next_look = monotonic() + (_LONG_INTERVAL if room > _PLENTY else _INTERVAL)
            if room < 0:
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


def positive(value: Any, option: str) -> int | None:
    """An option that is absent, or a whole number of 1 or more."""
    if value is not None and not (str(value).isdecimal() and int(value)):
        raise OptionError(f"{option} is {value!r}, but it must be a whole number of 1 or more.")
    return None if value is None else int(value)


def to_seconds(time_limit: Duration | None) -> float | None:
    """A time limit, where a bare number means seconds."""
    if time_limit is None:
        return None
    bare = isinstance(time_limit, int | float) or str(time_limit).replace(".", "").isdecimal()
    return float(Clock(datetimes=not bare).ticks(time_limit, "time_limit"))


def to_threads(threads: int | None) -> int:
    """The number of threads asked for, or else one for each core that this process may use."""
    return min(positive(threads, "threads") or _cores(), _MOST_THREADS)


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        allowed = len(os.sched_getaffinity(0))
    else:
        allowed = os.cpu_count() or 1
    return min(allowed, cgroups.cores() or allowed)
