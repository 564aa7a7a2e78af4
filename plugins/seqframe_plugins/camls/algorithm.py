"""CAMLS (DASFAA 2010): find the frequent itemsets, then grow patterns by whole itemsets."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator
from typing import TypeAlias

import attrs
import numpy as np

from seqframe import Candidates, Closure, Kept, Proposals, Run, hookimpl
from seqframe.arrays import Array, Codes
from seqframe_plugins.camls.itemsets import Generators, Itemsets, Joined
from seqframe_plugins.shared import joining
from seqframe_plugins.shared.joining import Partners

Phase: TypeAlias = Generator[Candidates, Kept, None]


@attrs.frozen
class Camls:
    """Frequent itemsets first, then patterns that grow by whole itemsets."""

    @hookimpl
    def choose_parts(self) -> list[str]:
        return ["itemset-join", "occurrence-index", "pruned-list", "non-generator"]


@attrs.frozen
class ItemsetJoin:
    """Find the frequent itemsets, then join the patterns that differ only in their last element."""

    thread_safe = True
    joins = "siblings"
    relies_on = Closure.CONTIGUOUS

    @hookimpl
    def start_run(self, run: Run) -> None:
        joining.note_weakening(run, self, "with no non-generators, every frequent itemset is tried")

    @hookimpl
    def generate_candidates(self, run: Run, kept: Kept) -> Proposals:
        if kept.patterns.size == 0:
            by_size = yield from _event_wise(run, kept)
            if len(by_size) > 1:
                yield from _sequence_wise(run, Itemsets(by_size))
            else:
                yield from by_size
        else:
            # Every itemset is one item, so no candidate contains another of its length, and the
            # classes need not wait for each other. The first unit to get here holds all items.
            items = run.memo(id(self), lambda: kept.patterns.step)
            generators, places = kept.growing(), np.flatnonzero(kept.extend)
            partners = _partners(run, kept, places, items, 0, len(kept.patterns.names))
            for rows, steps in partners.only(joining.frequent(run, generators)).pairs(run):
                yield from joining.units(run, (yield generators.extended(rows, steps)))


def _event_wise(run: Run, root: Kept) -> Generator[Candidates, Kept, list[Kept]]:
    """Apriori over itemsets. One that may not start a pattern may still come later in one."""
    by_size = []
    level = yield joining.single_items(run, root)
    while len(level):
        by_size.append(level)
        siblings = joining.sibling_partners(level.patterns)
        together = Partners.among(siblings.pool, (siblings.low[:, 1], siblings.high[:, 1]))
        parts = []
        for rows, steps in together.only(joining.frequent(run, level)).pairs(run):
            parts.append((yield level.extended(rows, steps)))
        if not parts:
            break
        level = joining.united(level, parts)
    return by_size


def _sequence_wise(run: Run, itemsets: Itemsets) -> Phase:
    """One length after another, and within a length the smaller candidates first."""
    every = np.arange(len(itemsets.names), dtype=np.int32)
    level, groups = itemsets.first_level()
    while groups:
        places = np.flatnonzero(level.extend)
        by_size = defaultdict(list)
        for group in groups:
            for width in range(1, itemsets.widest + 1):
                by_size[group.patterns.size + width].append((group, width))
        joined = Joined(groups[0].level, itemsets)
        for size in sorted(by_size):
            for group, width in by_size[size]:
                partners = _partners(run, level, places[group.rows], every, *itemsets.range(width))
                yield from _append(run, group, partners, joined)
        level, groups = joined.next_level(run)


def _append(run: Run, group: Generators, partners: Partners, joined: Joined) -> Phase:
    for rows, itemsets in partners.only(joining.frequent(run, group)).pairs(run):
        joined.add(group, (yield group.appended(run, rows, itemsets)))


def _partners(run: Run, level: Kept, rows: Array, every: Codes, first: int, stop: int) -> Partners:
    """For these rows of a level, their siblings' last elements, of those numbered `first:stop`."""
    if run.closure is not Closure.ALL:
        low, high = (np.full(len(rows), end) for end in np.searchsorted(every, [first, stop]))
        return Partners.among(every, (low, high))
    patterns = level.patterns
    classes = patterns.prefix.astype(np.int64) << 32
    low, high = np.searchsorted(classes | patterns.step, classes[rows] + [[first], [stop]])
    return Partners.among(patterns.step, (low, high))
