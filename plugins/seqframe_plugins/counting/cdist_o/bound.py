"""CDIST_O's bound: into how many occurrences of a longer pattern one occurrence can grow."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64 as u64

from seqframe import Run
from seqframe.arrays import Codes, Counts, Mask, offsets, pieces
from seqframe.jit import bare_kernel, inlined, kernel
from seqframe.reach import Reach

ENDLESS = 2**31 - 1  # a factor that stands for any larger one too
LOG_UNIT = 1 << 24
TASK_WEIGHT = 1 << 20


class Growth(NamedTuple):
    """`factors[shifts[s] + e]` is for an occurrence that starts by event `s` and ends at `e`.

    It is the ways to place items that join the element at `e`, times 1 or, if larger, the most that
    one item's later events sum to in the same table, within the gap limits and the span of `s`.
    """

    shifts: Counts
    factors: Codes


def growth_table(run: Run) -> Growth:
    """The run's table. Starts whose spans end close together share a row, which keeps it linear."""
    database, reach = run.database, Reach.of(run)
    entries = database.items, database.event_starts
    run.check(80 * len(database.times))
    joins = np.ones(len(database.times), np.int32)
    if run.timing.window:
        held = np.zeros(len(database.names), np.int64)
        _joins(*entries, reach.window_start, reach.window_end, held, joins)

    cuts = np.flatnonzero(_row_starts(reach.span_end))
    lows, horizons = cuts[:-1], reach.span_end[cuts[1:] - 1]
    starts = offsets(horizons - lows)
    shifts, factors = starts[:-1] - lows, np.empty(starts[-1], np.int32)
    gaps = reach.after, reach.gap_end

    def task(piece: tuple[int, int]) -> None:
        rows, tree = slice(*piece), np.zeros(2 * len(database.names) + 2, np.int64)
        _fill(*entries, *gaps, joins, lows[rows], horizons[rows], shifts[rows], tree, factors)

    run.map(task, pieces(starts, TASK_WEIGHT))
    return Growth(np.repeat(shifts, np.diff(cuts)), factors)


@kernel
def _row_starts(span_end: Codes) -> Mask:
    """A row takes the starts whose spans fall short of its horizon by under a quarter."""
    opens = np.zeros(len(span_end) + 1, np.bool_)
    opens[0], horizon = True, 2**40
    for event in range(len(span_end) - 1, -1, -1):
        if 4 * (horizon - span_end[event]) >= span_end[event] - event:
            opens[event + 1], horizon = True, span_end[event]
    return opens


@kernel
def _joins(
    items: Codes,
    event_starts: Codes,
    window_start: Codes,
    window_end: Codes,
    held: Counts,
    joins: Codes,
) -> None:
    """The product of how often each item is near each event, by logarithms rounded up."""
    logarithm = entered = left = 0
    for event in range(len(joins)):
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


@bare_kernel
def _fill(
    items: Codes,
    event_starts: Codes,
    after: Codes,
    gap_end: Codes,
    joins: Codes,
    lows: Counts,
    horizons: Codes,
    shifts: Counts,
    tree: Counts,
    factors: Codes,
) -> None:
    """Fill each row backwards from its horizon. `tree` sums the events from `near` until `far`."""
    for row in range(len(lows)):
        shift = shifts[row]
        near = far = np.int64(horizons[row])
        for event in range(far - 1, lows[row] - 1, -1):
            while far > max(near, gap_end[u64(event)]):
                far -= 1
                _add(tree, items, event_starts, far, -factors[u64(shift + far)])
            far = min(far, gap_end[u64(event)])
            near = min(near, far)
            while near > after[u64(event)]:
                near -= 1
                _add(tree, items, event_starts, near, factors[u64(shift + near)])
            ways = joins[u64(event)] * min(max(1, tree[1]), ENDLESS)
            factors[u64(shift + event)] = min(ways, ENDLESS)
        for event in range(near, far):
            _add(tree, items, event_starts, event, -factors[u64(shift + event)])


@bare_kernel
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
