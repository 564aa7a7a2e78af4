"""SPADE (Zaki, 2001): join the members of each equivalence class, depth first.

A class holds the patterns of one prefix `P`. The temporal join of `<P x>` and `<P y>` makes
`<P x y>` and `<P y x>`, and their equality join makes `<P (x y)>`.
"""

from __future__ import annotations

import attrs
import numpy as np

from seqframe import JOIN, Batch, Closure, Kept, Proposals, Run, hookimpl
from seqframe.arrays import Codes
from seqframe_plugins.shared import joining
from seqframe_plugins.shared.joining import Partners


@attrs.frozen
class Spade:
    """Equivalence classes, counted by joining vertical id-lists."""

    @hookimpl
    def choose_parts(self) -> list[str]:
        return ["class-join", "id-lists"]


@attrs.frozen
class ClassJoin:
    """Join the patterns that differ only in their last item."""

    thread_safe = True
    joins = "siblings"
    relies_on = Closure.CONTIGUOUS

    @hookimpl
    def start_run(self, run: Run) -> None:
        joining.note_weakening(run, self, "new elements come from the frequent pairs, as in cSPADE")

    @hookimpl
    def generate_candidates(self, run: Run, kept: Kept) -> Proposals:
        patterns = kept.patterns
        if patterns.size == 0:
            items = yield joining.single_items(run, kept)
            yield items
            return
        partners = joining.sibling_partners(patterns)
        if run.closure is Closure.CONTIGUOUS:
            # The first unit of work to get here is the class of all items.
            pairs = run.memo(id(self), lambda: _frequent_pairs(run, kept))
            if patterns.size > 1:
                partners = _with_pairs(partners, patterns, *pairs)
        growing = kept.extend & joining.frequent(run, kept)
        for rows, steps in partners.only(growing).pairs(run):
            survivors = yield kept.extended(rows, steps)
            yield from joining.units(run, survivors)


def _frequent_pairs(run: Run, items: Kept) -> tuple[Codes, Codes]:
    """`x` and `y` of every frequent `<x y>`, even where a constraint lets no pattern start so."""
    pairs = run.extensions(Kept.of(items.patterns)).candidates
    kept = np.isin(pairs.step, items.patterns.step)
    return items.patterns.step[pairs.prefix[kept]], pairs.step[kept]


def _with_pairs(siblings: Partners, patterns: Batch, first: Codes, second: Codes) -> Partners:
    """Under max_gap `<P x y>` may be frequent when `<P y>` is not, but `<x y>` always is."""
    alone = patterns.step < JOIN  # Only these end in an element of one item.
    last = patterns.step[alone]
    low, high = siblings.low.copy(), siblings.high.copy()
    # The first column holds the steps that start an element.
    low[alone, 0] = len(siblings.pool) + np.searchsorted(first, last)
    high[alone, 0] = len(siblings.pool) + np.searchsorted(first, last, "right")
    return Partners(np.concatenate([siblings.pool, second]), low, high)
