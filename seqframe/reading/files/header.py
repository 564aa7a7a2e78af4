"""Find a table's header among its first rows, and name its columns."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

from seqframe.errors import InputError
from seqframe.reading.layout import NAMES, plain

HEADER_SEARCH = 50  # the rows among which a header is looked for

Row: TypeAlias = Sequence[str | None]


def find_header(rows: Sequence[Row], path: Path, format: str) -> int:
    """The number of the header among a table's first rows. Only titles may stand above it."""
    header = _likeliest_header(rows)
    data = _data_above(rows, header)
    if data is not None:
        raise InputError(
            f"In {path}, row {header + 1} looks like the header, but row {data + 1} above it looks "
            f"like part of a table. Move the header up, or say how many rows precede it, as in "
            f"--from {format}:skip_rows={header}."
        )
    return header


def _likeliest_header(rows: Sequence[Row]) -> int:
    """The row that names three roles or two and no more, or else the first as wide as most are."""
    named = list(map(roles_named, rows))
    filled = [[n for n, cell in enumerate(row, 1) if cell and cell.strip()] for row in rows]
    widths = Counter(cells[-1] for cells in filled if cells)
    if not widths:
        return 0
    if len(NAMES) in named:
        return named.index(len(NAMES))
    width = max(widths, key=lambda width: (widths[width], width))
    wide = (n for n, cells in enumerate(filled) if len(cells) > 1 and cells[-1] >= width)
    first = next(wide, next(n for n, cells in enumerate(filled) if cells))
    for number, cells in enumerate(filled):
        is_pair_of_names = named[number] == len(cells) == 2
        if is_pair_of_names and named[first] < 2 and cells[-1] >= width:
            return number
    if first == 0:
        return first
    is_narrow_header = named[first - 1] > 1 >= named[first]
    # pandas leaves the cells above an index empty, so a Series has a header such as `,group`.
    heads_series = filled[first - 1] == [len(filled[first])] == [width] and not named[first]
    return first - 1 if is_narrow_header or heads_series else first


def _data_above(rows: Sequence[Row], header: int) -> int | None:
    """A row above the header that is filled like those below it, or starts a block as wide."""
    if not header:
        return None
    columns = _filled(rows[header])
    named = {n for n in columns if roles_named([rows[header][n]])}
    below = [row for row in rows[header + 1 :] if len(_filled(row)) >= min(len(columns), 2)]
    needed = named if len(named) > 1 else columns.intersection(*map(_filled, below))
    numeric = needed.intersection(*map(_with_digits, below)) if below else set()
    wide = []
    for number, row in enumerate(rows[:header]):
        if len(needed) > 1 and needed <= _filled(row) and numeric <= _with_digits(row):
            return number
        if len(columns) >= len(NAMES) and columns <= _filled(row):
            wide.append(number)
    return wide[0] if len(wide) > 1 else None


def _filled(row: Row) -> set[int]:
    return {n for n, cell in enumerate(row) if cell and cell.strip()}


def _with_digits(row: Row) -> set[int]:
    return {n for n, cell in enumerate(row) if cell and re.search("[0-9]", cell)}


def roles_named(cells: Row) -> int:
    """For how many of sequence, time and item these cells hold a usual name."""
    short = [plain(cell) for cell in cells if cell and len(cell) < 40]
    return sum(any(map(re.compile("|".join(tiers)).fullmatch, short)) for tiers in NAMES.values())


def name_columns(header: Iterable[str | None]) -> list[str]:
    """Distinct names for a header's cells: a second `Variant` is `Variant (2)`."""
    names: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for number, cell in enumerate(header, 1):
        name = base = " ".join((cell or "").split()) or f"column {number}"
        while name in names:
            seen[base] += 1
            name = f"{base} ({seen[base] + 1})"
        names[name] = None
    return list(names)
