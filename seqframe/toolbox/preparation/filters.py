"""Conditions on a table's rows, such as `Quantity > 0`."""

from __future__ import annotations

import operator
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import polars as pl

from seqframe.database.naming import is_wildcard, matching_names
from seqframe.errors import InputError, OptionError
from seqframe.reading import Layout, Table, parse_numbers
from seqframe.reading.foreign import plain_cells
from seqframe.reading.layout import find_column
from seqframe.reading.numbers import looks_numeric, present
from seqframe.reading.table import column
from seqframe.reading.times.dates import formats, parse_dates
from seqframe.reading.times.directives import parse_format
from seqframe.reading.times.parsing import parse_times
from seqframe.toolbox.preparation.timeline import local_times

_CONDITION = re.compile(r"(.+?)(!=|<=|>=|==|!~|[=<>~])(.*)", re.DOTALL)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def passing(
    table: Table, layout: Layout, conditions: Iterable[str], time_zone: str | None
) -> pl.Series | None:
    """Which rows meet all the conditions, or None if there are none."""
    wanted = None
    for condition in conditions:
        meets = _meets(table, layout, condition, time_zone)
        wanted = meets if wanted is None else wanted & meets
        if not wanted.any():
            raise InputError(f"No row of {table.name} is left after the filter {condition!r}.")
    return wanted


def _meets(table: Table, layout: Layout, condition: str, time_zone: str | None) -> pl.Series:
    match = _CONDITION.fullmatch(condition) if isinstance(condition, str) else None
    if not match:
        raise OptionError(
            f"The filter {condition!r} is not a column, one of = != < <= > >= ~ !~, and a value."
        )
    name, sign, value = map(str.strip, match.groups())
    value = re.sub(r"""^(['"])(.*)\1$""", r"\2", value)
    name = find_column(name, list(table.schema), table.name)
    cells = table.select(plain_cells(column(name), table.schema[name])).to_series()
    if cells.dtype.is_nested():
        raise OptionError(f"The column {name!r} holds lists, which a filter cannot compare.")
    if sign in _ORDERS and looks_numeric(value) and not cells.dtype.is_temporal():
        return _ORDERS[sign](*_numbers(cells, value, table, layout)).fill_null(False)
    if sign in _ORDERS:
        return _ORDERS[sign](*_times(cells, value, table, layout, time_zone)).fill_null(False)
    text = cells.cast(pl.String).str.strip_chars().str.normalize("NFC").fill_null("")
    value = unicodedata.normalize("NFC", value)
    if "~" in sign:
        try:
            found = text.str.contains(value)
        except pl.exceptions.PolarsError:
            raise OptionError(f"In {condition!r}, {value!r} is no regular expression.") from None
    elif is_wildcard(value):
        names = text.filter(text != "").unique().sort().to_list()
        places = matching_names(names, value, f"The column {name!r}")
        found = text.is_in([names[place] for place in places])
    elif formats(value) and not looks_numeric(value):
        found = operator.eq(*_times(cells, value, table, layout, time_zone)).fill_null(False)
    else:
        found = text == (value.lower() if cells.dtype == pl.Boolean else value)
        if re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", value):  # 2.50 is 2.5, but 007 is not 7
            same = text.str.replace(",", ".").cast(pl.Float64, strict=False) == float(value)
            found |= same.fill_null(False) & (text.str.contains(r"\.|,..?$") | ("." in value))
    return ~found if "!" in sign else found


def _numbers(cells: pl.Series, value: str, table: Table, layout: Layout) -> tuple[pl.Series, Any]:
    """The column and the value as numbers. Integers are exact, however long."""
    if re.fullmatch(r"-?[0-9]{16,37}", value):  # more digits than a float holds
        text = present(cells.cast(pl.String))
        whole = text.cast(pl.Int128, strict=False)
        if whole.count() == text.count():
            return whole, pl.Series([value]).cast(pl.Int128)
    numbers = parse_numbers(cells, layout.decimal, table.place, table.points_may_group)
    return numbers, parse_numbers(pl.Series(cells.name, [value]))[0]


def _times(
    cells: pl.Series, value: str, table: Table, layout: Layout, time_zone: str | None
) -> tuple[pl.Series, pl.Series]:
    """The column and the value as datetimes, or as days if the value is a date alone."""
    written, spellings = pl.Series([value]), formats(value)
    if spellings or layout.time_format in (None, "number"):
        moment = parse_dates(written, layout.date_order, lambda _: "the filter")
    else:
        moment = parse_format(written, layout.time_format or "", lambda _: "the filter")
    times = parse_times(cells, table, layout)
    if times.dtype != pl.Datetime:
        raise OptionError(f"The column {cells.name!r} holds numbers, but {value!r} is a date.")
    if getattr(moment.dtype, "time_zone", None):
        if not getattr(times.dtype, "time_zone", None):
            raise OptionError(
                f"{value!r} has a UTC offset, but the column {cells.name!r} has none. Leave it out."
            )
    elif time_zone is not None and getattr(times.dtype, "time_zone", None):
        times = local_times(times, time_zone)
    times, moment = times.dt.replace_time_zone(None), moment.dt.replace_time_zone(None)
    if any("%M" not in spelling for spelling in spellings.values()):
        return times.dt.date(), moment.dt.date()
    if times.dtype != moment.dtype:
        return times.dt.cast_time_unit("ns"), moment.dt.cast_time_unit("ns")
    return times, moment
