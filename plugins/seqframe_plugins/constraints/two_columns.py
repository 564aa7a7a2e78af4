"""Options that are a table of two columns: a file, a DataFrame, a mapping or a list of pairs."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs

from seqframe import InputError
from seqframe_plugins.constraints.naming import several

if TYPE_CHECKING:
    import polars as pl


class Pairs(NamedTuple):
    rows: list[tuple[Any, Any]]  # none has a blank cell
    place: str  # where they come from, for messages
    header: tuple[str, ...] = ()  # a file's unknown column names, which may be a first row instead


@attrs.frozen
class TwoColumns:
    """The option's name, and the usual names of its columns."""

    option: str
    key: str
    value: str

    def as_option(self, source: Any) -> str | tuple[tuple[Any, Any], ...] | None:
        """The source as a path or as pairs, which a configuration can hold."""
        if source is None:
            return None
        if isinstance(source, str | os.PathLike):
            return os.path.abspath(os.path.expanduser(source))
        if hasattr(source, "columns"):
            return tuple(self.read(source).rows)
        if hasattr(source, "items"):
            source = [(key, value) for key, values in source.items() for value in several(values)]
        rows = [row if isinstance(row, tuple) else several(row) for row in several(source)]
        for row in rows:
            if len(row) != 2:
                raise InputError(
                    f"{self.option} holds {row!r}, not a pair ({self.key}, {self.value})."
                )
        return tuple(_filled(rows))

    def read(self, source: Any) -> Pairs:
        """A table's rows: from the columns of the usual names, or else from its only two."""
        if isinstance(source, tuple):
            return Pairs(list(source), self.option)
        from seqframe.reading import read_table

        return self.in_table(read_table(source), source)

    def are_named_in(self, table: pl.DataFrame) -> bool:
        """Whether the table has columns of both the usual names."""
        return {self.key, self.value} <= {*_spelt(table)}

    def in_table(self, table: pl.DataFrame, source: Any) -> Pairs:
        """As `read`, for the table that was read from the source."""
        from_file = isinstance(source, str)
        place = source if from_file else self.option
        spelt = _spelt(table)
        if self.are_named_in(table):
            table = table[:, [spelt.index(self.key), spelt.index(self.value)]]
            return Pairs(_filled(table.rows()), place)
        if table.width != 2:
            raise InputError(
                f"{place} has the columns {', '.join(table.columns)}. "
                f"Give it just two, or name two of them {self.key} and {self.value}."
            )
        if spelt[1] == self.key or spelt[0] == self.value:
            table = table[:, [1, 0]]
        return Pairs(_filled(table.rows()), place, tuple(table.columns) if from_file else ())


def _spelt(table: pl.DataFrame) -> list[str]:
    return [name.strip().casefold() for name in table.columns]


def _filled(rows: Iterable[tuple[Any, ...]]) -> list[tuple[Any, Any]]:
    return [(key, value) for key, value in rows if not _is_blank(key) and not _is_blank(value)]


def _is_blank(cell: Any) -> bool:
    return cell is None or cell != cell or cell == ""
