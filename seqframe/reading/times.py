"""A column of times, from whatever the table holds to exact ticks."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

import numpy as np
import polars as pl

from seqframe.arrays import Counts
from seqframe.clock import MAX_TICK, MICROSECOND, Clock
from seqframe.errors import InputError
from seqframe.reading import dates
from seqframe.reading.layout import Layout
from seqframe.reading.numbers import (
    exact_numbers,
    holds_numbers,
    looks_numeric,
    plain_numbers,
    present,
)
from seqframe.reading.table import Table, failures

SAMPLE = 1000  # rows


def may_be_times(cells: pl.Series) -> bool:
    """Whether a column's first value could be a time."""
    if cells.dtype != pl.String:
        return cells.dtype.is_numeric() or cells.dtype.is_temporal()
    first = present(cells).drop_nulls().head(1)
    return any(dates.formats(text) or text[0].isdigit() or looks_numeric(text) for text in first)


def shortcut(cells: pl.Expr, sample: pl.Series, table: Table, layout: Layout) -> pl.Expr | None:
    """An expression that parses text while it is read, if the sample leaves no doubt.

    It gives null for whatever is spelt otherwise, and `parse_times` then has to decide.
    """
    if sample.dtype != pl.String or layout.time_format or sample.null_count() == len(sample):
        return None
    sample = sample.drop_nulls()
    if not sample.cast(pl.Int64, strict=False).has_nulls():
        return cells.cast(pl.Int64, strict=False)
    if sample.str.contains(r"^-?[0-9]+(\.[0-9]{1,18})?$").all():
        places: Any = sample.str.extract(r"\.(.*)").str.len_bytes().max() or 0
        if layout.decimal == "," or (table.points_may_group and places == 3):
            return None
        exact = ~cells.str.contains(rf"[eE]|\.[0-9]{{{places + 1}}}")
        return pl.when(exact).then(cells.cast(pl.Decimal(38, places), strict=False))
    options = dates.formats(sample[0])
    chosen = {options.get(layout.date_order)} if layout.date_order else set(options.values())
    fitting = []
    for format in filter(None, chosen):
        try:
            times = sample.to_frame("t").select(dates.strptime(pl.col("t"), format)).to_series()
        except pl.exceptions.PolarsError:
            continue
        fitting += [] if times.has_nulls() else [format]
    if len(fitting) != 1 or looks_numeric(sample[0]):
        return None
    parsed = dates.strptime(cells, fitting[0])
    if "f" in fitting[0]:  # digits past the microsecond must not be cut off
        return pl.when(~cells.str.contains(r"[.,][0-9]{7}")).then(parsed)
    return parsed


def parse_times(cells: pl.Series, table: Table, layout: Layout) -> pl.Series:
    """The times as integers, decimals or datetimes (naive or in UTC), with null for none."""
    with failures(f"the times of {table.name}"):
        if cells.dtype.is_temporal():
            return _datetimes(cells)
        if cells.null_count() == len(cells):
            return pl.Series(dtype=pl.Int64).clear(len(cells))
        if cells.dtype.is_float():
            return _numbers(cells.cast(pl.String), table, Layout(decimal="."))
        if cells.dtype.is_numeric() and layout.time_format in (None, "number"):
            return cells if layout.time_format else _compact_dates(cells)
        if cells.dtype.is_nested() or cells.dtype == pl.Boolean:
            raise InputError(f"The times of {table.name} are {cells.dtype}, not numbers or dates.")
        text = present(cells.cast(pl.String))
        if not text.count() or layout.time_format == "number":
            return _numbers(text, table, layout)
        if not layout.time_format and holds_numbers(text):
            return _compact_dates(_numbers(text, table, layout))
        return dates.parse_dates(text, layout.date_order, layout.time_format, table.place)


def _numbers(text: pl.Series, table: Table, layout: Layout) -> pl.Series:
    plain = plain_numbers(text, layout.decimal, table.place, table.points_may_group)
    numbers = exact_numbers(plain, table.place)
    whole = plain.cast(pl.Int64, strict=False)
    return whole if whole.null_count() == plain.null_count() else numbers


def _compact_dates(numbers: pl.Series) -> pl.Series:
    """20240229 and 20240301 are a day apart, not 72."""
    low, high = numbers.min(), numbers.max()
    for format, scale in ("%Y%m%d", 1), ("%Y%m%d%H%M%S", 10**6):
        if numbers.dtype.is_integer() and low and 19e6 * scale < low <= high < 21e6 * scale:  # type: ignore
            times = numbers.cast(pl.String).str.to_datetime(format, time_unit="us", strict=False)
            if times.null_count() == numbers.null_count():
                return times
    return numbers


def _datetimes(cells: pl.Series) -> pl.Series:
    if cells.dtype == pl.Time:
        cells = cells.cast(pl.Duration("ns"))
    if cells.dtype == pl.Date:
        return cells.cast(pl.Datetime("us"))
    dtype: Any = cells.dtype
    zone = "UTC" if getattr(dtype, "time_zone", None) else None
    times = cells.to_physical().cast(pl.Datetime(dtype.time_unit, zone))
    if dtype.time_unit == "ns" and (cells.to_physical() % 1000 != 0).any():
        return times
    return times.dt.cast_time_unit("us")


def to_ticks(times: pl.Series) -> tuple[Clock, Counts]:
    """The clock and ticks of parsed times. A null becomes tick 0."""
    dtype: Any = times.dtype
    ticks, clock = times.to_physical().fill_null(0), Clock()
    if dtype == pl.Datetime:
        tick = MICROSECOND if dtype.time_unit == "us" else MICROSECOND / 1000
        clock = Clock(tick, datetimes=True, utc=dtype.time_zone is not None)
    elif dtype.is_decimal():  # the coarsest tick that holds them all, as in Clock.fit
        common = 1
        for factor in (2, 5) * dtype.scale:
            if _divides(factor, ticks.head(SAMPLE)) and _divides(factor, ticks):
                ticks, common = pl.select(pl.lit(ticks) // factor).to_series(), common * factor
        clock = Clock(Fraction(1, 10**dtype.scale // common))
    if len(ticks) and max(ticks.max(), -ticks.min()) > MAX_TICK:  # type: ignore
        raise InputError(
            f"The times need more than 2^62 ticks of {float(clock.tick):g}. Round or shift them."
        )
    return clock, np.asarray(ticks.cast(pl.Int64).to_numpy())


def _divides(factor: int, numbers: pl.Series) -> bool:
    return pl.select((pl.lit(numbers) % factor == 0).all()).item()
