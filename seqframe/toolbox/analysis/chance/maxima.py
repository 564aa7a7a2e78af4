"""Westfall and Young's test: set each pattern against the best that the search finds in a shuffle.

The real data and its shuffles all go through the same steps:

1. The search finds its patterns.
2. Those that stand out most from a few further shuffles, the *pilots*, become its finalists.
3. Each finalist is scored against its own values in all the other data sets.
4. The data set's maximum is the best of those scores.

Where chance alone is at work, the real maximum is therefore as likely to have one rank as another.
Only finalists are counted everywhere, so time and memory do not grow with all that shuffles find.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

import attrs
import numpy as np

from seqframe.arrays import Array
from seqframe.results.patterns import Patterns
from seqframe.toolbox.analysis.chance.rounds import Rounds, p_values
from seqframe.toolbox.analysis.chance.shuffles import REAL
from seqframe.toolbox.analysis.finding.union import united

_PILOTS = 12
_FINALISTS = 64  # of each data set
_NODES_AT_ONCE = 1 << 21  # of the results that are set against the pilots together
_LEAST_SKEW = 1e-3  # in units; the score's formula divides by it


@attrs.frozen
class Tested:
    """For each pattern: the shuffles' mean, and how far it stands out."""

    expected: Array
    scores: Array
    p_values: Array | None  # None if the search could not be replayed


@attrs.frozen
class MaximumTest:
    """`counter(patterns)(number)` gives each of them a value of 0 or more in that data set.

    The `unit` is about how much one sequence adds to a value.
    """

    rounds: Rounds
    counter: Callable[[Patterns], Callable[[int], Array]]
    unit: float = 1

    def of(self, given: Patterns, finalists: list[Patterns]) -> Tested:
        """Without `finalists` there are no p-values."""
        union, (rows, *finalist_rows) = united([given, *finalists])

        everywhere = _Moments(len(union))
        for values in self.rounds.each(self.counter(union), self.rounds.numbers, "counts"):
            if not everywhere.data_sets:
                real = values[rows]
            everywhere.add(values)

        mean, variance = everywhere.without(rows, real)
        scores = surprise(real, mean, variance, self.unit)
        if not finalists:
            return Tested(mean, scores, None)
        maxima = np.zeros(len(finalists))
        for number, (own, places) in enumerate(zip(finalists, finalist_rows, strict=True)):
            others = everywhere.without(places, own.counts)
            maxima[number] = surprise(own.counts, *others, self.unit).max(initial=0)
        # A real pattern that was no finalist must not beat those that were, as no shuffle's can.
        capped = np.minimum(scores, maxima[REAL])
        return Tested(mean, scores, p_values(capped, np.delete(maxima, REAL)))

    def finalists(self, found_in: Callable[[int], Patterns]) -> list[Patterns]:
        """`found_in(number)` is the search's answer in a data set, with the values as counts."""
        found = self.rounds.each(found_in, self.rounds.numbers, "searches")
        return [few for results in _bundled(found) for few in self._best_of(results)]

    def _best_of(self, results: list[Patterns]) -> Iterator[Patterns]:
        """Each result's finalists, in a trie that holds nothing else."""
        union, places = united(results)
        pilots = _Moments(len(union))
        if any(len(each) > _FINALISTS for each in results):
            first = len(self.rounds.numbers)
            for values in self.rounds.each(self.counter(union), range(first, first + _PILOTS)):
                pilots.add(values)
        for result, rows in zip(results, places, strict=True):
            best = result
            if len(result) > _FINALISTS:
                scores = surprise(result.counts, *pilots.of(rows), self.unit)
                best = result[np.argsort(-scores, kind="stable")[:_FINALISTS]]
            yield Patterns.from_steps(best.names, *best.flat(), best.counts, None)


def surprise(values: Array, mean: Array, variance: Array, unit: float) -> Array:
    """About minus the logarithm of the chance of so high a value, or 0 if it is not above the mean.

    This is Bennett's exponent. It is z² / 2 for a symmetric count, and grows more slowly for a
    skewed one, so that three sightings of a rare pattern do not outdo every common pattern. The
    skew is that of a binomial, Poisson or negative binomial count with this mean and variance.
    One unit of noise is added to both, so that a count that never varied has a finite score.
    """
    excess = np.maximum(values - mean, 0) / unit
    spread = variance / unit**2 + 1
    skew = np.maximum(2 * spread / (mean / unit + 1) - 1, _LEAST_SKEW)
    step = skew * excess / spread
    return spread / skew**2 * ((1 + step) * np.log1p(step) - step)


class _Moments:
    """The mean and the variance of each pattern's values, over the data sets so far."""

    def __init__(self, patterns: int) -> None:
        self.data_sets = 0
        self._sums = np.zeros(patterns)
        self._squares = np.zeros(patterns)

    def add(self, values: Array) -> None:
        self.data_sets += 1
        self._sums += values
        self._squares += np.square(values, dtype=float)

    def of(self, rows: Array) -> tuple[Array, Array]:
        return _mean_and_variance(self._sums[rows], self._squares[rows], self.data_sets)

    def without(self, rows: Array, own: Array) -> tuple[Array, Array]:
        """Leave one data set out. In its own variance, an outlier would hide itself."""
        squares = self._squares[rows] - np.square(own, dtype=float)
        return _mean_and_variance(self._sums[rows] - own, squares, self.data_sets - 1)


def _mean_and_variance(sums: Array, squares: Array, data_sets: int) -> tuple[Array, Array]:
    mean = np.maximum(sums, 0) / data_sets
    return mean, np.maximum(squares / data_sets - mean**2, 0)


def _bundled(results: Iterable[Patterns]) -> Iterator[list[Patterns]]:
    """As many at a time as fit in a modest amount of memory. They share most of their patterns."""
    bundle, nodes = [], 0
    for result in results:
        bundle.append(result)
        nodes += len(result.parent)
        if nodes > _NODES_AT_ONCE:
            yield bundle
            bundle, nodes = [], 0
    if bundle:
        yield bundle
