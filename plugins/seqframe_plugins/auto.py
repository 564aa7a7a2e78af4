"""The default algorithm: whichever recipe should be fastest for this data and question."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from seqframe import Run, hookimpl
from seqframe_plugins.lapin.algorithm import Bitsets, Lapin, table_bytes
from seqframe_plugins.packed.algorithm import Packed, PackedSuffixes
from seqframe_plugins.prefixspan.algorithm import PrefixSpan
from seqframe_plugins.shared.table_index import frequent_items

_WORD_COST = 0.7  # of counting 64 items in a bitset, in items read from a suffix
_CACHED = 3 << 20  # bytes; random reads in a larger table cost about three times as much
_LIKELY_ITEMS = 512  # that turn out to be frequent
_LARGE = 16 << 20  # bytes


@attrs.frozen
class Auto:
    """Choose the fastest recipe from cheap statistics of the data and the question."""

    @hookimpl
    def choose_parts(self, run: Run) -> list[Any]:
        for own in filter(None, run.declared("recipe", "measure_patterns")):
            run.note(self, "chose the recipe that a measure brings")
            return own
        recipe, why = _choose(run if run.threshold else _at_a_likely_threshold(run))
        run.note(self, f"chose {type(recipe).__name__.lower()}, because {why}")
        return recipe.choose_parts()


def _at_a_likely_threshold(run: Run) -> Run:
    """For a run that finds its own threshold, as under top_k. A high one is quick in any case."""
    rarer = np.sort(run.database.sequences_holding)[:-_LIKELY_ITEMS]
    return run.fork(threshold=int(rarer.max(initial=0)) + 1, weights=None)


def _choose(run: Run) -> tuple[Lapin | Packed | PrefixSpan, str]:
    if run.counting.needs != "sequences":
        return PrefixSpan(), "its projections also tell where to look for spans"
    scan = PrefixSpan() if PackedSuffixes().obstacle(run) else Packed()
    if isinstance(scan, Packed) and run.timing.max_gap is not None and table_bytes(run) > _CACHED:
        return scan, "max_gap spans few items, and bitsets would be large"
    if len(run.database.items) < 2:
        return Lapin(), "there is no data to go by"
    if reason := Bitsets().obstacle(run):
        return scan, f"for lapin {reason}"
    if run.timing.window:
        return Lapin(), "its bitsets count exactly under a window"
    words, ahead = -(-len(frequent_items(run)) // 64), _items_ahead(run)
    facts = f"an end has about {ahead:.0f} frequent items in reach, or {words} bitset words"
    return Lapin() if words * _WORD_COST <= ahead else scan, facts


def _items_ahead(run: Run) -> float:
    """How many frequent items lie within reach after an average one."""
    database, holders = run.database, run.database.sequences_holding
    share = holders[holders >= run.min_sequences].sum() / max(1, holders.sum())
    sizes = np.diff(database.event_starts[database.sequence_starts]).astype(float)
    # Most ends lie in the long sequences, but large bitsets pay only if the usual one is long too.
    weights = sizes if table_bytes(run) < _LARGE else np.ones_like(sizes)
    ahead = (weights * sizes).sum() / max(1, weights.sum()) / 2
    if run.timing.max_gap is not None:
        starts = database.sequence_starts
        filled = starts[1:] > starts[:-1]
        spans = database.times[starts[1:][filled] - 1] - database.times[starts[:-1][filled]]
        rate = len(database.items) / (spans.sum(dtype=float) + len(spans) or 1)
        ahead = min(ahead, rate * float(run.timing.max_gap))
    return float(share * ahead)
