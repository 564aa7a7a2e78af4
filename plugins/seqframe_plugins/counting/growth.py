"""CDIST_O's bound: into how many occurrences of a longer pattern one occurrence can grow."""

from __future__ import annotations

import math

import numpy as np
from numpy import uint64 as u64

from seqframe import Run
from seqframe.arrays import Codes, Counts, pieces
from seqframe.jit import inlined, kernel
from seqframe.reach import Reach
from seqframe_plugins.counting.shared import SATURATED

ENDLESS = 1 << 32  # a factor from here on saturates, so that sums of factors never overflow
LOG_UNIT = 1 << 24


def growth(run: Run) -> Counts:
    """For each event, the most ways in which any one extension continues an element there.

    That is the ways to place items that join the element, times 1 or, if larger, the most that
    one item's events within the gap limits and max_span sum to in this same table.
    """
    database, reach = run.database, Reach.of(run)
    items, event_starts = database.items, database.event_starts
    run.check(24 * len(database.times))
    factors, joins, scratch = (np.ones(len(database.times), np.int64) for _ in range(3))

    def task(piece: tuple[int, int]) -> None:
        low, high = database.sequence_starts[list(piece)].tolist()
        if run.timing.window:
            held = np.zeros(len(database.names), np.int64)
            near = reach.window_start, reach.window_end
            _joins(items, event_starts, *near, low, high, held, joins)
        tree = np.zeros(2 * len(database.names) + 2, np.int64)
        later = reach.after, reach.gap_end, reach.span_end
        _continuations(items, event_starts, *later, low, high, joins, tree, scratch, factors)

    run.map(task, pieces(database.sequence_starts, 1 << 18))
    factors[factors >= ENDLESS] = SATURATED
    return factors


@kernel
def _joins(
    items: Codes,
    event_starts: Codes,
    window_start: Codes,
    window_end: Codes,
    low: int,
    high: int,
    held: Counts,
    joins: Counts,
) -> None:
    """The product of how often each item is near each event, by logarithms rounded up."""
    logarithm, entered, left = 0, np.int64(event_starts[low]), np.int64(event_starts[low])
    for event in range(low, high):
        while entered < event_starts[window_end[event]]:
            held[items[entered]] += 1
            logarithm += _log_step(held[items[entered]])
            entered += 1
        while left < event_starts[window_start[event]]:
            logarithm -= _log_step(held[items[left]])
            held[items[left]] -= 1
            left += 1
        joins[event] = int(min(2.0 ** (logarithm / LOG_UNIT), ENDLESS))


@inlined
def _log_step(count: int) -> int:
    return int(math.log2(count / (count - 1)) * LOG_UNIT) + 2 if count > 1 else 0


@kernel
def _continuations(
    items: Codes,
    event_starts: Codes,
    after: Codes,
    gap_end: Codes,
    span_end: Codes,
    low: int,
    high: int,
    joins: Counts,
    tree: Counts,
    scratch: Counts,
    factors: Counts,
) -> None:
    """Multiply `joins` by the ways to add elements, going backwards from a horizon.

    Events whose spans end within a quarter of their length share a horizon, so that the time is
    linear whatever max_span is.
    """
    top = high - 1
    while top >= low:
        horizon = np.int64(span_end[top])
        bottom = top
        while bottom > low and 4 * (horizon - span_end[bottom - 1]) < span_end[bottom - 1] - bottom:
            bottom -= 1
        near = far = horizon  # `tree` sums the events from `near` to before `far`
        for event in range(horizon - 1, bottom - 2, -1):
            done = event < bottom
            while far > (near if done else gap_end[u64(event)]):
                far -= 1
                if far >= near:
                    _add(tree, items, event_starts, far, -scratch[u64(far)])
            if done:
                break
            near = min(near, far)
            while near > after[u64(event)]:
                near -= 1
                _add(tree, items, event_starts, near, scratch[u64(near)])
            scratch[u64(event)] = int(min(float(joins[u64(event)]) * max(1, tree[1]), ENDLESS))
            if event <= top:
                factors[u64(event)] = scratch[u64(event)]
        top = bottom - 1


@inlined
def _add(tree: Counts, items: Codes, event_starts: Codes, event: int, amount: int) -> None:
    """Add to the sums of an event's items: the leaves of a tournament that `tree[1]` wins."""
    for entry in range(u64(event_starts[u64(event)]), u64(event_starts[u64(event + 1)])):
        node = u64(len(tree) // 2 + items[entry])
        tree[node] += amount
        best = tree[node]
        while node > u64(1):
            best = max(best, tree[node ^ u64(1)])
            node >>= u64(1)
            tree[node] = best
