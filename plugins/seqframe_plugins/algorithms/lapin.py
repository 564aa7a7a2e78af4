"""Pattern growth by last positions, after LAPIN (Yang, Wang and Kitsuregawa, 2007).

LAPIN counts without reading suffixes, because a table says which items follow each position. Here
the table is a bitset, so one vector addition counts 64 items, and it covers gaps too. The
candidates are PrefixSpan's.
"""

from __future__ import annotations

import attrs
import numpy as np

from seqframe import Kept, Proposals, Run, hookimpl
from seqframe_plugins.algorithms.prefixspan import units
from seqframe_plugins.indexes.projection import extensions

MAX_ITEMS = 64 * 64
MAX_TABLE_BYTES = 1 << 30
_LIGHTER = 8  # an end costs less here than in a scan, so a unit of work holds more of them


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
        if reason := obstacle(run):
            run.note(self, f"reads the suffixes instead, because {reason}")

    @hookimpl
    def generate_candidates(self, run: Run, kept: Kept) -> Proposals:
        from seqframe_plugins.indexes.bitsets import Tables, ends_of, tally

        if not kept.patterns.size:
            holders = run.database.sequences_holding
            items = np.flatnonzero(holders >= run.min_sequences)
            survivors = yield kept.extended(np.zeros_like(items), items, sequences=holders[items])
        elif not run.memo(id(self), lambda: obstacle(run)):
            prefix, step, notes = tally(run, kept.derive(run, ends_of))
            survivors = yield kept.extended(prefix, step, **notes)
        else:
            survivors = yield extensions(run, kept)

        prefixes = survivors.growing()
        if not len(prefixes):
            return
        if run.memo(id(self), lambda: obstacle(run)):
            yield from units(run, prefixes)
            return
        if prefixes.patterns.size == 1:  # the threshold may have risen since they were counted
            prefixes = prefixes[Tables.of(run).slot_of[prefixes.patterns.step] >= 0]
        yield from prefixes.split(prefixes.derive(run, ends_of).starts // _LIGHTER)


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
