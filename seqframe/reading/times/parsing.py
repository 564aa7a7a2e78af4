"""A column of times, from whatever the table holds to exact ticks."""

from __future__ import annotations

import re
from datetime import datetime
from fractions import Fraction
from typing import Any

import numpy as np
import polars as pl

from seqframe.arrays import Counts
from seqframe.database.clock import MAX_TICK, MICROSECOND, Clock
from seqframe.errors import InputError
from seqframe.reading.foreign import bytes_as_text
from seqframe.reading.layout import Layout
from seqframe.reading.numbers import (
    exact_numbers,
    holds_numbers,
    looks_numeric,
    plain_numbers,
    present,
)
from seqframe.reading.table import Table, failures
from seqframe.reading.times import cycles, dates
from seqframe.reading.times.directives import parse_format
from seqframe.reading.times.elapsed import holds_elapsed, parse_elapsed

SAMPLE = 1000  # rows
SHEET_DAY_ZERO = "1899-12-3[01] "  # what a spreadsheet puts before a time that has no date
_SHEET_DATE = r"^[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9]{1,2}:[0-9]{2}"
_COMPACT = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}  # by the number of digits
_YEAR_LAST = {"dmy": "%d%m%Y", "mdy": "%m%d%Y"}
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_TIMELIKE = re.compile(  # a digit in front, a clock, or a month and a number
    r"^\d|\d:\d\d|^(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/., ]+\d", re.IGNORECASE
)
_YEARS = (1900, 2099)  # in which a number may be a date


def may_be_times(cells: pl.Series) -> bool:
    """Whether a column's first value could be a time."""
    if cells.dtype.is_numeric() or cells.dtype.is_temporal():
        return True
    if cells.dtype == pl.Binary:
        cells = bytes_as_text(cells)
    if cells.dtype not in (pl.String, pl.Categorical, pl.Enum, pl.Object):
        return False
    first = pl.Series([str(cell) for cell in cells.drop_nulls().head(SAMPLE)], dtype=pl.String)
    return any(map(_is_timelike, present(first).drop_nulls().head(1)))


def _is_timelike(text: str) -> bool:
    if _UUID.fullmatch(text):
        return False
    return bool(_TIMELIKE.search(text) or dates.formats(text) or looks_numeric(text))


def join_times(parts: list[tuple[pl.Expr, pl.DataType]]) -> pl.Expr:
    """The cells of several columns, such as a date and an hour, as one time."""
    (date, date_type), (clock, clock_type) = parts[:2]
    if len(parts) == 2 and date_type in (pl.Date, pl.Datetime) and clock_type == pl.Duration:
        return (date.cast(pl.Datetime("us")) if date_type == pl.Date else date) + clock
    date, clock, *others = (_as_text(*part) for part in parts)
    # A spreadsheet gives each date a time, and each time a date.
    clock = clock.str.replace(f"^{SHEET_DAY_ZERO}", "")
    day = date.str.replace(r"[ T]00:00(:00(\.0+)?)?$", "")
    date = pl.when(clock.str.contains("^[0-9]")).then(day).otherwise(date)
    return pl.concat_str(date, clock, *others, separator=" ")


