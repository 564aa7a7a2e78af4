"""Find a table's header among its first rows, and name its columns."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from seqframe.reading.layout import NAMES, plain

HEADER_SEARCH = 50  # the rows among which a header is looked for


def find_header(rows: Sequence[Sequence[str | None]]) -> int:
    """The row that names all three roles, or else the first that is as wide as most are."""
    named = list(map(roles_named, rows))
    filled = [[n for n, cell in enumerate(row, 1) if cell and cell.strip()] for row in rows]
    widths = Counter(cells[-1] for cells in filled if cells)
    if len(NAMES) in named or not widths:
        return named.index(len(NAMES)) if widths else 0
    width = max(widths, key=lambda width: (widths[width], width))
    wide = (n for n, cells in enumerate(filled) if len(cells) > 1 and cells[-1] >= width)
    first = next(wide, next(n for n, cells in enumerate(filled) if cells))
    narrow_header = first > 0 and named[first - 1] > 1 >= named[first]
    return first - narrow_header


def roles_named(cells: Sequence[str | None]) -> int:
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
