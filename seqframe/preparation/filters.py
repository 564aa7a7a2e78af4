"""Conditions on a table's rows, such as `Quantity > 0`."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterable
from typing import Any

import polars as pl

from seqframe.errors import InputError, OptionError
from seqframe.reading import Layout, Table, parse_numbers
from seqframe.reading.dates import formats, parse_dates
from seqframe.reading.layout import find_column
from seqframe.reading.numbers import looks_numeric
from seqframe.reading.table import column
from seqframe.reading.times import parse_times

_CONDITION = re.compile(r"(.+?)(!=|<=|>=|==|!~|[=<>~])(.*)", re.DOTALL)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def passing(table: Table, layout: Layout, conditions: Iterable[str]) -> pl.Series | None:
    """Which rows meet all the conditions, or None if there are none."""
    wanted = None
    for condition in conditions:
        meets = _meets(table, layout, condition)
        wanted = meets if wanted is None else wanted & meets
        if not wanted.any():
            raise InputError(f"No row of {table.name} is left after the filter {condition!r}.")
    return wanted


def _meets(table: Table, layout: Layout, condition: str) -> pl.Series:
    match = _CONDITION.fullmatch(condition) if isinstance(condition, str) else None
    if not match:
        raise OptionError(
            f"The filter {condition!r} is not a column, one of = != < <= > >= ~ !~, and a value."
        )
    name, sign, value = map(str.strip, match.groups())
    value = re.sub(r"""^(['"])(.*)\1$""", r"\2", value)
    name = find_column(name, list(table.schema), table.name)
    cells = table.select(column(name)).to_series()
    if cells.dtype.is_nested():
        raise OptionError(f"The column {name!r} holds lists, which a filter cannot compare.")
    if sign in _ORDERS:
        return _ORDERS[sign](*_comparable(cells, value, table, layout)).fill_null(False)
    text = cells.cast(pl.String).str.strip_chars().fill_null("")
    if "~" in sign:
        try:
            found = text.str.contains(value)
        except pl.exceptions.PolarsError:
            raise OptionError(f"In {condition!r}, {value!r} is no regular expression.") from None
    elif formats(value) and not looks_numeric(value):
        found = operator.eq(*_comparable(cells, value, table, layout)).fill_null(False)
    else:
        found = text == (value.lower() if cells.dtype == pl.Boolean else value)
        if re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", value):  # 2.50 is 2.5, but 007 is not 7
            same = text.str.replace(",", ".").cast(pl.Float64, strict=False) == float(value)
            found |= same.fill_null(False) & (text.str.contains(r"\.|,..?$") | ("." in value))
    return ~found if "!" in sign else found


def _comparable(cells: pl.Series, value: str, table: Table, layout: Layout) -> tuple[Any, Any]:
    """The column and the value as numbers, or as datetimes."""
    if looks_numeric(value) and not cells.dtype.is_temporal():
        numbers = parse_numbers(cells, layout.decimal, table.place, table.points_may_group)
        return numbers, parse_numbers(pl.Series(cells.name, [value]))[0]
    moment = parse_dates(pl.Series([value]), layout.date_order, lambda _: "the filter")
    times = parse_times(cells, table, layout)
    if times.dtype != pl.Datetime:
        raise OptionError(f"The column {cells.name!r} holds numbers, but {value!r} is a date.")
    return times.dt.replace_time_zone(None), moment.dt.replace_time_zone(None)[0]
