"""An event log in order of sequence and time, with its times as exact ticks."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import attrs
import polars as pl

from seqframe.database.clock import MAX_TICK, Clock, Duration
from seqframe.database.naming import matching_names
from seqframe.errors import OptionError
from seqframe.reading import EVENT
from seqframe.reading.times.parsing import to_ticks
from seqframe.toolbox.times import as_datetimes

HOUR, DAY = 3600, 86400
OUTCOME = "outcome"
LABELS = ("group", OUTCOME)  # the columns in which steps label whole sequences


def free_name(name: str, taken: Collection[str]) -> str:
    """The name of a kept column, respelt if the log has a column of that name."""
    if name in taken:
        name = name.upper()
    while name in taken:
        name += "_"
    return name


def starts_sequence() -> pl.Expr:
    """Whether a row is the first of its sequence."""
    return pl.col("sequence").ne_missing(pl.col("sequence").shift())


def describes_sequences(rows: pl.DataFrame, name: str) -> bool:
    """Whether a column has one value in each sequence. Null counts as a value."""
    is_same = pl.col(name).eq_missing(pl.col(name).shift())
    return bool(rows.select((starts_sequence() | is_same).all()).item())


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
    """`rows` has `sequence`, `tick` and `item`. A row with a null tick is no event.

    It stands for an empty sequence, or holds values that describe a whole one.
    """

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

    def holds(self, wanted: Sequence[Any]) -> pl.Series:
        """Which rows hold one of the items that these names or wildcards stand for."""
        items = self.rows["item"]
        known = items.drop_nulls().unique().sort()
        names = known.to_list()
        places = [place for name in wanted for place in matching_names(names, name)]
        return items.is_in(known.gather(places).implode()).fill_null(False)

    def event_numbers(self, by_row: bool) -> pl.Series:
        """Each row's event, ascending through the log. `by_row` parts the rows of one time."""
        tie_breaker = "row" if by_row else EVENT
        keys = [key for key in ("sequence", "tick", tie_breaker) if key in self.rows]
        changes = (pl.col(key).ne_missing(pl.col(key).shift()) for key in keys)
        starts_event = pl.any_horizontal(changes) & pl.col("tick").is_not_null()
        return self.rows.select(starts_event.cast(pl.Int64).cum_sum()).to_series()

    def positions(self, by_row: bool) -> pl.Series:
        """The place of each row's event in its sequence, from 1, or null for no event."""
        rows = self.rows.select("sequence", "tick").with_columns(event=self.event_numbers(by_row))
        event = pl.col("event")
        earlier = pl.when(starts_sequence()).then(event.shift(fill_value=0)).forward_fill()
        return rows.select(pl.when(pl.col("tick").is_not_null()).then(event - earlier)).to_series()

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
            return as_datetimes(ticks, self.clock)
        if tick == 1:
            return ticks
        return ticks.cast(pl.Decimal(38, 0)) * (Decimal(1) / tick.denominator)
