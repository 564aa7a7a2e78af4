"""Bounds on a pattern's length (its elements), its size (its items) and its elements' sizes."""

from __future__ import annotations

import attrs
import numpy as np

from seqframe import JOIN, Batch, Constraint, Run
from seqframe.arrays import Array, Mask
from seqframe.constraint import elements_can_grow, fold
from seqframe_plugins.constraints.narrowing import Narrowing
from seqframe_plugins.shared.options import at_least_one


def _lengths(run: Run, before: Array | None, batch: Batch, notes: object) -> Array:
    if before is None:
        return np.zeros(1, np.int32)
    return before.take(batch.prefix) + (batch.step < JOIN)


def lengths(run: Run, batch: Batch) -> Array:
    """Each pattern's number of elements."""
    return fold(run, batch, _lengths) if elements_can_grow(run) else np.full(len(batch), batch.size)


def _events(run: Run) -> Array:
    """Each sequence's number of events."""
    return np.diff(run.database.sequence_starts)


def _entries(run: Run) -> Array:
    """Each sequence's number of items, with their repeats."""
    return np.diff(run.database.event_starts[run.database.sequence_starts])


def _too_few_pass(run: Run, sizes: Array, limit: int) -> bool:
    """Whether the sequences that are larger than the limit are too few for a frequent pattern."""
    return int(np.count_nonzero(sizes > limit)) < run.min_sequences


@attrs.frozen
class _Bound(Constraint):
    limit: int = attrs.field(validator=at_least_one)
    thread_safe = True


class MinSize(_Bound, Narrowing):
    """A pattern has at least `limit` items."""

    kind = "monotone"

    def holds_for(self, run: Run, batch: Batch) -> Mask:
        return np.full(len(batch), batch.size >= self.limit)

    def usable_events(self, run: Run) -> Array:
        return np.where(_entries(run) >= self.limit, _events(run), 0)


class MaxSize(_Bound):
    """A pattern has at most `limit` items."""

    kind = "anti-monotone"

    def holds_for(self, run: Run, batch: Batch) -> Mask:
        return np.full(len(batch), batch.size <= self.limit)

    def may_grow(self, run: Run, batch: Batch, holds: Mask | bool) -> bool:
        return bool(batch.size < self.limit)

    def monotone(self, run: Run) -> bool:
        return _too_few_pass(run, _entries(run), self.limit)


class MinLength(_Bound, Narrowing):
    """A pattern has at least `limit` elements."""

    kind = "monotone"

    def holds_for(self, run: Run, batch: Batch) -> Mask:
        return lengths(run, batch) >= self.limit

    def usable_events(self, run: Run) -> Array:
        events = _events(run)
        return np.where(events >= self.limit, events, 0)


class MaxLength(_Bound):
    """A pattern has at most `limit` elements."""

    kind = "anti-monotone"

    def holds_for(self, run: Run, batch: Batch) -> Mask:
        return lengths(run, batch) <= self.limit

    def may_grow(self, run: Run, batch: Batch, holds: Mask | bool) -> bool:
        return bool(batch.size < self.limit or elements_can_grow(run))

    def monotone(self, run: Run) -> bool:
        return _too_few_pass(run, _events(run), self.limit)


class MaxElementSize(_Bound):
    """An element has at most `limit` items."""

    kind = "anti-monotone"

    def holds_for(self, run: Run, batch: Batch) -> Mask:
        return fold(run, batch, self._last_sizes) <= self.limit

    def monotone(self, run: Run) -> bool:
        return not run.timing.window and run.database.widest_event <= self.limit

    def _last_sizes(self, run: Run, before: Array | None, batch: Batch, notes: object) -> Array:
        """The size of the last element, which is not reset once it is past the limit."""
        if before is None:
            return np.zeros(1, np.int32)
        sizes = before.take(batch.prefix)
        return sizes * ((batch.step >= JOIN) | (sizes > self.limit)) + 1
