"""Pattern growth by last positions, after LAPIN (Yang, Wang and Kitsuregawa, 2007).

LAPIN counts without reading suffixes, because a table says which items follow each position. Here
the table is a bitset, so one vector addition counts 64 items, and it covers gaps too. The
candidates are PrefixSpan's.
"""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from seqframe import Candidates, Kept, Run, hookimpl
from seqframe_plugins.algorithms.growth import TableGrowth, frequent_items
from seqframe_plugins.algorithms.prefixspan import split

MAX_TABLE_BYTES = 1 << 30


def table_bytes(run: Run) -> int:
    """About how large the bitsets are."""
    kinds = 1 + (run.database.widest_event > 1)
    return len(run.database.items) * (len(frequent_items(run)) // 8 + 16) * kinds


@attrs.frozen
class Lapin:
    """Pattern growth that counts with bitsets of the items after each position."""

    @hookimpl
    def choose_parts(self) -> list[str]:
        return ["bitset-growth", "projection"]


@attrs.frozen
class BitsetGrowth(TableGrowth):
    """Extend each prefix by the items that its ends' bitsets show to be frequent."""

    def obstacle(self, run: Run) -> str | None:
        size = table_bytes(run)
        too_large = f"its bitsets would take {size / 2**20:,.0f} MB"
        return super().obstacle(run) or (too_large if size > MAX_TABLE_BYTES else None)

    def extensions(self, run: Run, kept: Kept) -> Candidates:
        from seqframe_plugins.indexes.bitsets import ends_of, tally

        prefix, step, notes = tally(run, kept.derive(run, ends_of))
        return kept.extended(prefix, step, **notes)

    def units(self, run: Run, prefixes: Kept) -> Iterator[Kept]:
        from seqframe_plugins.indexes.bitsets import ends_of

        return split(run, prefixes, prefixes.derive(run, ends_of).starts // 2)
