"""Tables to files: event logs, matches, rules and comparisons."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeAlias

from seqframe.errors import OptionError
from seqframe.writing.files import Target, whole
from seqframe.writing.formats import format_of, suffix_of

if TYPE_CHECKING:
    import polars as pl

# Gives a table's lines for people. If told that they go to a terminal, it gives only the first.
Layout: TypeAlias = Callable[["pl.DataFrame", bool], Iterator[str]]

# The first of each is the default.
DATA_FORMATS = ("csv", "tsv", "parquet", "jsonl")  # these can be read again
TABLE_FORMATS = ("table", *DATA_FORMATS)


def table_format(path: Target, format: str | None, choices: Sequence[str]) -> str:
    """The one of `choices` that is asked for, or else the one that the path's suffix names."""
    asked = format or suffix_of(path) or choices[0]
    name = asked if asked in choices else format_of(path, format)
    if name not in choices:
        raise OptionError(f"Cannot write a table as {asked}. Use {', '.join(choices)}.")
    return name


def write_table(
    table: pl.DataFrame,
    path: Target,
    format: str,
    *,
    mark_utc: bool = False,
    for_people: Layout | None = None,
) -> None:
    """Write one of `TABLE_FORMATS`. With `mark_utc`, zoned times in CSV and TSV end in Z."""
    from seqframe.writing import table_text

    with whole(path) as file:
        if format == "parquet":
            held = io.BytesIO()  # so that a full disk is an OSError
            table.write_parquet(held)
            file.write(held.getbuffer())
            return
        terminal = file.isatty()
        if format == "table":
            texts = (for_people or table_text.for_people)(table, terminal)
        elif format == "jsonl":
            texts = table_text.json_lines(table)
        else:
            texts = table_text.delimited(table, "\t" if format == "tsv" else ",", mark_utc)
        for text in texts:
            shown = table_text.without_controls(text) if terminal else text
            file.write(shown.encode())
