"""Which sequences hold given patterns: many are found by a search, and few by the matcher."""

from __future__ import annotations

from collections.abc import Iterator

import attrs
import numpy as np

from seqframe.arrays import Array, Counts, offsets, pieces
from seqframe.batch import CODE
from seqframe.engine.records import Holders
from seqframe.engine.run import Run
from seqframe.engine.weights import Weights
from seqframe.matching import Matcher
from seqframe.toolbox.analysis.finding.retracing import Listener, Retracing
from seqframe.toolbox.analysis.finding.tree import Tree
from seqframe.toolbox.pace import Progress

_FEWEST_PATTERNS = 200  # For fewer, the matcher is done before a search has started.
_PATTERNS_PER_LEVEL = 16  # A level costs a round of hooks, however few patterns it has.
_NODES_PER_PATTERN = 4  # The matcher leaps over the prefixes that nobody asks about.
_LONG = 200  # events in a sequence
_SAMPLE = 16  # patterns
_UNREAD = 0.75  # the share of the events that come after an early occurrence
_MARGIN = 0.5  # In similar data, few patterns fall below this share of the least support.
_HOLDERS_AT_ONCE = 1 << 24
_COUNTED_AT_ONCE = 1 << 28  # holders that are only counted, so that progress shows


def is_worth_a_search(run: Run, tree: Tree) -> bool:
    """Whether a search is likely to be faster than the matcher."""
    fewest = max(_FEWEST_PATTERNS, _PATTERNS_PER_LEVEL * tree.depth)
    if len(tree.nodes) < max(fewest, len(tree) // _NODES_PER_PATTERN):
        return False
    # An index may read all of a sequence, where the matcher leaps, and stops at an occurrence.
    lengths = np.diff(run.database.sequence_starts).astype(float)
    if not run.timing.limits & {"max_gap", "max_span"} and lengths.sum() > _LONG * len(lengths):
        return False
    most_events_lie_in_long_ones = np.square(lengths).sum() > _LONG * lengths.sum()
    return not (most_events_lie_in_long_ones and _occur_early(run, tree))


def _occur_early(run: Run, tree: Tree) -> bool:
    """Whether a sample of the patterns is found in the first part of most sequences."""
    database = run.database
    sample = tree.patterns[np.linspace(0, len(tree.nodes) - 1, _SAMPLE, dtype=np.int64)]
    starts, steps = sample.flat()
    found, events = Matcher.of(run).first_occurrences(starts, steps)
    last = events[np.cumsum(np.repeat(np.diff(starts), found)) - 1]
    unread = database.sequence_starts[database.sequence_of[last] + 1] - last
    return bool(unread.sum(dtype=float) > _UNREAD * _SAMPLE * len(database.times))


@attrs.frozen(eq=False)
class Finder:
    """A row is a place in `tree.nodes`. The earlier counts change only how fast an answer comes."""

    run: Run
    tree: Tree
    earlier: Array  # each row's count where it was last counted,
    baseline: float | None  # and the baseline there
    progress: Progress

    def find(self, weights: Weights | None = None, visit: Listener | None = None) -> Counts:
        """How many sequences hold each row, or what they weigh. `visit` gets each row once."""
        if not is_worth_a_search(self.run, self.tree):
            return self._match(weights, visit)
        whole = int(weights.values.sum()) if weights else len(self.run.database)
        baseline = self.baseline or whole or 1
        support = min(1, self.earlier.min() / baseline)
        threshold = max(1, int(support * whole * _MARGIN))
        earlier = self.earlier if threshold > 1 and whole == baseline else None
        search = Retracing(self.run, self.tree, weights, earlier, self.progress, visit)
        counts = search.counts(threshold)

        rest = np.flatnonzero(counts == 0)
        if threshold == 1:  # Nothing holds the rest.
            if visit and len(rest):
                visit(rest, Holders(np.zeros(len(rest) + 1, np.int64), np.zeros(0, np.int32)))
            self.progress.done += len(rest)
        elif len(rest):
            rare = attrs.evolve(self, tree=self.tree.pruned(rest), earlier=np.zeros(len(rest)))
            passed_on = (lambda rows, holders: visit(rest[rows], holders)) if visit else None
            counts[rest] = rare.find(weights, passed_on)
        return counts

    def _match(self, weights: Weights | None, visit: Listener | None) -> Counts:
        matcher, counts = Matcher.of(self.run), np.zeros(len(self.tree.nodes), np.int64)
        for rows in self._slices(_HOLDERS_AT_ONCE if weights or visit else _COUNTED_AT_ONCE):
            flat = self.tree.patterns[rows].flat()
            if not (weights or visit):
                counts[rows] = matcher.sequence_counts(*flat)
                continue
            holders = Holders(*matcher.sequences(*flat))
            counts[rows] = holders.totals(weights.values) if weights else np.diff(holders.starts)
            if visit:
                visit(rows, holders)
        return counts

    def _slices(self, room: int) -> Iterator[Counts]:
        """The rows, in runs that have about this many holders at most."""
        last_items = self.tree.step[self.tree.nodes] & CODE
        for low, high in pieces(offsets(self.run.database.sequences_holding[last_items]), room):
            yield np.arange(low, high)
            self.progress.done += high - low
