"""The default algorithm: whichever recipe should be fastest for this data and question."""

from __future__ import annotations

import attrs

from seqframe import Run, hookimpl
from seqframe_plugins.algorithms.growth import frequent_items
from seqframe_plugins.algorithms.lapin import BitsetGrowth, Lapin
from seqframe_plugins.algorithms.prefixspan import PrefixSpan

_WORD_COST = 0.7  # of counting 64 items in a bitset, in items read from a suffix


@attrs.frozen
class Auto:
    """Choose the fastest recipe from cheap statistics of the data and the question."""

    @hookimpl
    def choose_parts(self, run: Run) -> list[str]:
        bitsets, why = _choose(run)
        run.note(self, f"chose {'lapin' if bitsets else 'prefixspan'}, because {why}")
        return (Lapin() if bitsets else PrefixSpan()).choose_parts()


def _choose(run: Run) -> tuple[bool, str]:
    """Whether to count by bitsets and not by reading suffixes, and why."""
    if run.counting.needs != "sequences":
        return False, "its projections also tell the matcher where to look for spans"
    if not run.threshold:
        return True, "it adapts to a threshold that is not known yet"
    if reason := BitsetGrowth().obstacle(run):
        return False, reason
    words, ahead = -(-len(frequent_items(run)) // 64), _items_ahead(run)
    facts = f"an occurrence has about {ahead:.0f} frequent items in reach, and {words} bitset words"
    return words * _WORD_COST <= ahead, facts


def _items_ahead(run: Run) -> float:
    """How many frequent items lie within reach after an average one."""
    database, holders = run.database, run.database.sequences_holding
    share = holders[holders >= run.min_sequences].sum() / max(1, holders.sum())
    ahead = len(database.items) / max(1, len(database)) / 2
    if run.timing.max_gap is not None:
        starts = database.sequence_starts
        filled = starts[1:] > starts[:-1]
        spans = database.times[starts[1:][filled] - 1] - database.times[starts[:-1][filled]]
        rate = len(database.items) / (spans.sum(dtype=float) + len(spans) or 1)
        ahead = min(ahead, rate * float(run.timing.max_gap))
    return float(share * ahead)
