"""How sharply a pattern tells one group of sequences, the target, from the others.

Of N sequences, P are in the target. Of the n that hold a pattern, p are. All four are weighted if
sequences have weights. What grows from a pattern is held by some of its n sequences, so it does
best if it keeps only those in the target, or for a symmetric measure only the others.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import attrs
import numpy as np

from seqframe import Candidates, Closure, Measured, OptionError, Run, Support, hookimpl
from seqframe.arrays import Array, Counts
from seqframe.database import ColumnKind, as_read, sequence_values
from seqframe.errors import suggest
from seqframe_plugins.shared.options import per_sequence

_ROUNDING = 1 + 1e-12  # keeps a bound above values that were rounded another way


class _Groups(NamedTuple):
    weights: Counts  # of every sequence
    target_weights: Counts  # the same, with 0 outside the target
    total: float  # N
    targets: float  # P
    scale: int  # all four are this many times what users see


@attrs.frozen
class _GroupMeasure:
    group: Any = attrs.field(default=None, converter=per_sequence)
    target: Any = None
    thread_safe = True
    by_holders = True

    def __attrs_post_init__(self) -> None:
        if self.group is None or self.target is None:
            raise ValueError(
                "it needs the column of labels and the label to set against the others. "
                "Give --group COLUMN and --target LABEL."
            )

    @property
    def columns(self) -> dict[str, ColumnKind]:
        return {self.group: "sequence labels"} if isinstance(self.group, str) else {}

    def value(self, p: Array, n: Array, groups: _Groups) -> Array:
        """The measure, for each pattern."""
        raise NotImplementedError

    def bound(self, p: Array, n: Array, groups: _Groups) -> Array:
        """Its greatest value in any subset of each pattern's sequences."""
        raise NotImplementedError

    def fewest_holders(self, least: float, groups: _Groups) -> float:
        """The weight that a pattern's sequences must have if it is to reach this value."""
        raise NotImplementedError

    @hookimpl
    def start_run(self, run: Run) -> None:
        self._groups(run)

    @hookimpl
    def begin_search(self, run: Run) -> None:
        self._raise_threshold(run)

    @hookimpl
    def measure_patterns(self, run: Run, candidates: Candidates, support: Support) -> Measured:
        groups = self._groups(run)
        self._raise_threshold(run)
        held = support.counts
        if not run.counting.by_holders:
            held = run.sum_weights(candidates, groups.weights)
        n, p = held.astype(float), run.sum_weights(candidates, groups.target_weights).astype(float)
        return Measured(self.value(p, n, groups), self.bound(p, n, groups), Closure.ALL)

    def _raise_threshold(self, run: Run) -> None:
        """A minimum of the measure implies one of the count, which the indexes can use."""
        least = run.minimums.get(self.measure, 0)  # type: ignore[attr-defined]
        groups = self._groups(run)
        if least > 0 and run.counting.by_holders and 0 < groups.targets < groups.total:
            weight = min(self.fewest_holders(least, groups), groups.total)
            run.raise_threshold(math.ceil(weight / _ROUNDING))

    def _groups(self, run: Run) -> _Groups:
        return run.memo(id(self), lambda: self._find_groups(run))

    def _find_groups(self, run: Run) -> _Groups:
        labels = sequence_values(run.database, self.group, "group")
        spelt = [as_read(label) for label in labels.labels.tolist()]
        wanted = as_read(self.target)
        if wanted not in spelt and wanted.lower() in ("true", "false"):
            wanted = wanted.lower()  # as a table spells it
        if wanted not in spelt:
            raise OptionError(
                f"No group is named {self.target!r}.{suggest(self.target, spelt)} "
                f"The groups are {', '.join(spelt[:20])}{', ...' if spelt[20:] else ''}."
            )
        in_target = np.array([label == wanted for label in spelt])[labels.codes]
        weights, scale = run.sequence_weights
        targets = weights * in_target
        if not targets.any():
            raise OptionError(
                f"Every sequence of the group {self.target!r} has the weight 0. Choose another."
            )
        return _Groups(weights, targets, float(weights.sum()), float(targets.sum()), scale)


def _excess(p: Array, n: Array, groups: _Groups) -> Array:
    """p·N − n·P, in a form that rounding cannot make fall as p rises or as n − p falls."""
    return p * (groups.total - groups.targets) - (n - p) * groups.targets


class Wracc(_GroupMeasure):
    """Weighted relative accuracy for the `target` label of the column `group`: (pN − nP) / N²."""

    measure = "wracc"

    def value(self, p: Array, n: Array, groups: _Groups) -> Array:
        return _excess(p, n, groups) / groups.total**2

    def bound(self, p: Array, n: Array, groups: _Groups) -> Array:
        return self.value(p, p, groups)

    def fewest_holders(self, least: float, groups: _Groups) -> float:
        return least * groups.total**2 / (groups.total - groups.targets)


class Chi2(_GroupMeasure):
    """Pearson's chi-squared, of holding the pattern against the `target` label of `group`."""

    measure = "chi2"

    def value(self, p: Array, n: Array, groups: _Groups) -> Array:
        total, targets = groups.total, groups.targets
        spread = n * (total - n) * (targets * (total - targets)) * groups.scale
        squared = total * _excess(p, n, groups) ** 2
        return np.divide(squared, spread, out=np.zeros(len(n)), where=spread > 0)

    def bound(self, p: Array, n: Array, groups: _Groups) -> Array:
        """Chi-squared is convex (Morishita and Sese, 2000), so its greatest lies in a corner."""
        corners = self.value(p, p, groups), self.value(0 * p, n - p, groups)
        return np.maximum(*corners) * _ROUNDING

    def fewest_holders(self, least: float, groups: _Groups) -> float:
        smaller = min(groups.targets, groups.total - groups.targets)
        odds, least = (groups.total - smaller) / smaller, least * groups.scale
        return least * groups.total / (groups.total * odds + least)
