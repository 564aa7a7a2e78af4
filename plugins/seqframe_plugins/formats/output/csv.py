"""Results as CSV."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO, Any

import attrs

from seqframe import Patterns, hookimpl, reading, writing
from seqframe.notation import BRACKETS, parse, word


@attrs.frozen
class CsvFormat:
    """CSV: pattern, count, support and any measures. No cell is ever a formula."""

    thread_safe = True

    @hookimpl
    def write_patterns(self, batches: Iterable[Patterns], file: IO[bytes]) -> None:
        first, batches = writing.peek(batches)
        names = [*writing.COLUMNS, *map(_heading, first.measures)]
        file.write(f"{','.join(names)}\n".encode())
        style = attrs.evolve(BRACKETS, name=lambda name: word(name).replace('"', '""'))
        writing.write_lines(file, batches, style, _around)

    @hookimpl
    def read_patterns(self, path: Path) -> Patterns:
        writing.check_last_row(path)
        table = reading.read_table(path, format="csv")
        measures = writing.further_columns(table.columns)
        cells = table[:, [*map(table.columns.index, [*writing.COLUMNS, *measures])]].iter_rows()
        rows = (
            (parse(str(text)), _count(count), float(support or 0), *further)
            for text, count, support, *further in cells
        )
        return writing.patterns_from_rows(rows, measures)


def _around(count: float, support: float | None, measures: Mapping[str, float]) -> tuple[str, str]:
    cells = f"{count},{'' if support is None else support}"
    for value in measures.values():
        cells += f",{writing.in_full(value)}"
    return '"', f'",{cells}\n'


def _heading(name: str) -> str:
    """A leading tab keeps a spreadsheet from seeing a formula, and reading strips it."""
    if re.fullmatch(r"\w[\w.-]*", name):
        return name
    guard = "\t" if re.match(r"\s*[-+=@]", name) else ""
    return '"' + guard + name.replace('"', '""') + '"'


def _count(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    return int(cell) if cell.isdecimal() else float(cell)
