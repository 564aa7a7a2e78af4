"""Pattern growth by last positions, after LAPIN (Yang, Wang and Kitsuregawa, 2007).

LAPIN counts without reading suffixes, because a table says which items follow each position. Here
the table is a bitset, so one vector addition counts 64 items, and it covers gaps too. The
candidates are PrefixSpan's.
"""

from __future__ import annotations

import attrs
import numpy as np

from seqframe import Kept, Proposals, Run, hookimpl
from seqframe_plugins.algorithms.prefixspan import PrefixGrowth

MAX_ITEMS = 64 * 64
MAX_TABLE_BYTES = 1 << 30


@attrs.frozen
class Lapin:
    """Pattern growth that counts with bitsets of the items after each position."""

    @hookimpl
    def choose_parts(self) -> list[str]:
        return ["bitset-growth", "projection"]


@attrs.frozen
class BitsetGrowth:
    """Extend each prefix by the items that its ends' bitsets show to be frequent."""

    thread_safe = True
    joins = None

    @hookimpl(trylast=True)
    def start_run(self, run: Run) -> None:
        if reason := run.memo(BitsetGrowth, lambda: obstacle(run)):
            run.note(self, f"reads the suffixes instead, because {reason}")

    @hookimpl
    def generate_candidates(self, run: Run, kept: Kept) -> Proposals:
        if run.memo(BitsetGrowth, lambda: obstacle(run)):
            yield from PrefixGrowth().generate_candidates(run, kept)
            return
        from seqframe_plugins.indexes.bitsets import ends_of, tally

        if kept.patterns.size:
            prefix, step, notes = tally(run, kept.derive(run, ends_of))
        else:
            holders = run.database.sequences_holding
            step = np.flatnonzero(holders >= run.min_sequences).astype(np.int32)
            prefix, notes = np.zeros_like(step), {"sequences": holders[step]}
        survivors = yield kept.extended(prefix, step, **notes)
        prefixes = survivors.growing()
        if len(prefixes):
            yield from prefixes.split(prefixes.derive(run, ends_of).starts // 4)


def frequent_items(run: Run) -> int:
    return int(np.count_nonzero(run.database.sequences_holding >= run.min_sequences))


def obstacle(run: Run) -> str | None:
    """Why bitsets cannot serve this run, if they cannot."""
    if unknown := sorted(run.timing.limits & {"max_span", "window"}):
        return f"bitsets do not hold {' or '.join(unknown)}"
    items, database = frequent_items(run), run.database
    size = len(database.items) * (items // 8 + 16) * (1 + (database.widest_event > 1))
    if items > MAX_ITEMS or size > MAX_TABLE_BYTES:
        return f"bitsets of {items:,} frequent items would take {size / 2**20:,.0f} MB"
    return None
