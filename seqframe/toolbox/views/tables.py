"""The tables of match, rules and contrast, for people to read."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import IO

import polars as pl

from seqframe.notation import ARROWS, parse, printable
from seqframe.writing.formats import ON_A_TERMINAL

_PATTERNS = ("pattern", "prefix", "outcome")  # the columns that hold patterns


def flattened(frame: pl.DataFrame) -> pl.DataFrame:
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


def write_aligned(frame: pl.DataFrame, file: IO[bytes]) -> None:
    """Write aligned columns: to a terminal, only the first rows."""
    shown = flattened(frame.head(ON_A_TERMINAL) if file.isatty() else frame)
    columns = []
    for column in shown:
        spell = _spelling(column)
        cells = [printable(column.name), *("-" if v is None else spell(v) for v in column)]
        width, align = max(map(len, cells)), str.rjust if column.dtype.is_numeric() else str.ljust
        columns.append([align(cell, width) for cell in cells])
    for row in zip(*columns, strict=True):
        file.write(f"{'  '.join(row).rstrip()}\n".encode())
    if len(shown) < len(frame):
        note = f"\nThe first {len(shown)} of {len(frame):,} rows; -o FILE or a pipe gets all.\n"
        file.write(note.encode())


def _spelling(column: pl.Series) -> Callable[..., str]:
    if column.name in _PATTERNS:
        return cache(lambda text: ARROWS.show(parse(text)))
    if column.dtype.is_float() and column.name not in ("sequence", "start", "end"):
        return "{:.3f}".format
    if column.dtype.is_decimal():
        return "{:f}".format
    return lambda value: printable(str(value))
