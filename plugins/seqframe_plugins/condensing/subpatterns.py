"""Find, for each pattern, a proper sub-pattern with the same count in the same sequences: a twin.

Sub-patterns are counted afresh, because constraints may keep them out of the search.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from seqframe import CODE, JOIN, Batch, Candidates, Run
from seqframe.arrays import Array, Codes, Counts, Mask, offsets

_BYTES_PER_STEP = 64  # of the sub-patterns that are counted at once
_AT_ONCE = 1 << 18  # sub-patterns


class Twins(NamedTuple):
    rows: Array  # of the patterns; one may come several times
    steps: Codes  # of each one's twin
    aligned: Mask  # whether the twin's last element is part of the pattern's last element

    def only(self, chosen: Mask) -> Twins:
        return Twins(self.rows[chosen], self.steps[chosen], self.aligned[chosen])


def one_item_less(run: Run, steps: Codes, counts: Counts) -> Iterator[Twins]:
    """The twins that lack one item. If no sub-pattern is rarer, a pattern with any has such one."""
    patterns, size = steps.shape
    stride = max(1, _AT_ONCE // size)
    for low in range(0, patterns, stride):
        some = np.arange(low, min(low + stride, patterns))
        shorter = np.concatenate([_without(steps[some], column) for column in range(size)])
        rows = np.tile(some, size)
        aligned = np.ones(len(rows), np.bool_)
        aligned[-len(some) :] = steps[some, -1] >= JOIN
        equal = _count(run, shorter)[0] == counts[rows]
        yield _in_same_sequences(run, steps, Twins(rows, shorter, aligned).only(equal))


def any_smaller(run: Run, steps: Codes, counts: Counts) -> Iterator[Twins]:
    """Each pattern's smallest twins. Sub-patterns grow while their bounds reach its count."""
    patterns, size = steps.shape
    elements = np.cumsum(steps < JOIN, axis=1)
    undecided = np.ones(patterns, np.bool_)
    # Each sub-pattern has its pattern's row, the column of its last item there, and its steps.
    todo = [(np.arange(patterns), np.full(patterns, -1), np.zeros((patterns, 0), np.int32))]
    while todo:
        rows, columns, smaller = todo.pop()
        if len(rows) > 1 and len(rows) * size > _AT_ONCE:
            halves = np.array_split(np.argsort(rows, kind="stable"), 2)
            todo += [(rows[half], columns[half], smaller[half]) for half in halves]
            continue
        later = np.arange(size) > columns[:, None]
        parents, added = np.nonzero(later & undecided[rows, None])
        if not len(parents):
            continue
        rows, columns = rows[parents], columns[parents]
        joins = (columns >= 0) & (elements[rows, columns] == elements[rows, added])
        step = steps[rows, added] & CODE | joins * np.int32(JOIN)
        smaller = np.column_stack([smaller[parents], step])

        found, bounds, distinct = _count(run, smaller)
        equal = found == counts[rows]
        aligned = elements[rows, added] == elements[rows, -1]
        twins = _in_same_sequences(run, steps, Twins(rows, smaller, aligned).only(equal))
        undecided[twins.rows] = False
        yield twins
        if smaller.shape[1] + 1 < size:
            hopeful = np.flatnonzero(bounds >= counts[rows])
            # Repeated items give one sub-pattern in many ways.
            keys = (distinct * patterns + rows) * size + added
            hopeful = hopeful[np.unique(keys[hopeful], return_index=True)[1]]
            todo.append((rows[hopeful], added[hopeful], smaller[hopeful]))


def _without(steps: Codes, column: int) -> Codes:
    shorter = np.delete(steps, column, axis=1)
    if column < shorter.shape[1]:
        # If the item opened its element, the next one does now.
        shorter[:, column] &= steps[:, column] | CODE
    return shorter


def _as_batch(run: Run, steps: Codes) -> tuple[Batch, Array]:
    """The distinct rows of steps, and the place of each row among those."""
    run.check(_BYTES_PER_STEP * steps.size)
    return Batch.with_places(run.database.names, steps)


def _count(run: Run, steps: Codes) -> tuple[Counts, Counts, Array]:
    """Each row's count and bound, and a number that equal rows share."""
    batch, places = _as_batch(run, steps)
    support = run.count(Candidates.of(batch))
    return support.counts[places], support.bounds[places], places


def _in_same_sequences(run: Run, steps: Codes, equal: Twins) -> Twins:
    """Those of the sub-patterns of equal count that the same sequences hold."""
    if not len(equal.rows) or (run.counting.by_holders and holders_only_shrink(run)):
        return equal
    return equal.only(_same_holders(run, steps[equal.rows], equal.steps))


def holders_only_shrink(run: Run) -> bool:
    """Whether a sequence that holds a pattern holds all its sub-patterns."""
    return run.timing.max_gap is None and run.conditions_last


def _same_holders(run: Run, some: Codes, others: Codes) -> Mask:
    from seqframe_plugins.condensing.containment_kernels import test_subsets

    (batch, own), (other_batch, theirs) = _as_batch(run, some), _as_batch(run, others)
    holders = run.holders(batch), run.holders(other_batch)
    sizes = np.concatenate([np.diff(each.starts) for each in holders])
    sequences = np.concatenate([each.sequences for each in holders])
    theirs = theirs + len(batch)
    subset = np.empty(len(own), np.bool_)
    test_subsets(offsets(sizes), sequences, own, theirs, subset)
    return subset & (sizes[own] == sizes[theirs])
