"""A table as text, some whole lines at a time."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache

import polars as pl

from seqframe.notation import ARROWS, parse, printable
from seqframe.results.alignment import aligned
from seqframe.results.durations import in_words
from seqframe.results.numbers import in_full
from seqframe.writing.formats import ON_A_TERMINAL

_ROWS_AT_ONCE = 1 << 18
_TIME = "%F %T%.f"
_FORMULA = r"^\s*[-+=@]"  # how a cell starts if a spreadsheet would run it
_PATTERNS = ("pattern", "prefix", "outcome")  # the columns that hold patterns
_UNROUNDED = ("sequence", "start", "end")  # the columns whose numbers are the data's own


def json_lines(table: pl.DataFrame) -> Iterator[str]:
    """An object for each row."""
    for rows in _in_seconds(table).iter_slices(_ROWS_AT_ONCE):
        yield rows.write_ndjson()


def delimited(table: pl.DataFrame, separator: str, mark_utc: bool) -> Iterator[str]:
    """CSV. A leading tab keeps a spreadsheet from seeing a formula, and reading strips it."""
    table = _in_seconds(_flattened(table))
    text = pl.col(pl.String)
    formulas = {name: f"\t{name}" for name in table.columns if re.match(_FORMULA, name)}
    risky = formulas or any(cells.str.contains(_FORMULA).any() for cells in table.select(text))
    zoned = mark_utc and any(getattr(dtype, "time_zone", None) for dtype in table.dtypes)
    for start in range(0, max(len(table), 1), _ROWS_AT_ONCE):
        rows = table.slice(start, _ROWS_AT_ONCE)
        if risky:
            rows = rows.with_columns(text.str.replace(_FORMULA, "\t$0")).rename(formulas)
        yield rows.write_csv(
            include_header=start == 0,
            separator=separator,
            quote_style="non_numeric" if risky else "necessary",
            datetime_format=f"{_TIME}Z" if zoned else _TIME,
        )


def for_people(table: pl.DataFrame, shortened: bool) -> Iterator[str]:
    """Aligned columns: if `shortened`, only the first rows."""
    shown = _flattened(table.head(ON_A_TERMINAL) if shortened else table)
    shown = shown.with_columns(pl.col(pl.Datetime).dt.to_string(_TIME))
    rows = list(zip(*map(_cells, shown), strict=True))
    left = [number for number, column in enumerate(shown) if not is_amount(column)]
    yield aligned(rows, left) + "\n"
    if len(shown) < len(table):
        yield f"\nThe first {len(shown)} of {len(table):,} rows; -o FILE or a pipe gets all.\n"


def without_controls(text: str) -> str:
    """With no control character but tabs and line breaks."""
    return re.sub(r"[^\t\n]+", lambda cell: printable(cell[0]), text)


def is_amount(column: pl.Series) -> bool:
    """Whether it holds numbers or durations."""
    return column.dtype.is_numeric() or column.dtype == pl.Duration


def _in_seconds(table: pl.DataFrame) -> pl.DataFrame:
    """With each duration as a number of seconds, with which any program can reckon."""
    return table.with_columns(pl.selectors.duration().dt.total_seconds(fractional=True))


def _flattened(table: pl.DataFrame) -> pl.DataFrame:
    """With each list, and each category, as one cell of text."""
    columns = []
    for name, dtype in table.schema.items():
        if isinstance(dtype, pl.List):
            value = pl.element()
            text = (
                value.dt.to_string(_TIME) if dtype.inner == pl.Datetime else value.cast(pl.String)
            )
            columns.append(pl.col(name).list.eval(text).list.join(", "))
        elif isinstance(dtype, pl.Categorical | pl.Enum):
            columns.append(pl.col(name).cast(pl.String))
    return table.with_columns(columns)


def _cells(column: pl.Series) -> list[str]:
    spell = _spelling(column)
    return [printable(column.name), *("-" if value is None else spell(value) for value in column)]


def _spelling(column: pl.Series) -> Callable[..., str]:
    if column.name in _PATTERNS:
        return cache(lambda text: ARROWS.show(parse(text)))
    if column.dtype.is_float() and column.name.partition("_")[0] == "count":
        return in_full
    if column.dtype.is_float() and column.name not in _UNROUNDED:
        return "{:.3f}".format
    if column.dtype == pl.Duration:
        return lambda value: in_words(value.total_seconds())
    if column.dtype.is_decimal():
        return "{:f}".format
    return lambda value: printable(str(value))
