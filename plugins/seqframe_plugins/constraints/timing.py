"""The four timing limits. They only carry values; `seqframe.reach` holds the rules."""

from __future__ import annotations

from typing import ClassVar

import attrs

from seqframe import Run, Timing, hookimpl
from seqframe.database import Duration


@attrs.frozen
class _Limit:
    limit: Duration
    option: ClassVar[str]

    @hookimpl
    def limit_timing(self, run: Run) -> Timing:
        return Timing(**{self.option: run.database.clock.ticks(self.limit, self.option)})


class MinGap(_Limit):
    """An element starts more than `limit` after the one before it ends."""

    option = "min_gap"


class MaxGap(_Limit):
    """An element ends at most `limit` after the one before it starts."""

    option = "max_gap"


class MaxSpan(_Limit):
    """A whole occurrence takes at most `limit`."""

    option = "max_span"


class Window(_Limit):
    """The items of one element may lie up to `limit` apart."""

    option = "window"
