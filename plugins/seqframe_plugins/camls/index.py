"""CAMLS's index: the times of each frequent itemset in each sequence."""

from __future__ import annotations

import attrs

from seqframe import JOIN, Candidates, Closure, Occurrences, Run, hookimpl
from seqframe_plugins.camls.levels import GENERATOR, ITEMSET, Levels
from seqframe_plugins.camls.non_generator import UNGAPPED


@attrs.frozen
class OccurrenceIndex:
    """Count a pattern's extensions by looking up each itemset's times in its sequences."""

    thread_safe = True
    honours = frozenset({"min_gap", "max_gap"})

    @hookimpl
    def locate_occurrences(self, run: Run, candidates: Candidates) -> Occurrences:
        from seqframe_plugins.camls.occurrences import Extension, ItemsetTimes
        from seqframe_plugins.shared.vertical import count_by_id_lists

        assert candidates.prefixes is not None
        notes = candidates.notes
        if ITEMSET in notes:  # The sequence-wise phase appends a whole itemset.
            levels = Levels.of(run)
            times = ItemsetTimes.of_itemsets(run, levels.itemsets)
            prefixes, lists_by = levels.generators.patterns, levels.generators.derive
            extension = Extension(run, times, prefixes, notes[GENERATOR], notes[ITEMSET])
        elif run.database.widest_event > 1 and _joins_items(candidates):
            # The event-wise phase, or another algorithm's candidates.
            return Occurrences(count_by_id_lists(run, candidates))
        else:  # Every element is one item.
            times = ItemsetTimes.of_items(run)
            prefixes, lists_by = candidates.prefixes, candidates.prefix_state
            extension = Extension(run, times, prefixes, candidates.prefix, candidates.step)

        if run.timing.max_gap is None:
            return Occurrences(extension.count(lists_by(run, times.earliest_ends)))
        if run.closure is Closure.ALL and prefixes.size:  # Then non-generators are kept.
            ungapped = extension.count(lists_by(run, times.earliest_ends))
            candidates.notes = {**notes, UNGAPPED: ungapped}
        return Occurrences(extension.count_within_gap(lists_by(run, times.every_end)))


def _joins_items(candidates: Candidates) -> bool:
    """Whether an element grows item by item, as in the event-wise phase."""
    assert candidates.prefixes is not None
    return bool(candidates.step.max(initial=0) >= JOIN or candidates.prefixes.joins.any())