def _as_text(cells: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    if dtype == pl.Time:  # a cast would drop the fraction of a second
        return cells.dt.to_string("%H:%M:%S%.f")
    if dtype == pl.Duration:
        return cells.dt.to_string()
    return cells.cast(pl.String).str.strip_chars()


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
        exact = ~cells.str.contains(rf"[^-0-9.]|\.[0-9]{{{places + 1}}}")
        return pl.when(exact).then(cells.cast(pl.Decimal(38, places), strict=False))
    options = dates.formats(sample[0])
    chosen = {options.get(layout.date_order)} if layout.date_order else set(options.values())
    fitting = []
    for format in filter(None, chosen):
        try:
            times = sample.to_frame("t").select(dates.strptime(pl.col("t"), format)).to_series()
        except pl.exceptions.PolarsError:
            continue
        if not times.has_nulls():
            fitting.append(format)
    if len(fitting) != 1 or looks_numeric(sample[0]) or "%y" in fitting[0]:
        return None
    parsed = dates.strptime(cells, fitting[0])
    if seconds := re.search("(.)%S", fitting[0]):  # Polars would take a leap second for the next.
        leap = "60" if seconds[1] == "M" else f"{seconds[1]}60"
        parsed = pl.when(~cells.str.contains(leap, literal=True)).then(parsed)
    if "f" in fitting[0]:  # digits past the microsecond must not be cut off
        return pl.when(~cells.str.contains(r"[.,][0-9]{7}")).then(parsed)
    return parsed


def parse_times(cells: pl.Series, table: Table, layout: Layout) -> pl.Series:
    """The times as integers, decimals or datetimes (naive or in UTC), with null for none."""
    with failures(f"the times of {table.name}"):
        times = _parse(cells, table, layout)
        if cells.dtype == pl.Time or _on_day_zero(times):
            cycles.refuse_wrapping(times, "day", table.place)
        return times


def _parse(cells: pl.Series, table: Table, layout: Layout) -> pl.Series:
    if cells.dtype.is_temporal():
        return _datetimes(cells)
    if cells.null_count() == len(cells):
        return pl.Series(dtype=pl.Int64).clear(len(cells))
    if cells.dtype.is_nested() or cells.dtype == pl.Boolean:
        raise InputError(f"The times of {table.name} are {cells.dtype}, not numbers or dates.")
    if cells.dtype.is_float():
        cells = _numbers(cells.cast(pl.String), table, Layout(decimal="."))
    if not cells.dtype.is_numeric():
        cells = present(cells.cast(pl.String))
        numeric = layout.time_format == "number" or not cells.count()
        if numeric or (not layout.time_format and holds_numbers(cells)):
            cells = _numbers(cells, table, layout)
    if layout.time_format == "number" or not cells.count():
        return cells
    if layout.time_format and not _are_sheet_clocks(cells):
        return _in_format(cells, layout.time_format, table)
    if cells.dtype.is_numeric():
        return _compact_dates(cells, table, layout)
    if holds_elapsed(cells):
        return _datetimes(parse_elapsed(cells, table.place))
    return dates.parse_dates(cells, layout.date_order, table.place)


def _in_format(cells: pl.Series, format: str, table: Table) -> pl.Series:
    """A format describes what a sheet shows, so the cells that are real dates need none."""
    text = _digits(cells, format)
    try:
        return parse_format(text, format, table.place)
    except InputError:
        is_date = text.str.contains(_SHEET_DATE)
        if not (table.has_date_cells and is_date.any()):
            raise
    if is_date.all():
        return dates.parse_dates(text, None, table.place)
    row = (~is_date).arg_true()[0]
    raise InputError(
        f"In {table.place(row)}, the time {text[row][:60]!r} is text, but other cells are dates. "
        "Make all of them dates, or leave out --time-format."
    )


def _are_sheet_clocks(cells: pl.Series) -> bool:
    """Whether these are a spreadsheet's times of day, which no longer look as they were shown."""
    return cells.dtype == pl.String and cells.str.contains(f"^{SHEET_DAY_ZERO}").all()


def _on_day_zero(times: pl.Series) -> bool:
    """Whether these are a spreadsheet's times of day."""
    if times.dtype != pl.Datetime("us") or not times.count():
        return False
    first, last = datetime(1899, 12, 30), datetime(1900, 1, 1)
    return bool(times.max() < last and times.min() >= first)  # type: ignore[operator]


def _digits(cells: pl.Series, format: str) -> pl.Series:
    """The cells as text. A number gets back the leading zeros that a format such as %H%M needs."""
    text = cells.cast(pl.String)
    if cells.dtype.is_numeric() and re.fullmatch("(%[YymdHMS])+", format):
        return text.str.replace(r"\.0*$", "").str.zfill(len(format) + 2 * format.count("%Y"))
    return text


def _numbers(text: pl.Series, table: Table, layout: Layout) -> pl.Series:
    plain = plain_numbers(text, layout.decimal, table.place, table.points_may_group)
    numbers = exact_numbers(plain, table.place)
    whole = plain.cast(pl.Int64, strict=False)
    return whole if whole.null_count() == plain.null_count() else numbers


def _compact_dates(numbers: pl.Series, table: Table, layout: Layout) -> pl.Series:
    """Numbers that spell dates as those: 20240229 and 20240301 are a day apart, not 72."""
    first = numbers.drop_nulls().head(SAMPLE)
    if (first != first.cast(pl.Int64, strict=False)).any():
        return numbers
    digits = len(str(first.cast(pl.Int64, strict=False).sort()[len(first) // 2]))
    if digits in _COMPACT and 2 * _spelt(first, _COMPACT[digits]).count() > len(first):
        times = _spelt(numbers, _COMPACT[digits])
        if times.count() == numbers.count():
            return times
        if 2 * times.count() > numbers.count():
            row = (times.is_null() & numbers.is_not_null()).arg_true()[0]
            raise InputError(
                f"In {table.place(row)}, {numbers[row]} is no date, though most of the times are. "
                "Correct it, or add --time-format number."
            )
    for order, format in _YEAR_LAST.items() if digits in (7, 8) else ():
        if layout.date_order not in (None, order) or _spelt(first, format).has_nulls():
            continue
        if layout.date_order:
            return parse_format(_digits(numbers, format), format, table.place)
        if _spelt(numbers, format).count() == numbers.count():
            raise InputError(
                f"The times of {table.name}, such as {first[0]}, may be dates that end in the "
                "year. Add --date-order dmy or mdy, or else --time-format number."
            )
    return numbers


def _spelt(numbers: pl.Series, format: str) -> pl.Series:
    """The dates that numbers spell in this format, with null for those that spell none."""
    times = _digits(numbers, format).str.to_datetime(format, time_unit="us", strict=False)
    is_date = times.dt.year().is_between(*_YEARS)
    if format.endswith("%S"):
        is_date &= numbers % 100 != dates.LEAP_SECOND
    return times.set(~is_date.fill_null(False), None)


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
