"""An event log in order of sequence and time, with its times as exact ticks."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction
from typing import Any

import attrs
import polars as pl

from seqframe.clock import MAX_TICK, Clock, Duration
from seqframe.errors import OptionError
from seqframe.reading.times import to_ticks

DAY = 86400


@attrs.frozen(eq=False)
class Log:
    """`rows` has `sequence`, `tick` and `item`. An empty sequence has one row with a null tick."""

    rows: pl.DataFrame
    clock: Clock

    @classmethod
    def of(cls, frame: pl.DataFrame) -> Log:
        """Rows that tie in time keep their order."""
        clock, ticks = to_ticks(frame["time"])
        tick = pl.when(pl.col("time").is_not_null()).then(pl.Series(ticks))
        rows = frame.with_columns(tick=tick).drop("time")
        return cls(rows.sort("sequence", "tick", maintain_order=True), clock)

    def with_rows(self, rows: pl.DataFrame) -> Log:
        return Log(rows, self.clock)

    def length(self, duration: Duration, option: str) -> Fraction:
        """A positive duration in ticks."""
        ticks = self.clock.ticks(duration, option)
        if not 0 < ticks <= MAX_TICK:
            raise OptionError(
                f"{option} is {duration}, but it must be above 0 and below 2^62 ticks."
            )
        return ticks

    def floor(self, duration: Duration, option: str, time_zone: str | None) -> pl.Series:
        """Each tick rounded down to a multiple, in local time. Weeks start on Monday."""
        step = self.length(duration, option)
        if step.denominator != 1:
            finest = f"{float(self.clock.tick):g}{'s' * self.clock.datetimes}"
            raise OptionError(f"{option} is {duration}, but it must be a multiple of {finest}.")
        ticks = self.rows["tick"]
        if time_zone is not None:
            if not self.clock.utc:
                raise OptionError("time_zone is for times with UTC offsets, and these have none.")
            try:
                local = self.times().dt.convert_time_zone(time_zone)
            except pl.exceptions.PolarsError:
                raise OptionError(f"{time_zone!r} is no time zone, as Europe/Rome is.") from None
            ticks = local.dt.replace_time_zone(None).to_physical()
        weekly = self.clock.datetimes and step * self.clock.tick % (7 * DAY) == 0
        monday = int(4 * DAY / self.clock.tick) if weekly else 0
        return (ticks - (ticks - monday) % int(step)).alias("tick")

    def times(self, ticks: pl.Series | None = None) -> pl.Series:
        """The rows' ticks, or these, as integers, decimals or datetimes."""
        ticks, tick = self.rows["tick"] if ticks is None else ticks, self.clock.tick
        if self.clock.datetimes:
            unit: Any = "ns" if tick.denominator == 10**9 else "us"
            return ticks.cast(pl.Datetime(unit, "UTC" if self.clock.utc else None))
        if tick == 1:
            return ticks
        return ticks.cast(pl.Decimal(38, 0)) * (Decimal(1) / tick.denominator)
