"""How well the holders of a pattern tell a group from the others, in the real and shuffled groups.

A *score* is the logarithm of the likelihood ratio of the two-by-two table. Unlike chi-squared, it
does not make much of a rare pattern in a small group. It needs no standardising by the shuffles,
since it is about as large by chance for one pattern as for another.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from threading import Lock

import numpy as np
from numpy import uint64 as u64

from seqframe.arrays import Array, Codes, Counts, pieces
from seqframe.engine.records import Holders
from seqframe.engine.run import Run
from seqframe.jit import bare_kernel
from seqframe.toolbox.analysis.groups.grouping import Grouping

_CELLS_AT_ONCE = 1 << 26  # holders times groupings, in one call of the kernel


class Splits:
    """Scores patterns under several groupings, and keeps the `maxima` of each.

    A pattern scores for each of `Grouping.sides` in which it is commoner than elsewhere.
    """

    def __init__(self, run: Run, groupings: Sequence[Grouping]) -> None:
        sequences = len(run.database)
        run.check(sequences * len(groupings))
        self._run = run
        self._weights = np.ones(sequences) if run.weights is None else run.weights.values * 1.0
        self._sides = np.empty((sequences, len(groupings)), np.uint8)
        self._sizes = np.empty((groupings[0].side_count, len(groupings)))
        for column, grouping in enumerate(groupings):
            self._sides[:, column] = sides = grouping.sides
            self._sizes[:, column] = np.bincount(sides, self._weights, len(self._sizes))
        self._squares = float(self._weights @ self._weights)
        self._lock = Lock()
        self.maxima = np.zeros(len(groupings))

    def scores(self, holders: Holders, costs: Array | None = None) -> Array:
        """For each pattern and side, its score under the first grouping.

        A pattern's cost is taken from its score before that counts towards a maximum.
        """
        patterns, (sides, groupings) = len(holders.starts) - 1, self._sizes.shape
        self._run.check(8 * patterns * sides)
        scores = np.zeros((patterns, sides))
        costs = np.zeros(patterns) if costs is None else costs
        work = holders.starts + sides * np.arange(patterns + 1)
        for low, high in pieces(work, _CELLS_AT_ONCE // groupings):
            self._run.check()
            maxima = self.maxima.copy()
            _score(
                holders.starts[low : high + 1], holders.sequences, self._weights, self._squares,
                self._sides, self._sizes, np.empty_like(self._sizes),
                costs[low:high], scores[low:high], maxima,
            )  # fmt: skip
            with self._lock:
                self.maxima = np.maximum(self.maxima, maxima)
        return scores


@bare_kernel
def _score(
    starts: Counts, sequences: Codes, weights: Array, all_squares: float,
    sides: Array, sizes: Array, held: Array, costs: Array, scores: Array, maxima: Array,
) -> None:  # fmt: skip
    """Fill `scores` for the first grouping and raise each grouping's maximum. `held` is scratch."""
    side_count, groupings = sizes.shape
    whole = 0.0
    for side in range(side_count):
        whole += sizes[side, 0]
    for pattern in range(len(scores)):
        for side in range(side_count):
            for column in range(groupings):
                held[side, column] = 0
        holding = squares = 0.0
        for place in range(starts[pattern], starts[pattern + 1]):
            sequence = u64(sequences[u64(place)])
            weight = weights[sequence]
            holding += weight
            squares += weight * weight
            if side_count == 2:  # This loop is vectorised.
                for column in range(groupings):
                    held[1, column] += weight * sides[sequence, column]
            else:
                for column in range(groupings):
                    held[sides[sequence, column], column] += weight
        if not 0 < holding < whole:
            continue
        if side_count == 2:
            for column in range(groupings):
                held[0, column] = holding - held[1, column]

        # A heavy sequence is still one witness, so the score is divided by a typical weight.
        share = holding / whole
        variance = (1 - share) ** 2 * squares + share**2 * (all_squares - squares)
        unit = variance / (share * (1 - share) * whole)
        for side in range(side_count):
            for column in range(groupings):
                inside, size = held[side, column], sizes[side, column]
                excess = inside - share * size
                # Chi-squared bounds the score, and spares nearly all the logarithms.
                to_beat = maxima[column] + costs[pattern] if column else 0.0
                bound = to_beat * variance * size * (whole - size)
                if excess * abs(excess) * whole**2 <= bound or size == whole:
                    continue
                outside, rest = holding - inside, whole - size
                score = _deviance(inside, size, share) + _deviance(outside, rest, share)
                maxima[column] = max(maxima[column], score / unit - costs[pattern])
                if not column:
                    scores[pattern, side] = score / unit


@bare_kernel
def _deviance(held: float, size: float, share: float) -> float:
    """How much likelier so many holders are at their own share of the size than at this one."""
    total = 0.0
    if held > 0:
        total += held * math.log(held / (size * share))
    if held < size:
        total += (size - held) * math.log((size - held) / (size * (1 - share)))
    return total
