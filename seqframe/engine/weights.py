"""Sequences that count more than others, under any counting scheme.

Counts, bounds and baselines add up over sequences. So the sequences are dealt into layers, each
counted by the scheme as it is and multiplied by one factor: a layer for each distinct weight, or
for each bit of the weights if those are fewer. A scheme that counts sequences needs no layers.
"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import attrs
import numpy as np

from seqframe.arrays import Counts, Mask
from seqframe.batch import Candidates
from seqframe.database import Numbers
from seqframe.engine.records import Counting, Occurrences, Support
from seqframe.engine.threshold import MAX_COUNT
from seqframe.errors import OptionError

if TYPE_CHECKING:
    from seqframe.engine.run import Run

_TOO_LARGE = "A weighted count overflows a 64-bit integer. Give smaller or rounder weights."


class Weights(Numbers):
    """Each sequence's weight is `values[s] / scale`."""

    @cached_property
    def _heaviest(self) -> Counts:
        """The total weight of the heaviest sequence, of the two heaviest, and so on."""
        return np.cumsum(np.sort(self.values)[::-1])

    def fewest_sequences(self, weight: int) -> int:
        """How many sequences it takes to reach this total weight."""
        return int(self._heaviest.searchsorted(weight)) + 1

    def declare(self, run: Run, counting: Counting) -> Counting:
        """The scheme's declaration, with the weights in it."""
        if self.values.sum(dtype=float) >= MAX_COUNT:
            raise OptionError(_TOO_LARGE)
        baseline = counting.baseline
        if counting.counts_sequences and baseline == len(self.values):
            baseline = int(self.values.sum())
        elif baseline is not None:
            baseline = sum(factor * (part.counting.baseline or 0) for factor, part in _layers(run))
        return attrs.evolve(
            counting,
            baseline=baseline,
            scale=self.scale,
            counts_sequences=False,
            sums_weights=counting.counts_sequences,
        )

    def weigh(self, run: Run, candidates: Candidates, found: Occurrences | None) -> Support:
        """Weighted counts and bounds. `found` may say already how many sequences hold each."""
        counts = np.zeros(len(candidates), np.int64)
        if run.counting.sums_weights:
            possible = (found or run.locate(candidates)).sequences >= run.min_sequences
            if possible.all():
                counts = run.sum_weights(candidates, self.values)
            elif possible.any():
                counts[possible] = run.sum_weights(candidates[possible], self.values)
            return Support(counts, counts)
        bounds = counts.copy()
        for factor, layer in run.memo(_layers, lambda: _layers(run)):
            support = layer.count(attrs.evolve(candidates, notes={}))
            _add(counts, factor, support.counts)
            _add(bounds, factor, support.bounds)
        if counts.max() == MAX_COUNT:
            raise OptionError(_TOO_LARGE)
        return Support(counts, bounds)


def _layers(run: Run) -> list[tuple[int, Run]]:
    """Each factor, with an unweighted side run on the sequences that it applies to."""
    assert run.weights is not None
    weights = run.weights.values
    distinct, bits = np.unique(weights[weights > 0]), int(weights.max(initial=0)).bit_length()
    members: dict[int, Mask]
    if len(distinct) <= bits:
        members = {weight: weights == weight for weight in distinct.tolist()}
    else:
        members = {1 << bit: weights & (1 << bit) > 0 for bit in range(bits)}
    layers = []
    for factor, chosen in members.items():
        if chosen.any():
            data = run.whole.take(np.flatnonzero(chosen))
            layers.append((factor, run.side_run(database=data, weights=None, threshold=1)))
    return layers


def _add(total: Counts, factor: int, amounts: Counts) -> None:
    """Add in place, stopping at the largest count."""
    room = MAX_COUNT - total
    fits = amounts <= room // factor
    total += np.where(fits, factor * np.where(fits, amounts, 0), room)
