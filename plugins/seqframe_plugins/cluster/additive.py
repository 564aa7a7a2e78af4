"""A measure that declares `additive`, and so can be worked out in each part of a database."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from seqframe import Candidates, Measured, Run, hookimpl
from seqframe.arrays import Array, Mask
from seqframe_plugins.cluster.counter import Counter
from seqframe_plugins.cluster.partitions import Partitions, slices

_DIGITS = 15  # A decimal of this many digits survives being a float.
_MOST_PLACES = 22  # No higher power of ten is a float.


@attrs.frozen(eq=False)
class Added:
    """Takes the place of a measure's `part` on the client, and adds up what the parts give."""

    part: Any
    partitions: Partitions
    thread_safe = True

    @property
    def measure(self) -> str:
        return self.part.measure

    @property
    def by_holders(self) -> bool:
        return getattr(self.part.plugin, "by_holders", False)

    @hookimpl
    def begin_search(self, run: Run) -> None:
        """Faults in the data are found even if there is nothing to measure."""
        if len(items := run.wanted_items):
            self.partitions.ask(run, Counter.measure, items[:1, None], self.part, _wanted(run))

    @hookimpl
    def measure_patterns(self, run: Run, candidates: Candidates) -> Measured:
        values, bounds, closures, wanted = [], [], [], _wanted(run)
        for steps in slices(candidates):
            each = self.partitions.ask(run, Counter.measure, steps, self.part, wanted)
            unbounded = np.full(len(steps), np.inf)
            values.append(_total([own.values for own in each]))
            bounds.append(_total([unbounded if own.bounds is None else own.bounds for own in each]))
            closures += [own.closure for own in each]
        return Measured(np.concatenate(values), np.concatenate(bounds), min(closures))


def _wanted(run: Run) -> Mask:
    return np.isin(np.arange(len(run.database.names)), run.wanted_items)


def _total(numbers: list[Array]) -> Array:
    """The sum as one machine gives it, where 0.1 and 0.2 make 0.3: rounded to `_DIGITS` digits."""
    total: Array = np.array(np.sum(numbers, axis=0, dtype=np.longdouble), np.float64)
    with np.errstate(divide="ignore"):
        places = _DIGITS - 1 - np.floor(np.log10(np.abs(total)))
    rows = np.flatnonzero((places > 0) & (places <= _MOST_PLACES))
    scale = 10.0 ** places[rows]
    total[rows] = np.rint(total[rows] * scale) / scale
    return total
