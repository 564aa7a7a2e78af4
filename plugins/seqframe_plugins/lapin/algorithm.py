"""Pattern growth by last positions, after LAPIN (Yang, Wang and Kitsuregawa, 2007).

LAPIN counts without reading suffixes, because a table says which items follow each position. Here
the table is a bitset, so one vector addition counts 64 items, and it covers gaps too. The
candidates are PrefixSpan's.
"""

from __future__ import annotations

import attrs
import numpy as np

from seqframe import Candidates, Holders, Kept, Run, hookimpl
from seqframe.arrays import Array, Counts
from seqframe_plugins.shared.extensions import Found
from seqframe_plugins.shared.table_index import TableIndex, frequent_items

MAX_TABLE_BYTES = 1 << 30
MAX_COPIES = 16  # of an average item, where windows are written out; the matcher needs none


def has_stretches(run: Run) -> bool:
    """Whether the tables are those of `stretches.py`."""
    has_itemsets = bool(run.timing.window) or run.database.widest_event > 1
    return has_itemsets and run.timing.max_gap is None


def table_bytes(run: Run) -> int:
    """About how large the bitsets are."""
    tables = 3 if has_stretches(run) else 1 + (run.database.widest_event > 1)
    return _positions(run) * (len(frequent_items(run)) // 8 + 16) * tables


def _positions(run: Run) -> int:
    """At least the length of the text. It repeats an item for each event whose window holds it."""
    database = run.database
    if not run.timing.window:
        return len(database.items)
    from seqframe.reach import Reach

    def in_windows() -> int:
        starts = database.event_starts
        return int((starts[Reach(database, run.timing).window_end] - starts[:-1]).sum())

    # Items may be excluded between two calls, which gives the run another database.
    return run.memo((_positions, database), in_windows)


@attrs.frozen
class Lapin:
    """Pattern growth that counts with bitsets of the items after each position."""

    @hookimpl
    def choose_parts(self) -> list[str]:
        return ["prefix-growth", "bitsets", "projection"]


@attrs.frozen
class Bitsets(TableIndex):
    """Count a prefix's extensions by adding up the bitsets of what follows each of its ends."""

    honours = TableIndex.honours | {"window"}

    def obstacle(self, run: Run) -> str | None:
        if {"window", "max_gap"} <= run.timing.limits:
            return "its tables do not hold a window together with max_gap"
        if _positions(run) > MAX_COPIES * len(run.database.items):
            return f"an item lies in more than {MAX_COPIES} events' windows on average"
        size = table_bytes(run)
        too_large = f"its bitsets would take {size / 2**20:,.0f} MB"
        return super().obstacle(run) or (too_large if size > MAX_TABLE_BYTES else None)

    def frequent_extensions(self, run: Run, kept: Kept) -> Found:
        from seqframe_plugins.lapin.bitsets import ends_of, tally, weighing_of

        return tally(run, kept.derive(run, ends_of), run.min_sequences, weighing_of(run, kept))

    def every_extension(self, run: Run, candidates: Candidates) -> Found:
        from seqframe_plugins.lapin.bitsets import Tables, ends_of, tally

        ends = candidates.prefix_state(run, ends_of)
        every_word = np.full_like(ends.active, Tables.of(run).all_words)
        return tally(run, attrs.evolve(ends, active=every_word), least=1)

    def work(self, run: Run, prefixes: Kept) -> Array:
        from seqframe_plugins.lapin.bitsets import ends_of

        return prefixes.derive(run, ends_of).starts // 2

    @hookimpl
    def list_holders(self, run: Run, kept: Kept) -> Holders | None:
        if not self.serves(run):
            return None
        from seqframe_plugins.lapin.bitsets import ends_of

        return kept.derive(run, ends_of).holders(run)

    @hookimpl
    def sum_weights(self, run: Run, candidates: Candidates, weights: Counts) -> Counts | None:
        if candidates.size == 1 or not self.serves(run):
            return None
        from seqframe_plugins.lapin.bitsets import ends_of
        from seqframe_plugins.shared.weighing import noted_sums

        if (known := noted_sums(run, candidates, weights)) is not None:
            return known
        return candidates.prefix_state(run, ends_of).sum_weights(run, candidates, weights)
