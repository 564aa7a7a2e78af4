"""Write the tables of match, rules and contrast."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import IO

import polars as pl
import polars.selectors as cs

from seqframe.errors import OptionError, suggest
from seqframe.files import Target, is_stream, whole
from seqframe.notation import ARROWS, parse, printable
from seqframe.writing import ON_A_TERMINAL, format_of

_FORMATS = ("table", "csv", "jsonl", "parquet")
_PATTERNS = ("pattern", "prefix", "outcome")  # the columns that hold patterns
_ROWS_AT_ONCE = 1 << 14


def table_format(path: Target, format: str | None) -> str:
    """The format that is asked for, or else the one that the path's suffix names."""
    name = format_of(path, format)
    if name not in _FORMATS and (format is not None or not is_stream(path)):
        raise OptionError(
            f"A table cannot be written as {name!r}.{suggest(name, _FORMATS)} "
            f"Give --to one of {', '.join(_FORMATS)}."
        )
    return name if name in _FORMATS else "table"


def write_table(frame: pl.DataFrame, path: Target, format: str) -> None:
    with whole(path) as file:
        if format == "parquet":
            frame.write_parquet(file)
        elif format == "table":
            _write_aligned(frame, file)
        else:
            file.writelines(map(str.encode, _chunks(frame, format, file.isatty())))


def _chunks(frame: pl.DataFrame, format: str, terminal: bool) -> Iterator[str]:
    if format == "csv":  # an apostrophe keeps a spreadsheet from running text as a formula
        frame = _flat(frame.with_columns(cs.string().str.replace(r"^([-+=@\t\r])", "'$1")))
    for low in range(0, max(1, len(frame)), _ROWS_AT_ONCE):
        some = frame.slice(low, _ROWS_AT_ONCE)
        if format == "csv":
            text = some.write_csv(include_header=not low, quote_style="non_numeric")
        else:
            text = some.write_ndjson()
        yield "\n".join(map(printable, text.split("\n"))) if terminal else text


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """With times as text, and a list of them as one cell."""

    def spelt(times: pl.Expr, kind: object) -> pl.Expr:
        return times.dt.to_string("%F %T%.f") if kind == pl.Datetime else times.cast(pl.String)

    columns = []
    for name, kind in frame.schema.items():
        if isinstance(kind, pl.List):
            columns.append(pl.col(name).list.eval(spelt(pl.element(), kind.inner)).list.join(", "))
        elif kind == pl.Datetime:
            columns.append(spelt(pl.col(name), kind))
    return frame.with_columns(columns)


def _write_aligned(frame: pl.DataFrame, file: IO[bytes]) -> None:
    shown = _flat(frame.head(ON_A_TERMINAL) if file.isatty() else frame)
    columns = []
    for column in shown:
        spell = _spelling(column)
        cells = [printable(column.name), *("-" if v is None else spell(v) for v in column)]
        width, align = max(map(len, cells)), str.rjust if column.dtype.is_numeric() else str.ljust
        columns.append([align(cell, width) for cell in cells])
    file.writelines(f"{'  '.join(row).rstrip()}\n".encode() for row in zip(*columns, strict=True))
    if len(shown) < len(frame):
        note = f"\nThe first {len(shown)} of {len(frame):,} rows; -o FILE or a pipe gets all.\n"
        file.write(note.encode())


def _spelling(column: pl.Series) -> Callable[..., str]:
    if column.name in _PATTERNS:
        return cache(lambda text: ARROWS.show(parse(text)))
    if column.dtype.is_float() and column.name not in ("sequence", "start", "end"):
        return "{:.3f}".format
    return lambda value: printable(str(value))
