"""The further columns that `keep` names, with one spelling of their values in every format."""

from __future__ import annotations

import logging
from collections.abc import Iterable

import attrs
import polars as pl

from seqframe.errors import InputError
from seqframe.reading.labels import Labels
from seqframe.reading.layout import Layout
from seqframe.reading.numbers import are_numbers, plain_numbers, present
from seqframe.reading.table import Table
from seqframe.reading.times import dates

# While a table is read, this sets a kept column's name apart from those of the roles.
KEPT = "seqframe:kept:"

log = logging.getLogger("seqframe")

_EXACT_FLOATS = 2**53  # A float holds every whole number below this.
_CODE = r"^[-+]?0[0-9]|^[0-9]+[eE][0-9]+$"  # 007 and 12E3 only happen to spell numbers.


def kept_among(names: Iterable[str]) -> list[str]:
    """Those that are the names of kept columns."""
    return [name for name in names if name.startswith(KEPT)]


def typed(labels: Labels, name: str, table: Table, layout: Layout) -> Labels:
    """A whole column's distinct values as integers, floats or text."""
    values = labels.values
    if values.dtype == pl.String and (table.untyped or layout.decimal):
        values = _as_numbers(values, name, table, layout)
    if values.dtype == pl.String:
        if table.untyped and not table.na_is_name:
            values = without_na(values, name)
        values = _as_dates(_as_truths(values), layout)
    else:
        values = _plainest(values)
    return attrs.evolve(labels, values=values).in_order()


def _as_numbers(text: pl.Series, name: str, table: Table, layout: Layout) -> pl.Series:
    """Numbers, if every value is one and is not likelier to be a code. NA is then a blank."""
    filled = text if table.na_is_name else present(text)
    if not filled.count() or filled.str.contains(_CODE).any():
        return text
    if not are_numbers(filled, layout.decimal):
        return text
    place = f"the column {name!r} of {table.name}"
    plain = plain_numbers(filled, layout.decimal, lambda _: place, table.points_may_group)
    whole = plain.str.replace(r"\.0*$", "")
    if whole.str.contains("[.eE]").any():
        return plain.cast(pl.Float64)
    integers = whole.cast(pl.Int64, strict=False)
    return integers if integers.count() == whole.count() else text


def without_na(text: pl.Series, name: str) -> pl.Series:
    """R and pandas write NA for a blank. As a value, it would join rows that share nothing."""
    filled = present(text)
    for marker in text.filter(filled.is_null()).drop_nulls()[:1]:
        log.warning(
            "%r in the column %r is read as a blank. If it is a value, give --missing name.",
            marker,
            name,
        )
    return filled


def _plainest(numbers: pl.Series) -> pl.Series:
    """Whole numbers as integers, though gaps made floats of them. The longest become text."""
    if numbers.dtype.is_float():
        is_whole = (numbers == numbers.floor()) & (numbers.abs() < _EXACT_FLOATS)
        return numbers.cast(pl.Int64 if is_whole.all() else pl.Float64)
    integers = numbers.cast(pl.Int64, strict=False)
    return integers if integers.count() == numbers.count() else numbers.cast(pl.String)


def _as_truths(text: pl.Series) -> pl.Series:
    """A spreadsheet writes TRUE, pandas True and JSON true."""
    return text.str.to_lowercase() if text.str.contains("(?i)^(true|false)$").all() else text


def _as_dates(text: pl.Series, layout: Layout) -> pl.Series:
    """As in ISO 8601, if all are dates with whole years and with only one reading."""
    if not text.count() or not dates.formats(text.drop_nulls()[0]):
        return text
    if not text.str.contains(r"\b[0-9]{4}\b").all():
        return text
    try:
        times = dates.parse_dates(text, layout.date_order, str)
    except InputError:
        return text
    if getattr(times.dtype, "time_zone", None):
        return times.dt.to_string("%F %T%.fZ")
    return times.dt.to_string("%F %T%.f").str.strip_suffix(" 00:00:00")
