"""Two measures that ask an index what only measures and weights ask, and show its answers."""

from __future__ import annotations

from collections.abc import Collection
from itertools import pairwise

import numpy as np

from seqframe.batch import Candidates
from seqframe.engine.records import Measured
from seqframe.engine.run import Run
from seqframe.hookspecs import hookimpl

_WEIGHTS = np.array([3, 0, 1 << 40, 1, 10])  # repeated over the sequences
_DISORDERED = -1


class ListHolders:
    """A bit for each sequence that `list_holders` names."""

    measure = "list_holders"
    thread_safe = by_holders = True

    @hookimpl
    def measure_patterns(self, run: Run, candidates: Candidates) -> Measured:
        found = run.holders(candidates)
        lists = (found.sequences[low:high].tolist() for low, high in pairwise(found.starts))
        bits = [self.due(own) if own == sorted(set(own)) else _DISORDERED for own in lists]
        return Measured(np.array(bits))

    def due(self, holders: Collection[int]) -> float:
        """The value of a pattern with these holders."""
        return float(sum(1 << number for number in holders))

    def says(self, value: float) -> str:
        """What a value means."""
        bits = int(value)
        if bits == _DISORDERED:
            return "sequences that do not ascend"
        return f"the sequences {[n for n in range(bits.bit_length()) if bits >> n & 1]}"


class SumWeights:
    """What `sum_weights` gives for weights that are small, large and 0."""

    measure = "sum_weights"
    thread_safe = by_holders = True

    @hookimpl
    def measure_patterns(self, run: Run, candidates: Candidates) -> Measured:
        return Measured(run.sum_weights(candidates, np.resize(_WEIGHTS, len(run.database))))

    def due(self, holders: Collection[int]) -> float:
        """The value of a pattern with these holders."""
        return float(sum(_WEIGHTS[number % len(_WEIGHTS)] for number in holders))

    def says(self, value: float) -> str:
        """What a value means."""
        return f"{value:.0f}"


PROBES: tuple[ListHolders | SumWeights, ...] = (ListHolders(), SumWeights())
