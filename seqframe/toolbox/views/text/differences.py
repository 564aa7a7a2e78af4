"""What a contrast's search found, in as few columns for forty groups as for two."""

from __future__ import annotations

from collections.abc import Iterator

import polars as pl

from seqframe.notation import ARROWS, parse, printable
from seqframe.results.alignment import aligned
from seqframe.writing.formats import ON_A_TERMINAL

_NOTHING = "No pattern sets a group apart by more than chance would.\n"


def difference_text(table: pl.DataFrame, shortened: bool) -> Iterator[str]:
    """Each group's rows together, the group with the largest difference first."""
    if not len(table):
        yield _NOTHING
        return
    shown = table.head(ON_A_TERMINAL) if shortened else table
    tested = ["p_value"] if "p_value" in table.columns else []
    lines = [["group", "inside", "outside", *tested, "pattern"]]
    for rows in shown.partition_by("group", maintain_order=True):
        for row in rows.iter_rows(named=True):
            inside = row[f"support_{row['group']}"]
            outside = max(inside - row["difference"], 0)
            chance = [f"{row[column]:.3g}" for column in tested]
            pattern = ARROWS.show(parse(row["pattern"]))
            lines.append(
                [printable(row["group"]), f"{inside:.1%}", f"{outside:.1%}", *chance, pattern]
            )
    yield aligned(lines, left=[0, len(lines[0]) - 1]) + "\n"
    if len(shown) < len(table):
        yield f"\nThe first {len(shown)} of {len(table):,} rows; -o FILE or a pipe gets all.\n"
