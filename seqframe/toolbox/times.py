"""Ticks as the columns that users get: times, and lengths of time."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Literal

import numpy as np

from seqframe.arrays import Array, Counts
from seqframe.database import Database
from seqframe.database.clock import MICROSECOND, Clock, exact

if TYPE_CHECKING:
    import polars as pl

NO_LENGTH = -1  # ticks that stand for null

_FLOAT_DIGITS = 15  # a float keeps any decimal of this many
_DECIMAL_DIGITS = 38


def times_of(database: Database, events: Array) -> pl.Series:
    """These events' times as the user knows them."""
    import polars as pl

    clock, ticks = database.clock, database.times[events]
    if clock.datetimes:
        return as_datetimes(pl.Series(ticks), clock)
    return _as_numbers(ticks, clock.tick)


def as_datetimes(ticks: pl.Series, clock: Clock) -> pl.Series:
    """For a clock of datetimes."""
    import polars as pl

    unit, per_tick = _unit(clock)
    return (ticks * per_tick).cast(pl.Datetime(unit, "UTC" if clock.utc else None))


def mean_lengths(pairs: Counts, clock: Clock) -> pl.Series:
    """The mean of each row's two lengths: a duration if the times are datetimes, or a float."""
    import polars as pl

    low, high = pairs.T
    if clock.datetimes:
        unit, per_tick = _unit(clock)
        means = (low * per_tick + (high - low) * per_tick // 2).astype(f"m8[{unit}]")
    else:
        means = (low + (high - low) / 2) * clock.tick.numerator / float(clock.tick.denominator)
    return pl.select(pl.when(pl.Series(low != NO_LENGTH)).then(pl.Series(means))).to_series()


def _unit(clock: Clock) -> tuple[Literal["us", "ns"], int]:
    """The unit that holds these datetimes, and how many of it a tick is."""
    microseconds = clock.tick / MICROSECOND
    if microseconds.denominator == 1:
        return "us", int(microseconds)
    return "ns", int(1000 * microseconds)


def _as_numbers(ticks: Counts, tick: Fraction) -> pl.Series:
    """Integers, or else floats, or else decimals: the first that hold all these times exactly."""
    import polars as pl

    if tick.denominator == 1:
        return pl.Series(ticks * tick.numerator)
    scale = next((n for n in range(_DECIMAL_DIGITS) if 10**n % tick.denominator == 0), None)
    largest = int(np.abs(ticks).max(initial=0)) * tick
    if scale is None or largest * 10**scale < 10**_FLOAT_DIGITS:
        return pl.Series(ticks * tick.numerator / float(tick.denominator))
    distinct, places = np.unique(ticks, return_inverse=True)
    times = [each * tick for each in distinct.tolist()]
    if all(exact(float(time)) == time for time in times):
        return pl.Series([float(time) for time in times]).gather(places)
    decimals = [Decimal(f"{time * 10**scale}e-{scale}") for time in times]
    return pl.Series(decimals, dtype=pl.Decimal(_DECIMAL_DIGITS, scale)).gather(places)
