"""An event log in order of sequence and time, with its times as exact ticks."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction
from typing import Any

import attrs
import polars as pl

from seqframe.database.clock import MAX_TICK, Clock, Duration
from seqframe.errors import OptionError
from seqframe.reading import EVENT
from seqframe.reading.times import to_ticks

HOUR, DAY = 3600, 86400


def local_times(times: pl.Series, time_zone: str) -> pl.Series:
    """What the clocks of that zone showed."""
    if not getattr(times.dtype, "time_zone", None):
        raise OptionError("time_zone is for times with UTC offsets, and these have none.")
    try:
        return times.dt.convert_time_zone(time_zone).dt.replace_time_zone(None)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise OptionError(f"{time_zone!r} is no time zone, as Europe/Rome is.") from None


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
        keys = [name for name in ("sequence", "tick", EVENT) if name in rows]
        return cls(rows.sort(keys, maintain_order=True), clock)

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

    def floor(self, duration: Duration, option: str, time_zone: str | None) -> Log:
        """Each tick rounded down to a multiple, in local time. Weeks start on Monday.

        Steps of over an hour give local times, so that all days have one length. Shorter ones stay
        in UTC, since local time repeats an hour when the clocks go back.
        """
        step = self.length(duration, option)
        if step.denominator != 1:
            finest = f"{float(self.clock.tick):g}{'s' * self.clock.datetimes}"
            raise OptionError(f"{option} is {duration}, but it must be a multiple of {finest}.")
        ticks = local = self.rows["tick"]
        if time_zone is not None:
            local = local_times(self.times(), time_zone).to_physical()
        weekly = self.clock.datetimes and step * self.clock.tick % (7 * DAY) == 0
        monday = int(4 * DAY / self.clock.tick) if weekly else 0
        excess = (local - monday) % int(step)
        if time_zone is None or step * self.clock.tick <= HOUR:
            return self.with_rows(self.rows.with_columns(tick=ticks - excess))
        return Log(self.rows.with_columns(tick=local - excess), attrs.evolve(self.clock, utc=False))

    def times(self, ticks: pl.Series | None = None) -> pl.Series:
        """The rows' ticks, or these, as integers, decimals or datetimes."""
        ticks, tick = self.rows["tick"] if ticks is None else ticks, self.clock.tick
        if self.clock.datetimes:
            unit: Any = "ns" if tick.denominator == 10**9 else "us"
            return ticks.cast(pl.Datetime(unit, "UTC" if self.clock.utc else None))
        if tick == 1:
            return ticks
        return ticks.cast(pl.Decimal(38, 0)) * (Decimal(1) / tick.denominator)
