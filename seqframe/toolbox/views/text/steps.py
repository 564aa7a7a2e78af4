"""The table of `steps` for people: a block for each pattern, and what stands out in it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeAlias

from seqframe.notation import ARROWS, parse
from seqframe.results.alignment import aligned
from seqframe.results.numbers import with_commas
from seqframe.toolbox.views.cells import as_text
from seqframe.toolbox.views.labels import shortened

if TYPE_CHECKING:
    import polars as pl

Row: TypeAlias = dict[str, Any]

_ON_A_TERMINAL = 4  # patterns
_WIDEST_NAME = 26
_BAR = 10  # characters
_HEADINGS = ("step", "", "sequences", "", "share", "median_wait", "p90_wait")


def funnel_text(table: pl.DataFrame, only_first: bool) -> Iterator[str]:
    """Some whole lines at a time: if `only_first`, for only the first patterns."""
    total = (table["step"] == 1).sum()
    shown = min(total, _ON_A_TERMINAL) if only_first else total
    for number, rows in enumerate(islice(_by_pattern(table), int(shown))):
        yield f"\n{_block(rows)}" if number else _block(rows)
    if shown < total:
        yield f"\nThe first {shown} of {total:,} patterns; --top N, -o FILE or a pipe gets more.\n"


def _by_pattern(table: pl.DataFrame) -> Iterator[list[Row]]:
    rows: list[Row] = []
    for row in table.iter_rows(named=True):
        if rows and row["step"] == 1:
            yield rows
            rows = []
        rows.append(row)
    yield rows


def _block(rows: list[Row]) -> str:
    names = [ARROWS.show((element,)) for element in parse(rows[0]["pattern"])]
    names = shortened(names, _WIDEST_NAME)
    most = max(row["sequences"] for row in rows) or 1
    cells = [_HEADINGS]
    for row, name in zip(rows, names, strict=True):
        bar = "█" * round(_BAR * row["sequences"] / most)
        share = as_text(row["share"], ".1%")
        waits = as_text(row["median_wait"]), as_text(row["p90_wait"])
        cells.append((str(row["step"]), name, with_commas(row["sequences"]), bar, share, *waits))
    return "\n".join([aligned(cells, left=[1, 3]), *_findings(rows, names), ""])


def _findings(rows: list[Row], names: list[str]) -> Iterator[str]:
    """Where the most sequences are lost, and where the median wait is longest."""
    later = range(1, len(rows))
    lost = {n: rows[n - 1]["sequences"] - rows[n]["sequences"] for n in later}
    waits = {n: rows[n]["median_wait"] for n in later if rows[n]["median_wait"]}
    if max(lost.values(), default=0) > 0:
        worst = max(lost, key=lost.__getitem__)
        # Weights have nine digits, so any further ones come from the subtraction.
        part, whole = with_commas(round(lost[worst], 9)), with_commas(rows[worst - 1]["sequences"])
        yield f"Largest drop: {part} of {whole} do not get to step {worst + 1}, {names[worst]}."
    if waits:
        slowest = max(waits, key=waits.__getitem__)
        wait = as_text(waits[slowest])
        yield f"Longest wait: a median of {wait} for step {slowest + 1}, {names[slowest]}."
