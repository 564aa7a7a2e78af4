"""Count given patterns by mining again, in a search that admits only the nodes of their tree.

So they get the index that mining would choose, on all threads. The search has a threshold, which
is what makes indexes fast, and leaves the patterns below it to the matcher.
"""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import TypeAlias

import attrs
import numpy as np

from seqframe.api.composition import Engine
from seqframe.arrays import Array, Codes, Counts, gather
from seqframe.batch import Candidates, Kept
from seqframe.database import Condition, Numbers
from seqframe.database.timing import Timing
from seqframe.engine.records import Extensions, Holders, Support, Verdict
from seqframe.engine.run import Run
from seqframe.engine.weights import Weights
from seqframe.hookspecs import hookimpl
from seqframe.registry.options import IMPLIED
from seqframe.toolbox.analysis.tree import ROOT, Tree
from seqframe.toolbox.pace import Progress

# Receives places in `Tree.nodes` and those patterns' holders, on any of the run's threads.
Listener: TypeAlias = Callable[[Array, Holders], None]

_NODE = "node of the given patterns"  # a note
_FEWEST_PATTERNS = 200  # For fewer, the matcher is done before a search has started.
_PATTERNS_PER_LEVEL = 16  # A level costs a round of hooks, however few patterns it has.
_NODES_PER_PATTERN = 4  # The matcher leaps over the prefixes that nobody asks about.


def pays(tree: Tree) -> bool:
    """Whether a search is likely to be faster than the matcher."""
    fewest = max(_FEWEST_PATTERNS, _PATTERNS_PER_LEVEL * tree.depth)
    return len(tree.nodes) >= max(fewest, len(tree) // _NODES_PER_PATTERN)


def retrace(
    run: Run,
    tree: Tree,
    least: int,
    progress: Progress,
    weights: Weights | None = None,
    listener: Listener | None = None,
) -> Counts:
    """How many sequences hold each of `tree.nodes`, or what they weigh. Below `least` it is 0.

    The listener gets the holders of the others.
    """
    database = run.database
    fewest = weights.fewest_sequences(least) if weights else least
    if (database.sequences_holding[~tree.items] >= fewest).any():
        database = database.keep_items(tree.items)
    counts = np.zeros(len(tree), np.int64)
    given = GivenPatterns(tree, run.timing, run.conditions, weights, counts, progress, listener)
    plan = Engine([given], without=list(IMPLIED)).plan(database, least, threads=run.threads)
    plan.run.budget = run.budget
    try:
        plan.search(lambda *reported: None)
    finally:
        plan.run.finish()
    return counts.take(tree.nodes)


@attrs.frozen(eq=False)
class GivenPatterns:
    """Restate another run's question, admit only a tree's nodes, and write down their counts."""

    tree: Tree
    timing: Timing
    conditions: tuple[Condition, ...]
    weights: Weights | None
    counts: Counts
    progress: Progress
    listener: Listener | None
    thread_safe = True

    @property
    def needs_holders(self) -> bool:
        return self.listener is not None

    @hookimpl
    def limit_timing(self) -> Timing:
        return self.timing

    @hookimpl
    def restrict_occurrences(self) -> tuple[Condition, ...]:
        return self.conditions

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
        nodes = candidates.notes[_NODE]
        copies = self.tree.copies.take(nodes)
        wanted = (copies > 0) & (support.counts >= run.threshold)  # Lower counts are not exact.
        self.counts[nodes] = support.counts * wanted
        if self.listener is not None and wanted.any():
            self._tell(self.listener, run.holders(candidates[wanted]), nodes[wanted])
        self.progress.done += int(copies @ wanted)
        return Verdict(report=False, extend=self.tree.inner.take(nodes))

    def _tell(self, listener: Listener, holders: Holders, nodes: Codes) -> None:
        """A pattern that was given several times has its holders listed as often."""
        places = self.tree.places(nodes)
        if len(places) > len(nodes):
            lists = np.repeat(np.arange(len(nodes)), self.tree.copies[nodes])
            entries, starts = gather(holders.starts, lists)
            holders = Holders(starts, holders.sequences[entries])
        listener(places, holders)
