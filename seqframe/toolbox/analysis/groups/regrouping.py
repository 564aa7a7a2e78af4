"""The p-values of a contrast, from shuffling the groups among the sequences."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from seqframe.arrays import Array
from seqframe.results.patterns import Patterns
from seqframe.toolbox.analysis.chance.maxima import MaximumTest
from seqframe.toolbox.analysis.chance.replay import Search, Unreplayable
from seqframe.toolbox.analysis.chance.rounds import Rounds, p_values, p_values_for
from seqframe.toolbox.analysis.chance.shuffles import REAL
from seqframe.toolbox.analysis.finding.lookup import Lookup
from seqframe.toolbox.analysis.groups.grouping import Grouping, Tally
from seqframe.toolbox.analysis.groups.splits import Keeper, best_scores

_SHUFFLES_AT_ONCE = 255  # Each takes a byte for each sequence.


def p_values_of(
    given: Any, lookup: Lookup, grouping: Grouping, chosen: Array, rounds: Rounds
) -> Array:
    """For each of the lookup's patterns and its `chosen` group. All are NaN if none can be had."""
    if not len(lookup.patterns):
        return np.zeros(0)
    try:
        search = Search.behind(given, lookup, rounds.pace, grouping.spelt())
        test = _Regrouping(lookup, grouping, rounds, search)
        known = test.by_holders(chosen) if lookup.run.counting.by_holders else test.by_counts()
    except Unreplayable as reason:
        reason.report()
        known = None
    return p_values_for(lookup, known)


def scored(
    lookup: Lookup,
    grouping: Grouping,
    rounds: Rounds,
    keep: Keeper | None = None,
    costs: Array | None = None,
) -> Array:
    """The best score of these patterns in each shuffle. `keep(rows, scores)` gets the real ones.

    Who holds a pattern does not depend on the groups, so one pass serves many shuffles. A best
    score is net of the pattern's cost, if there are `costs`.
    """
    maxima = []
    for low in range(1, max(rounds.shuffles, 1) + 1, _SHUFFLES_AT_ONCE):
        numbers = [REAL, *rounds.numbers[low : low + _SHUFFLES_AT_ONCE]]
        groupings = [grouping.shuffled(rounds.seed, number) for number in numbers]
        maxima.append(best_scores(lookup.paced(rounds.pace), groupings, keep, costs)[1:])
    return np.concatenate(maxima)


@attrs.frozen
class _Regrouping:
    """Both tests give a p-value for each of `lookup.known`."""

    lookup: Lookup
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
        best_scores(self.lookup.paced(self.rounds.pace), [self.grouping], keep)
        if search.uses_groups:
            bests = self.rounds.each(self._best_in, self.rounds.numbers[1:], "searches")
            return p_values(scores, np.fromiter(bests, float))
        whole = self.lookup.like(search.found, threads=self.lookup.run.threads)
        return p_values(scores, scored(whole, self.grouping, self.rounds))

    def by_counts(self) -> Array | None:
        """Under other schemes, patterns are counted in each shuffle's groups."""

        def found_in(number: int) -> Patterns:
            known = self.lookup.like(self._found(number)).known
            return attrs.evolve(known, counts=self._counter(known)(number))

        test = MaximumTest(self.rounds, self._counter)
        return test.of(self.lookup.known, test.finalists(found_in)).p_values

    def _found(self, number: int) -> Patterns:
        if self.search is None:
            return self.lookup.patterns
        if number == REAL or not self.search.uses_groups:
            return self.search.found
        return self.search.on(self.lookup.database, self._grouping(number).spelt())

    def _best_in(self, number: int) -> float:
        lookup = self.lookup.like(self._found(number))
        return float(best_scores(lookup, [self._grouping(number)])[0])

    def _counter(self, patterns: Patterns) -> Callable[[int], Array]:
        lookup = self.lookup.like(patterns)

        def unevenness(number: int) -> Array:
            tally = Tally.of(lookup, self._grouping(number))
            return _chi_squared(tally, self.grouping.target)

        return unevenness

    def _grouping(self, number: int) -> Grouping:
        return self.grouping.shuffled(self.rounds.seed, number)


def _chi_squared(tally: Tally, target: int | None) -> Array:
    """How far each count is from its share by the baselines: in the target, or at most."""
    counts = tally.counts.astype(float)
    shares = (tally.baselines / tally.baselines.sum())[:, None]
    expected = shares * counts.sum(axis=0)
    excess, variance = counts - expected, expected * (1 - shares)
    squares = np.divide(excess**2, variance, out=np.zeros_like(excess), where=variance > 0)
    return (squares * (excess > 0)).max(axis=0) if target is None else squares[target]
