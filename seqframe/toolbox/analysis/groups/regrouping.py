"""The p-values of a contrast, from shuffling the groups among the sequences."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import attrs
import numpy as np

from seqframe.arrays import Array
from seqframe.database import Database
from seqframe.engine.records import Holders
from seqframe.results.patterns import Patterns
from seqframe.toolbox.analysis.chance import replay
from seqframe.toolbox.analysis.chance.maxima import MaximumTest
from seqframe.toolbox.analysis.chance.replay import Search, Unreplayable
from seqframe.toolbox.analysis.chance.rounds import REAL, Rounds, p_values, p_values_for
from seqframe.toolbox.analysis.finding.lookup import Lookup
from seqframe.toolbox.analysis.groups.grouping import Grouping, Tally
from seqframe.toolbox.analysis.groups.splits import Splits

_SHUFFLES_AT_ONCE = 255  # Each takes a byte for each sequence.


def p_values_of(
    given: Any,
    lookup: Lookup,
    database: Database,
    keywords: Mapping[str, Any],
    grouping: Grouping,
    chosen: Array,
    rounds: Rounds,
) -> Array:
    """For each of the lookup's patterns and its `chosen` group. All are NaN if none can be had."""
    patterns, search = lookup.patterns, None
    if not len(patterns):
        return np.zeros(0)
    try:
        if not replay.chosen_beforehand(given, patterns):
            search = Search.behind(patterns, database, keywords, rounds.pace, grouping.spelt())
        test = _Regrouping(lookup, database, keywords, grouping, rounds, search)
        known = test.by_holders(chosen) if lookup.run.counting.by_holders else test.by_counts()
    except Unreplayable as reason:
        reason.report()
        known = None
    return p_values_for(lookup, known)


def scored(
    lookup: Lookup,
    grouping: Grouping,
    rounds: Rounds,
    keep: Callable[[Array, Array], None],
    costs: Array | None = None,
) -> Array:
    """The best score of these patterns in each shuffle. `keep(rows, scores)` gets the real ones.

    Who holds a pattern does not depend on the groups, so one pass serves many shuffles. A best
    score is net of the pattern's cost, if there are `costs`.
    """
    maxima = []
    for low in range(1, max(rounds.shuffles, 1) + 1, _SHUFFLES_AT_ONCE):
        numbers = [REAL, *rounds.numbers[low : low + _SHUFFLES_AT_ONCE]]
        splits = Splits(lookup.run, [grouping.shuffled(rounds.seed, n) for n in numbers])

        def visit(rows: Array, holders: Holders, splits: Splits = splits) -> None:
            keep(rows, splits.scores(holders, None if costs is None else costs[rows]))

        rounds.pace.progress.done = 0
        lookup.paced(rounds.pace).visit_holders(visit)
        maxima.append(splits.maxima[1:])
    return np.concatenate(maxima)


@attrs.frozen
class _Regrouping:
    """Both tests give a p-value for each of `lookup.known`."""

    lookup: Lookup
    database: Database
    keywords: Mapping[str, Any]
    grouping: Grouping
    rounds: Rounds
    search: Search | None  # None if the patterns were chosen beforehand

    def by_holders(self, chosen: Array) -> Array:
        """Where a count depends only on which sequences hold the pattern."""
        search, sides = self.search, chosen[self.lookup.rows]
        scores = np.zeros(len(sides))

        def keep(rows: Array, found: Array) -> None:
            if self.grouping.target is None:
                scores[rows] = found[np.arange(len(rows)), sides[rows]]
            else:
                scores[rows] = found.max(axis=1)

        if search is None or (search.is_whole and not search.uses_groups):
            maxima = scored(self.lookup, self.grouping, self.rounds, keep)
            return p_values(scores, maxima)
        unshuffled = attrs.evolve(self.rounds, shuffles=0)
        scored(self.lookup, self.grouping, unshuffled, keep)
        if search.uses_groups:
            bests = self.rounds.each(self._best_in, self.rounds.numbers[1:], "searches")
            return p_values(scores, np.fromiter(bests, float))
        whole = self._lookup(search.found, self.lookup.run.threads)
        maxima = scored(whole, self.grouping, self.rounds, lambda *_: None)
        return p_values(scores, maxima)

    def by_counts(self) -> Array | None:
        """Under other schemes, patterns are counted in each shuffle's groups."""

        def found_in(number: int) -> Patterns:
            known = self._lookup(self._found(number)).known
            return attrs.evolve(known, counts=self._counter(known)(number))

        return MaximumTest(self.rounds, self._counter).of(self.lookup.known, found_in).p_values

    def _found(self, number: int) -> Patterns:
        if self.search is None:
            return self.lookup.patterns
        if number == REAL or not self.search.uses_groups:
            return self.search.found
        return self.search.on(self.database, self._grouping(number).spelt())

    def _best_in(self, number: int) -> float:
        lookup = self._lookup(self._found(number))
        splits = Splits(lookup.run, [self._grouping(number)])

        def visit(rows: Array, holders: Holders) -> None:
            splits.scores(holders)

        lookup.visit_holders(visit)
        return float(splits.maxima[0])

    def _counter(self, patterns: Patterns) -> Callable[[int], Array]:
        lookup = self._lookup(patterns)

        def unevenness(number: int) -> Array:
            tally = Tally.of(lookup, self.database, self._grouping(number))
            return _chi_squared(tally, self.grouping.target)

        return unevenness

    def _grouping(self, number: int) -> Grouping:
        return self.grouping.shuffled(self.rounds.seed, number)

    def _lookup(self, patterns: Patterns, threads: int = 1) -> Lookup:
        alike = replay.counted_as(patterns, self.lookup.patterns)
        lookup = Lookup.start(alike, self.database, {**self.keywords, "threads": threads})
        lookup.run.budget = self.rounds.pace
        return lookup


def _chi_squared(tally: Tally, target: int | None) -> Array:
    """How far each count is from its share by the baselines: in the target, or at most."""
    counts = tally.counts.astype(float)
    shares = (tally.baselines / tally.baselines.sum())[:, None]
    expected = shares * counts.sum(axis=0)
    excess, variance = counts - expected, expected * (1 - shares)
    squares = np.divide(excess**2, variance, out=np.zeros_like(excess), where=variance > 0)
    return (squares * (excess > 0)).max(axis=0) if target is None else squares[target]
