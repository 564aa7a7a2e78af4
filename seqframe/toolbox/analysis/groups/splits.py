"""How well the holders of a pattern tell a group from the others, in the real and shuffled groups.

A *score* is the logarithm of the likelihood ratio of the two-by-two table. Unlike chi-squared, it
does not make much of a rare pattern in a small group. It needs no standardising by the shuffles,
since it is about as large by chance for one pattern as for another.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from threading import Lock
from typing import TypeAlias

import numpy as np
from numpy import uint64 as u64

from seqframe.arrays import Array, Codes, Counts, pieces
from seqframe.engine.records import Holders
from seqframe.jit import bare_kernel
from seqframe.toolbox.analysis.finding.lookup import Lookup
from seqframe.toolbox.analysis.groups.grouping import Grouping

# Receives rows of `Lookup.known` and, under the first grouping, their score for each side.
Keeper: TypeAlias = Callable[[Array, Array], None]

_CELLS_AT_ONCE = 1 << 26  # holders times groupings, in one call of the kernel


def best_scores(
    lookup: Lookup,
    groupings: Sequence[Grouping],
    keep: Keeper | None = None,
    costs: Array | None = None,
) -> Array:
    """Under each grouping, the best score of the known patterns, net of any `costs`.

    A pattern scores for each of `Grouping.sides` in which it is commoner than elsewhere.
    """
    run, side_count = lookup.run, groupings[0].side_count
    run.check(len(run.database) * len(groupings))
    weights = run.sequence_weights.values.astype(float)
    squares = float(weights @ weights)
    sides = np.empty((len(run.database), len(groupings)), np.uint8)
    sizes = np.empty((side_count, len(groupings)))
    for column, grouping in enumerate(groupings):
        sides[:, column] = own = grouping.sides
        sizes[:, column] = np.bincount(own, weights, side_count)
    maxima, lock = np.zeros(len(groupings)), Lock()

    def visit(rows: Array, holders: Holders) -> None:
        run.check(8 * len(rows) * side_count)
        scores = np.zeros((len(rows), side_count))
        own_costs = np.zeros(len(rows)) if costs is None else costs[rows]
        work = holders.starts + side_count * np.arange(len(rows) + 1)
        for low, high in pieces(work, _CELLS_AT_ONCE // len(groupings)):
            run.check()
            raised = maxima.copy()
            _score(
                holders.starts[low : high + 1], holders.sequences, weights, squares,
                sides, sizes, np.empty_like(sizes), own_costs[low:high], scores[low:high], raised,
            )  # fmt: skip
            with lock:
                np.maximum(maxima, raised, out=maxima)
        if keep:
            keep(rows, scores)

    lookup.visit_holders(visit)
    return maxima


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
