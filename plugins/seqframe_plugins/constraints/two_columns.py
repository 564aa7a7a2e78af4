"""Options that are a table of two columns: a file, a DataFrame, a mapping or a list of pairs."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any, NamedTuple

import attrs

from seqframe import InputError
from seqframe_plugins.constraints.naming import several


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

        table, from_file = read_table(source), isinstance(source, str)
        place = source if from_file else self.option
        spelt = [name.strip().casefold() for name in table.columns]
        if self.key in spelt and self.value in spelt:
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


def _filled(rows: Iterable[tuple[Any, ...]]) -> list[tuple[Any, Any]]:
    return [(key, value) for key, value in rows if not _is_blank(key) and not _is_blank(value)]


def _is_blank(cell: Any) -> bool:
    return cell is None or cell != cell or cell == ""
