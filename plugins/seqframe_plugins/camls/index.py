"""CAMLS's index: the times of each frequent itemset in each sequence."""

from __future__ import annotations

import attrs

from seqframe import JOIN, Candidates, Occurrences, Run, hookimpl
from seqframe_plugins.camls.itemsets import Appended


@attrs.frozen
class OccurrenceIndex:
    """Count a pattern's extensions by looking up each itemset's times in its sequences."""

    thread_safe = True
    honours = frozenset({"min_gap", "max_gap"})

    @hookimpl
    def locate_occurrences(self, run: Run, candidates: Candidates) -> Occurrences:
        from seqframe_plugins.camls.occurrences import Elements
        from seqframe_plugins.shared.vertical import count_by_id_lists

        if isinstance(candidates, Appended):
            group = candidates.source
            elements = Elements.of_itemsets(run, group.itemsets)
            lists = group.level.derive(run, elements.grow)
            pairs = candidates.generator, candidates.itemset
            return Occurrences(elements.count(run, group.level.patterns, lists, *pairs, group.rows))
        if run.database.widest_event > 1 and _joins_items(candidates):
            return Occurrences(count_by_id_lists(run, candidates))
        elements = Elements.of_items(run)
        lists = candidates.prefix_state(run, elements.grow)
        assert candidates.prefixes is not None
        pairs = candidates.prefix, candidates.step
        return Occurrences(elements.count(run, candidates.prefixes, lists, *pairs))


def _joins_items(candidates: Candidates) -> bool:
    """Whether an element grows item by item, as in the event-wise phase."""
    assert candidates.prefixes is not None
    return bool(candidates.step.max() >= JOIN or candidates.prefixes.steps.max(initial=0) >= JOIN)
