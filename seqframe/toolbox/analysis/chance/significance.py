"""Whether patterns are commoner than they would be if order meant nothing."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

import attrs
import numpy as np
import polars as pl

from seqframe.arrays import Array
from seqframe.database import Database
from seqframe.database.clock import Duration
from seqframe.registry.keywords import takes
from seqframe.registry.options import LookupKeywords
from seqframe.results.frames import spelt
from seqframe.results.patterns import Patterns
from seqframe.toolbox.analysis.chance import replay
from seqframe.toolbox.analysis.chance.maxima import MaximumTest, Tested
from seqframe.toolbox.analysis.chance.replay import Search, Unreplayable
from seqframe.toolbox.analysis.chance.rounds import Rounds, p_values_for
from seqframe.toolbox.analysis.chance.shuffles import REAL, chance_of, shuffled
from seqframe.toolbox.analysis.finding.lookup import (
    GivenPatterns,
    Lookup,
    counting_keywords,
    inputs,
)
from seqframe.toolbox.pace import Pace

if TYPE_CHECKING:
    from seqframe.reading.sources import Data


@takes(LookupKeywords)
def significance(
    patterns: GivenPatterns,
    data: Data,
    shuffles: int = 99,
    seed: int = 0,
    *,
    time_limit: Duration | None = None,
    **keywords: Unpack[LookupKeywords],
) -> pl.DataFrame:
    """Each pattern's count against that in shuffled data, the least likely to be chance first.

    A shuffle deals each sequence's events out again over its own times. `expected` is the mean
    count in the shuffles, and `ratio` is `count` over it. Where order means nothing, the chance
    that any row has a `p_value` of 0.05 or less is at most 5%, although the patterns were mined
    from this data: their search is run again on each shuffle. If it cannot be, `p_value` is null.

    Parameters
    ----------
    patterns
        A result, a slice of it or its path. Patterns given as text count as chosen beforehand.
    data
        The data that they were mined from.
    shuffles
        The least `p_value` is 1 / (shuffles + 1). With 0, only the counts are given.
    seed
        One seed gives one answer.
    time_limit
        Raise `Stopped` after this many seconds, or a duration as '5m'.

    Examples
    --------
    >>> visits = [["tea", "cake"]] * 30
    >>> seqframe.significance(seqframe.mine(visits, 5), visits)["pattern", "p_value"].rows()
    [('<tea cake>', 0.01), ('<cake>', 1.0), ('<tea>', 1.0)]
    """
    pace = Pace.start(time_limit, "give fewer shuffles, or mine fewer patterns")
    given = replay.listed_once(patterns)
    options = {key: replay.listed_once(value) for key, value in keywords.items()}
    patterns, database = inputs(given, data, options)
    rounds = Rounds.of(shuffles, seed, pace, database, options.get("threads"))
    if shuffles:
        reading = {"ties": database.ties}
        database = replay.with_search_columns(patterns, data, database, options, reading)
    lookup = Lookup.start(patterns, database, options, pace)
    table = pl.DataFrame({"pattern": spelt(patterns), "count": lookup.counted().counts})
    if not shuffles:
        return table

    tested = _Shuffles(lookup, rounds).test(given)
    expected = pl.Series(lookup.spread(tested.expected))
    table = table.with_columns(
        expected=expected,
        ratio=(pl.col("count") / expected).fill_nan(None),
        p_value=pl.Series(p_values_for(lookup, tested.p_values), nan_to_null=True),
    )
    return table[np.argsort(-lookup.spread(tested.scores), kind="stable")]


@attrs.frozen
class _Shuffles:
    """The data and its shuffles, by number."""

    lookup: Lookup  # of the given patterns in the real data
    rounds: Rounds

    def test(self, given: Any) -> Tested:
        test = MaximumTest(self.rounds, self._counter, _typical_weight(self.lookup))
        try:
            search = Search.behind(given, self.lookup, self.rounds.pace)
            finalists = test.finalists(partial(self._found, search))
        except Unreplayable as reason:
            reason.report()
            finalists = []
        return test.of(self.lookup.known, finalists)

    def _data(self, number: int) -> Database:
        if number == REAL:
            return self.lookup.database
        return shuffled(self.lookup.database, chance_of(self.rounds.seed, number))

    def _found(self, search: Search | None, number: int) -> Patterns:
        if search is None:
            return self._counted(self.lookup.known, number)
        found = search.found if number == REAL else search.on(self._data(number))
        if counting_keywords(self.lookup.keywords):
            return self._counted(found, number)  # The keywords may count them another way.
        return found

    def _counter(self, patterns: Patterns) -> Callable[[int], Array]:
        lookup = self.lookup.like(patterns)
        return lambda number: lookup.on(self._data(number)).counted().counts

    def _counted(self, patterns: Patterns, number: int) -> Patterns:
        lookup = self.lookup.like(patterns, self._data(number))
        return attrs.evolve(lookup.known, counts=lookup.counted().counts[lookup.rows])


def _typical_weight(lookup: Lookup) -> float:
    """The weight of the sequence that an average part of a count comes from."""
    weights = lookup.run.weights
    if weights is None or not weights.values.any():
        return 1
    return float(np.average(weights.values, weights=weights.values.astype(float)) / weights.scale)
