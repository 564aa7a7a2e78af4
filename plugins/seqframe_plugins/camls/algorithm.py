"""CAMLS (DASFAA 2010): find the frequent itemsets, then grow patterns by whole itemsets.

This folder uses the paper's words. An event is an itemset, which is an element once it is in a
pattern. A k-sequence is a pattern of k elements. A generator is a pattern here, not a plugin.

1. The event-wise phase finds the frequent itemsets with Apriori. Intra-event constraints, such as
   singletons, act here.
2. The sequence-wise phase joins two frequent k-sequences that share their first k - 1 elements.
   The candidate is the first, followed by the last element of the second. Inter-event constraints,
   such as max_gap, act here.

Only a generator may be the first of a join. A pattern that is frequent but for max_gap is flagged
as a non-generator: it is not reported, but may still be the second. So `<a c>` and the
non-generator `<a b>` make `<a c b>`, whose gaps may all be short enough.

Among the candidates of one length, one may contain another: `<a (b d) c>` contains `<a b c>`. So
the smaller come first, the infrequent go on the pruned list, and a candidate that contains one of
those is dropped uncounted. The occurrence index counts the rest.

Each `yield` of candidates has them pruned, counted and checked, and gives back what is kept.
"""

from __future__ import annotations

from collections.abc import Generator

import attrs
import numpy as np

from seqframe import Candidates, Closure, Kept, Proposals, Run, hookimpl
from seqframe.arrays import Array, Codes
from seqframe_plugins.camls.levels import Itemsets, Levels
from seqframe_plugins.shared import joining
from seqframe_plugins.shared.joining import Partners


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
        if kept.patterns.size > 0:
            # The first unit of work to get here holds every frequent item.
            items = run.memo(id(self), lambda: kept.patterns.step)
            yield from _sequence_wise_by_class(run, kept, items)
            return
        by_width = yield from _event_wise(run, kept)
        if len(by_width) > 1:
            yield from _sequence_wise(run, Itemsets(by_width))
        elif by_width:
            yield by_width[0]


def _event_wise(run: Run, empty: Kept) -> Generator[Candidates, Kept, list[Kept]]:
    """Return the frequent itemsets of one item, of two items, and so on."""
    by_width = []
    itemsets = yield joining.single_items(run, empty)
    while len(itemsets):
        by_width.append(itemsets)
        # An itemset that may not start a pattern grows too, because it may come later in one.
        partners = joining.itemset_partners(itemsets.patterns).only(joining.frequent(run, itemsets))
        wider = []
        for rows, items in partners.pairs(run):
            survivors = yield itemsets.extended(rows, items)
            if len(survivors):
                wider.append(survivors)
        if not wider:
            break
        itemsets = joining.united(itemsets, wider)
    return by_width


def _sequence_wise(run: Run, itemsets: Itemsets) -> Proposals:
    """Make the (k + 1)-sequences from the k-sequences, until no generator is left."""
    levels = Levels.begin(run, itemsets)
    while levels.advance(run):
        generator_rows = np.flatnonzero(levels.sequences.extend)
        for group, width in levels.smallest_first():
            rows = generator_rows[group.rows]
            partners = _partners(run, levels.sequences, rows, itemsets.of_width(width))
            for firsts, elements in partners.only(joining.frequent(run, group.kept)).pairs(run):
                survivors = yield levels.candidates(run, group, firsts, elements)
                levels.add(survivors)


def _sequence_wise_by_class(run: Run, sequences: Kept, items: Codes) -> Proposals:
    """The same phase when every frequent itemset is one item.

    No candidate then contains another of its length. So the k-sequences of one prefix need not wait
    for the others, and each such class becomes a unit of work.
    """
    generators = sequences.growing()
    partners = _partners(run, sequences, np.flatnonzero(sequences.extend), items)
    for firsts, elements in partners.only(joining.frequent(run, generators)).pairs(run):
        survivors = yield generators.extended(firsts, elements)
        yield from joining.units(run, survivors)


def _partners(run: Run, sequences: Kept, rows: Array, elements: Codes) -> Partners:
    """For these generators, those of the ascending `elements` that end a sequence of one prefix."""
    if run.closure is Closure.ALL:
        return joining.last_steps(sequences.patterns, rows, elements[0], elements[-1])
    # No non-generators were kept, so a partner may be missing.
    low = np.zeros(len(rows), np.int64)
    return Partners.among(elements, low, low + len(elements))
