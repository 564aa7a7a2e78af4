"""The search of a contrast that is given no patterns: what sets each group apart, said once.

The candidates are chosen without a look at the groups. They are therefore the same in every
shuffle, and their best score there makes a p-value valid for whichever of them are shown.
"""

from __future__ import annotations

import attrs
import numpy as np

from seqframe.api.composition import Engine
from seqframe.arrays import Array
from seqframe.database import Database
from seqframe.engine.budget import to_threads
from seqframe.engine.records import Holders
from seqframe.errors import OptionError
from seqframe.results.patterns import Patterns
from seqframe.toolbox.analysis.chance import replay
from seqframe.toolbox.analysis.chance.rounds import Rounds, p_values
from seqframe.toolbox.analysis.finding.lookup import Lookup, counted_as
from seqframe.toolbox.analysis.finding.union import united
from seqframe.toolbox.analysis.groups.grouping import Grouping
from seqframe.toolbox.analysis.groups.regrouping import scored
from seqframe.toolbox.pace import Pace

# The candidates are the commonest patterns of any size, and the commonest up to each small size.
_SMALL_SIZES = 4
_MOST_A_SIZE = 20_000
_FEWEST_A_SIZE = 500
_HOLDERS_A_SIZE = 8_000_000  # Large data gets fewer candidates.

_MOST_A_GROUP = 10
_MARGIN = 1  # by which a row's score exceeds its cost. Chance gets that far in few data sets.
_DISCOUNT = 0.9  # of a score for each item, so that a longer pattern must do clearly better
_NEW_SHARE = 0.5  # of a row's difference, which the rows chosen before must leave unexplained

_RANKING = ("top-k", "by", "at-least")


def differences(
    engine: Engine, database: Database, grouping: Grouping, rounds: Rounds, threads: int | None
) -> tuple[Patterns, Array, Array | None]:
    """The patterns to show, the group that each sets apart, and their p-values."""
    candidates = _candidates(engine, database, rounds.pace, to_threads(threads))
    lookup = Lookup.start(candidates, database, {"threads": threads}, rounds.pace)

    # The best of n tries scores about log(n) by chance. A pattern is charged only for those that
    # are no larger, so that thousands of long patterns do not drown a short one.
    sizes = np.diff(candidates.flat()[0])
    costs = np.log(np.cumsum(np.bincount(sizes))[sizes] * grouping.side_count)
    scores = np.zeros((len(candidates), grouping.side_count))
    maxima = scored(lookup, grouping, rounds, scores.__setitem__, costs)

    hurdles = costs + _MARGIN
    hopeful = np.flatnonzero((scores > hurdles[:, None]).any(axis=1))
    lookup = lookup.like(candidates[hopeful], threads=lookup.run.threads)
    weights = lookup.run.sequence_weights.values.astype(float)
    choice = _Choice(lookup.holders(), weights, hurdles[hopeful], _DISCOUNT ** sizes[hopeful])

    chosen = [
        (row, side)
        for side in rounds.pace.through(range(grouping.side_count), "groups")
        for row in hopeful[choice.of(scores[hopeful, side], grouping.sides == side)]
    ]
    rows, sides = np.array(chosen, np.int64).reshape(-1, 2).T
    groups = sides if grouping.target is None else np.full(len(rows), grouping.target)
    tested = p_values(scores[rows, sides] - costs[rows], maxima) if rounds.shuffles else None
    return candidates[rows], groups, tested


def _candidates(engine: Engine, database: Database, pace: Pace, threads: int) -> Patterns:
    """The smaller first, and then the commoner."""
    for part in engine.parts:
        if part.name in _RANKING or replay.takes_groups(part):
            raise OptionError(
                f"A contrast ranks the patterns itself, so leave out {part.name}. "
                "For fewer rows, give --top or take the table's head."
            )
    engine = engine.replacing([("top-k", {"k": _MOST_A_SIZE})])
    plan = engine.plan(database)
    plan.run.finish()
    if not plan.run.counting.by_holders:
        raise OptionError(
            "A contrast searches only where sequences are counted (cobj). Under another scheme, "
            "mine first and give it the patterns."
        )
    commonest = replay.mine(engine, database, pace, threads)
    results = [_affordable(commonest, len(database))]
    if len(results[0]) == _MOST_A_SIZE or len(results[0]) < len(commonest):
        # Long patterns of a few common items would crowd out the short ones of the other items.
        sizes = np.diff(commonest.flat()[0])
        small = range(sizes.min(), min(sizes.min() + _SMALL_SIZES, sizes.max()))
        for size in pace.through(small, "searches"):
            short = engine.replacing([("max-size", {"limit": size})])
            results.append(_affordable(replay.mine(short, database, pace, threads), len(database)))

    union, places = united(results)
    counts = np.zeros(len(union), commonest.counts.dtype)
    counts[np.concatenate(places)] = np.concatenate([result.counts for result in results])
    union = attrs.evolve(union, counts=counts, baseline=commonest.baseline).in_order()
    by_size = np.argsort(np.diff(union.flat()[0]), kind="stable")
    return counted_as(union[by_size], commonest)


def _affordable(patterns: Patterns, sequences: int) -> Patterns:
    """As many of the first patterns as have a modest number of holders in all."""
    holders = np.cumsum(patterns.counts / (patterns.baseline or 1)) * sequences
    return patterns[: max(_FEWEST_A_SIZE, int(holders.searchsorted(_HOLDERS_A_SIZE)))]


@attrs.frozen
class _Choice:
    """Forward selection, as in a regression of being in the group on holding each pattern.

    A restatement has nearly the holders of a chosen pattern, so little of its difference is left.
    """

    holders: Holders
    weights: Array
    hurdles: Array  # what each pattern's score must exceed
    discounts: Array

    def of(self, scores: Array, in_group: Array) -> list[int]:
        """The rows to show for one group, in the order in which they were chosen."""
        ceilings = (scores - self.hurdles) * self.discounts
        waiting = np.argsort(-ceilings, kind="stable")[: np.count_nonzero(ceilings > 0)].tolist()
        chosen: list[int] = []
        at_first = self._unexplained(in_group, chosen)
        while waiting and len(chosen) < _MOST_A_GROUP:
            unexplained = self._unexplained(in_group, chosen)
            best, best_merit, spent = None, 0.0, set()
            for row in waiting:
                if ceilings[row] <= best_merit:
                    break
                own = self._holders_of(row)
                new = min(unexplained.take(own).sum() / at_first.take(own).sum(), 1)
                merit = (scores[row] * new**2 - self.hurdles[row]) * self.discounts[row]
                if new < _NEW_SHARE or merit <= 0:
                    spent.add(row)
                elif merit > best_merit:
                    best, best_merit = row, merit
            if best is None:
                break
            chosen.append(best)
            waiting = [row for row in waiting if row not in spent and row != best]
        return chosen

    def _unexplained(self, in_group: Array, chosen: list[int]) -> Array:
        """Each sequence's weighted residual, in the least-squares fit by the chosen patterns."""
        held = np.zeros((1 + len(chosen), len(in_group)))
        held[-1] = 1
        for place, row in enumerate(chosen):
            held[place, self._holders_of(row)] = 1
        weighted = held * self.weights
        fit = np.linalg.lstsq(weighted @ held.T, weighted @ in_group)[0]
        return (in_group - fit @ held) * self.weights

    def _holders_of(self, row: int) -> Array:
        starts = self.holders.starts
        return self.holders.sequences[starts[row] : starts[row + 1]]
