"""Pattern growth under a max_gap that spans only a few items. The candidates are PrefixSpan's."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import attrs
import numpy as np

from seqframe import Candidates, Kept, Run, hookimpl
from seqframe.arrays import offsets
from seqframe_plugins.algorithms.growth import TableGrowth, frequent_items
from seqframe_plugins.algorithms.prefixspan import split

if TYPE_CHECKING:
    from seqframe_plugins.indexes.neighbours import Neighbours

# What fits the fields of the kernel's words.
MAX_REACH = 15
MAX_SEQUENCES = 2**20 - 1
MAX_EVENTS = 2**26


@attrs.frozen
class ShortGaps:
    """Pattern growth for sequences of single items under a short max_gap."""

    @hookimpl
    def choose_parts(self) -> list[str]:
        return ["neighbour-growth", "projection"]


@attrs.frozen
class NeighbourGrowth(TableGrowth):
    """Extend each prefix by the items that are frequent among the few after its ends."""

    def obstacle(self, run: Run) -> str | None:
        database, gap = run.database, run.timing.max_gap
        if gap is None or run.timing.min_gap or database.widest_event > 1:
            return "it needs max_gap, no min_gap and one item to an event"
        if len(database) > MAX_SEQUENCES or len(database.times) > MAX_EVENTS:
            return "the database is too large for its tables"
        if gap > MAX_REACH:
            from seqframe.reach import Reach

            ends = Reach(database, run.timing).gap_end
            if (ends - np.arange(len(ends))).max(initial=0) > MAX_REACH + 1:
                return f"max_gap spans more than {MAX_REACH} events"
        return super().obstacle(run)

    def extensions(self, run: Run, kept: Kept) -> Candidates:
        """Projects every extension as it counts it, and leaves the entries with their prefixes."""
        assert kept.source is not None
        (prefix, step, sequences, starts, sizes), kept.states[id(self)] = _tables(run).expand(
            run, kept.notes["starts"], kept.notes["sizes"], kept.source.states[id(self)]
        )
        return kept.extended(prefix, step, sequences=sequences, starts=starts, sizes=sizes)

    def units(self, run: Run, prefixes: Kept) -> Iterator[Kept]:
        assert prefixes.source is not None
        if prefixes.patterns.size == 1:
            starts, entries = _tables(run).slots.entries(run, prefixes.patterns.step, False)
            prefixes.source.states[id(self)], starts = entries, starts.astype(np.int32)
            prefixes.notes = {"starts": starts[:-1], "sizes": np.diff(starts)}
        return split(run, prefixes, offsets(prefixes.notes["sizes"]) // 2)


def _tables(run: Run) -> Neighbours:
    from seqframe_plugins.indexes.neighbours import Neighbours

    return run.memo(Neighbours, lambda: Neighbours.of(run, frequent_items(run)))
