"""PrefixSpan's candidates, for sequences of single items with no max_gap or a short one."""

from __future__ import annotations

from collections.abc import Iterator

import attrs
import numpy as np

from seqframe import Candidates, Kept, Run, hookimpl
from seqframe.arrays import offsets
from seqframe_plugins.algorithms.growth import TableGrowth
from seqframe_plugins.algorithms.prefixspan import split

# What fits the fields of the kernels' words.
MAX_REACH = 15
MAX_SEQUENCES = 2**25 - 1
MAX_EVENTS = 2**26 - 1
_ITEMS_PER_END = 8  # cost about as much as one end does in a unit's weight
_ITEMS_PER_PATTERN = 24  # so that a unit of rare patterns stays small in memory too


@attrs.frozen
class Packed:
    """Pattern growth in projected databases of 16 bits an item."""

    @hookimpl
    def choose_parts(self) -> list[str]:
        return ["packed-growth", "projection"]


@attrs.frozen
class PackedGrowth(TableGrowth):
    """Extend each prefix by the items that are frequent in its packed projected database."""

    def obstacle(self, run: Run) -> str | None:
        database, gap = run.database, run.timing.max_gap
        if run.timing.min_gap or database.widest_event > 1:
            return "it needs one item to an event, and no min_gap"
        if len(database) > MAX_SEQUENCES or len(database.times) > MAX_EVENTS:
            return "the database is too large for its tables"
        if gap is not None and (gap > MAX_REACH or database.ties == "order"):
            from seqframe.reach import Reach

            ends = Reach(database, run.timing).gap_end
            if (ends - np.arange(len(ends))).max(initial=0) > MAX_REACH + 1:
                return f"max_gap spans more than {MAX_REACH} events"
        return super().obstacle(run)

    def extensions(self, run: Run, kept: Kept) -> Candidates:
        """Projects each extension as it counts it, and leaves the projections with the prefixes."""
        assert kept.source is not None
        places = (kept.notes[key] for key in ("starts", "sizes", "lengths"))
        kept.states[id(self)], found = kept.source.states[id(self)].expand(run, *places)
        prefix, step, sequences, starts, sizes = found
        return kept.extended(prefix, step, sequences=sequences, starts=starts, sizes=sizes)

    def units(self, run: Run, prefixes: Kept) -> Iterator[Kept]:
        from seqframe_plugins.indexes import packed

        assert prefixes.source is not None
        states, notes = prefixes.source.states, prefixes.notes
        if prefixes.patterns.size == 1:
            states[id(self)], notes = packed.Packed.of_items(run, prefixes.patterns.step)
        lengths = states[id(self)].lengths(notes["starts"], notes["sizes"])
        prefixes.notes = {"starts": notes["starts"], "sizes": notes["sizes"], "lengths": lengths}
        return split(run, prefixes, offsets(lengths + _ITEMS_PER_PATTERN) // _ITEMS_PER_END)
