"""PrefixSpan's candidates, for sequences of single items with no max_gap or a short one."""

from __future__ import annotations

import attrs
import numpy as np

from seqframe import Candidates, Holders, Kept, Run, hookimpl
from seqframe.arrays import Array, Counts, offsets
from seqframe_plugins.shared.extensions import Found
from seqframe_plugins.shared.table_index import TableIndex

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
        return ["prefix-growth", "packed-suffixes", "projection"]


@attrs.frozen
class PackedSuffixes(TableIndex):
    """Count and project a prefix's extensions in one pass over suffixes of 16 bits an item."""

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

    def frequent_extensions(self, run: Run, kept: Kept) -> Found:
        from seqframe_plugins.packed.suffixes import frequent_suffixes

        return kept.derive(run, frequent_suffixes).expansion.found

    def every_extension(self, run: Run, candidates: Candidates) -> Found:
        from seqframe_plugins.packed.suffixes import whole_suffixes

        return candidates.prefix_state(run, whole_suffixes).expansion.found

    def work(self, run: Run, prefixes: Kept) -> Array:
        from seqframe_plugins.packed.suffixes import frequent_suffixes

        lengths = prefixes.derive(run, frequent_suffixes).lengths
        return offsets(lengths + _ITEMS_PER_PATTERN) // _ITEMS_PER_END

    @hookimpl
    def list_holders(self, run: Run, kept: Kept) -> Holders | None:
        from seqframe_plugins.packed.suffixes import frequent_suffixes, tracks_sequences

        if not self.serves(run) or not tracks_sequences(run):
            return None
        return kept.derive(run, frequent_suffixes).holders()

    @hookimpl
    def sum_weights(self, run: Run, candidates: Candidates, weights: Counts) -> Counts | None:
        from seqframe_plugins.packed.suffixes import frequent_suffixes, tracks_sequences
        from seqframe_plugins.shared.weighing import noted_sums

        if (known := noted_sums(run, candidates, weights)) is not None:
            return known
        if not self.serves(run) or not tracks_sequences(run):
            return None
        return Kept.of(candidates).derive(run, frequent_suffixes).sum_weights(weights)
