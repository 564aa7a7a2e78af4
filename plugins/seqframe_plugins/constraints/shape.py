"""Bounds on a pattern's length (its elements), its size (its items) and its elements' sizes."""

from __future__ import annotations

import attrs
import numpy as np

from seqframe import JOIN, Batch, Constraint, Run
from seqframe.arrays import Array, Mask
from seqframe.constraint import elements_can_grow, fold
from seqframe_plugins.shared.options import at_least_one


def _lengths(run: Run, before: Array | None, batch: Batch, notes: object) -> Array:
    if before is None:
        return np.zeros(1, np.int32)
    return before.take(batch.prefix) + (batch.step < JOIN)


def lengths(run: Run, batch: Batch) -> Array:
    """Each pattern's number of elements."""
    return fold(run, batch, _lengths) if elements_can_grow(run) else np.full(len(batch), batch.size)


@attrs.frozen
class _Bound(Constraint):
    limit: int = attrs.field(validator=at_least_one)
    thread_safe = True


class MinSize(_Bound):
    """A pattern has at least `limit` items."""

    kind = "monotone"

    def holds_for(self, run: Run, batch: Batch) -> Mask:
        return np.full(len(batch), batch.size >= self.limit)


class MaxSize(_Bound):
    """A pattern has at most `limit` items."""

    kind = "anti-monotone"

    def holds_for(self, run: Run, batch: Batch) -> Mask:
        return np.full(len(batch), batch.size <= self.limit)

    def may_grow(self, run: Run, batch: Batch, holds: Mask | bool) -> bool:
        return bool(batch.size < self.limit)


class MinLength(_Bound):
    """A pattern has at least `limit` elements."""

    kind = "monotone"

    def holds_for(self, run: Run, batch: Batch) -> Mask:
        return lengths(run, batch) >= self.limit


class MaxLength(_Bound):
    """A pattern has at most `limit` elements."""

    kind = "anti-monotone"

    def holds_for(self, run: Run, batch: Batch) -> Mask:
        return lengths(run, batch) <= self.limit

    def may_grow(self, run: Run, batch: Batch, holds: Mask | bool) -> bool:
        return bool(batch.size < self.limit or elements_can_grow(run))


class MaxElementSize(_Bound):
    """An element has at most `limit` items."""

    kind = "anti-monotone"

    def holds_for(self, run: Run, batch: Batch) -> Mask:
        return fold(run, batch, self._last_sizes) <= self.limit

    def _last_sizes(self, run: Run, before: Array | None, batch: Batch, notes: object) -> Array:
        """The size of the last element, which is not reset once it is past the limit."""
        if before is None:
            return np.zeros(1, np.int32)
        sizes = before.take(batch.prefix)
        return sizes * ((batch.step >= JOIN) | (sizes > self.limit)) + 1
