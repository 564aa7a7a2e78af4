"""Count given patterns by mining again, in a search that admits only the nodes of their tree.

So they get the index that mining would choose, on all threads. Indexes owe their speed to a
threshold, so the search has one, and says nothing of the patterns below it.
"""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import TypeAlias

import attrs
import numpy as np

from seqframe.api.composition import Engine
from seqframe.arrays import Array, Codes, Counts, gather, offsets, pieces
from seqframe.batch import Candidates, Kept
from seqframe.database import Condition, Numbers
from seqframe.database.timing import Timing
from seqframe.engine.records import Extensions, Holders, Support, Verdict
from seqframe.engine.run import Run
from seqframe.engine.weights import Weights
from seqframe.hookspecs import hookimpl
from seqframe.registry.options import IMPLIED
from seqframe.toolbox.analysis.finding.tree import ROOT, Tree
from seqframe.toolbox.pace import Progress

# Receives places in `Tree.nodes` and those patterns' holders, on any of the run's threads.
Listener: TypeAlias = Callable[[Array, Holders], None]

_NODE = "node of the given patterns"  # a note
_HOLDERS_AT_ONCE = 1 << 19  # They then stay in the processor's caches.
_WITNESSES = 16  # patterns of one batch whose counts are as before, if the data is the same


@attrs.define(eq=False)
class Retracing:
    """One search, and its plugin. It restates the question of the `asker`, but counts sequences."""

    asker: Run
    tree: Tree
    weights: Weights | None
    earlier: Array | None  # the counts of `tree.nodes`, if they may come from this very data
    progress: Progress
    listener: Listener | None
    _counts: Counts = attrs.field(init=False)  # by node
    _before: Counts = attrs.field(init=False)  # likewise the earlier ones
    thread_safe = True

    def counts(self, threshold: int) -> Counts:
        """How many sequences hold each of `tree.nodes`, or what they weigh. It is 0 if rare."""
        database, tree = self.asker.database, self.tree
        self._counts, self._before = np.zeros((2, len(tree)), np.int64)
        if self.earlier is not None:
            self._before[tree.nodes] = self.earlier
        fewest = self.weights.fewest_sequences(threshold) if self.weights else threshold
        if (database.sequences_holding[~tree.items] >= fewest).any():
            database = database.keep_items(tree.items)
        engine = Engine([self], without=list(IMPLIED))
        plan = engine.plan(database, threshold, threads=self.asker.threads)
        plan.run.budget = self.asker.budget
        try:
            plan.search(lambda *reported: None)
        finally:
            plan.run.finish()
        return self._counts.take(tree.nodes)

    @property
    def needs_holders(self) -> bool:
        return self.listener is not None

    @hookimpl
    def limit_timing(self) -> Timing:
        return self.asker.timing

    @hookimpl
    def restrict_occurrences(self) -> tuple[Condition, ...]:
        return self.asker.conditions

    @hookimpl
    def weigh_sequences(self) -> Numbers | None:
        return Numbers(self.weights.values, 1) if self.weights else None

    @hookimpl(wrapper=True)
    def find_extensions(self, kept: Kept) -> Generator[None, Extensions, Extensions]:
        found = yield
        candidates = found.candidates
        parents = kept.notes[_NODE] if kept.patterns.size else np.array([ROOT], np.int32)
        nodes = self.tree.follow(parents, candidates.prefix, candidates.step)
        candidates.notes = {**candidates.notes, _NODE: nodes}
        given = nodes != ROOT
        if given.all():
            return found
        sequences = None if found.sequences is None else found.sequences[given]
        return attrs.evolve(found, candidates=candidates[given], sequences=sequences)

    @hookimpl
    def check_constraints(self, run: Run, candidates: Candidates, support: Support) -> Verdict:
        nodes, counts = candidates.notes[_NODE], support.counts
        if candidates.size > 1:
            self._drop_margin(run, nodes, counts)
        if self.listener is None:
            self._record(run, candidates, counts)
        else:
            # An index may read the whole database for each slice, so none is smaller.
            room = max(_HOLDERS_AT_ONCE, len(run.database.items))
            for low, high in pieces(offsets(counts), room):
                self._record(run, candidates[low:high], counts[low:high])
        return Verdict(report=False, extend=self.tree.inner.take(nodes))

    def _record(self, run: Run, candidates: Candidates, counts: Counts) -> None:
        """Write down the given patterns' counts, and pass on their holders."""
        nodes, threshold = candidates.notes[_NODE], run.threshold
        copies = self.tree.copies.take(nodes)
        wanted = (copies > 0) & (counts >= threshold)  # Lower counts are not exact.
        if self.listener is not None and wanted.any():
            holders = run.holders(candidates[wanted])
            if run.threshold > threshold:  # Another thread raised it, so some holders may lack.
                self._record(run, candidates, counts)
                return
            self.listener(*self._with_copies(nodes[wanted], holders))
        self._counts[nodes] = counts * wanted
        self.progress.done += int(copies @ wanted)

    def _drop_margin(self, run: Run, nodes: Codes, counts: Counts) -> None:
        """If the counts are as before, so is the data, and no pattern will be rarer than it was."""
        earlier = self.earlier
        if earlier is None:
            return
        given = self.tree.copies.take(nodes) > 0
        if np.count_nonzero(given) >= _WITNESSES:
            self.earlier = None
            if (self._before[nodes] == counts)[given].all():
                run.raise_threshold(earlier.min())

    def _with_copies(self, nodes: Codes, holders: Holders) -> tuple[Codes, Holders]:
        """The nodes' places. A pattern that was given several times has its holders as often."""
        places = self.tree.places(nodes)
        if len(places) == len(nodes):
            return places, holders
        lists = np.repeat(np.arange(len(nodes)), self.tree.copies[nodes])
        entries, starts = gather(holders.starts, lists)
        return places, Holders(starts, holders.sequences[entries])
