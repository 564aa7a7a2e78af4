"""Options that are a table of two columns: a file, a DataFrame, a mapping or a list of pairs."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from seqframe import InputError
from seqframe_plugins.constraints.naming import several


class Pairs(NamedTuple):
    rows: list[tuple[Any, Any]]
    place: str  # where they come from, for messages
    header: tuple[str, ...] = ()  # unknown column names, which may be a first row instead


def as_option(source: Any) -> Any:
    """The source as a value that can be read twice and, unless it is a frame, written to TOML."""
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    if source is None or hasattr(source, "columns"):
        return source
    if isinstance(source, Mapping) or hasattr(source, "items"):
        source = [(key, value) for key, values in source.items() for value in several(values)]
    return tuple(map(several, several(source)))


def read_pairs(source: Any, option: str, columns: tuple[str, str]) -> Pairs:
    """The rows of `as_option(source)`: from the columns of these names, or else the only two."""
    if isinstance(source, tuple):
        for row in source:
            if len(row) != 2:
                raise InputError(f"{option} holds {row!r}, not a pair ({', '.join(columns)}).")
        return Pairs(list(source), option)
    from seqframe.reading import read_table

    table = read_table(source)
    place = source if isinstance(source, str) else option
    spelt = {name.strip().casefold(): name for name in table.columns}
    if all(column in spelt for column in columns):
        return Pairs(table.select(spelt[column] for column in columns).rows(), place)
    if table.width != 2:
        raise InputError(
            f"{place} has the columns {', '.join(table.columns)}. "
            f"Give it just two, or name two of them {' and '.join(columns)}."
        )
    if columns[0] in list(spelt)[1:] or columns[1] in list(spelt)[:1]:
        table = table.select(table.columns[::-1])
    return Pairs(table.rows(), place, tuple(table.columns) if isinstance(source, str) else ())


def is_blank(cell: Any) -> bool:
    return cell is None or cell != cell or cell == ""
