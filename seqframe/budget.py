"""When a run must stop: its limits on time, patterns and memory."""

from __future__ import annotations

from time import monotonic

import attrs

from seqframe.errors import Stopped


@attrs.define
class Budget:
    """One run's limits. They are checked between kernel calls."""

    max_patterns: int | None = None
    seconds: float | None = None
    began: float = attrs.Factory(monotonic)

    def check(self, patterns: int, size: int = 0) -> None:
        """Raise `Stopped` if the run, with `patterns` found, cannot go on to take `size` bytes."""
        if self.max_patterns is not None and patterns > self.max_patterns:
            raise Stopped(f"Stopped at max_patterns={self.max_patterns:,}. Raise min_support.")
        if self.seconds is not None and monotonic() - self.began > self.seconds:
            raise Stopped(f"Stopped at the time limit of {self.seconds:g} s. Raise min_support.")
