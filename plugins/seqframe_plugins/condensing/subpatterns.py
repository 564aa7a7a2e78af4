"""Find, for each pattern, a proper sub-pattern with the same count in the same sequences: a twin.

Sub-patterns are counted afresh, because constraints may keep them out of the search.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from seqframe import CODE, JOIN, Batch, Candidates, Holders, Kept, Run
from seqframe.arrays import Array, Codes, Counts, Mask

_BYTES_PER_STEP = 64  # of the sub-patterns that are counted at once
_AT_ONCE = 1 << 18  # sub-patterns


class Twins(NamedTuple):
    rows: Array  # of the patterns; one may come several times
    smaller: Candidates
    places: Array  # of each one's twin in `smaller`
    aligned: Mask  # whether the twin's last element is part of the pattern's last element

    def only(self, chosen: Mask) -> Twins:
        return Twins(self.rows[chosen], self.smaller, self.places[chosen], self.aligned[chosen])


def find_twins(run: Run, patterns: Candidates, counts: Counts) -> Iterator[Twins]:
    """Twins of every pattern that has any."""
    holders_hold_parts = run.timing.max_gap is None and run.conditions_last
    search = _one_item_less if holders_hold_parts and run.counting.by_holders else _any_smaller
    return search(run, patterns, counts)


def _one_item_less(run: Run, patterns: Candidates, counts: Counts) -> Iterator[Twins]:
    """The twins that lack one item. If no sub-pattern is rarer, a pattern with any has such one."""
    steps, size = patterns.steps, patterns.size
    stride = max(1, _AT_ONCE // size)
    for low in range(0, len(patterns), stride):
        some = np.arange(low, min(low + stride, len(patterns)))
        shorter = np.concatenate([_without(steps[some], column) for column in range(size)])
        run.check(_BYTES_PER_STEP * shorter.size)
        batch, places = Batch.with_places(patterns.names, shorter)
        rows, smaller = np.tile(some, size), Candidates.of(batch)
        aligned = np.ones(len(rows), np.bool_)
        aligned[-len(some) :] = steps[some, -1] >= JOIN
        equal = run.count(smaller).counts[places] == counts[rows]
        yield Twins(rows, smaller, places, aligned).only(equal)


def _any_smaller(run: Run, patterns: Candidates, counts: Counts) -> Iterator[Twins]:
    """Each pattern's smallest twins. Sub-patterns grow while their bounds reach its count."""
    steps, size = patterns.steps, patterns.size
    elements = np.cumsum(steps < JOIN, axis=1)
    undecided = np.ones(len(patterns), np.bool_)
    # Each sub-pattern has its pattern's row, the column of its last item there, and its place among
    # the distinct ones. Those grow from each other, so that an index projects each only once.
    rows, nothing = np.arange(len(patterns)), Kept.of(Batch.root(patterns.names))
    todo = [(rows, np.full_like(rows, -1), np.zeros_like(rows), nothing)]
    while todo:
        rows, columns, places, grown = todo.pop()
        if len(rows) > 1 and len(rows) * size > _AT_ONCE:
            halves = np.array_split(np.argsort(rows, kind="stable"), 2)
            todo += [(rows[half], columns[half], places[half], grown) for half in halves]
            continue
        later = np.arange(size) > columns[:, None]
        parents, added = np.nonzero(later & undecided[rows, None])
        if not len(parents):
            continue
        rows, columns = rows[parents], columns[parents]
        joins = (columns >= 0) & (elements[rows, columns] == elements[rows, added])
        step = steps[rows, added] & CODE | joins * np.int32(JOIN)
        used, places = _among(len(grown), places[parents])
        keys, places = np.unique(places << 32 | step, return_inverse=True)
        smaller = grown[used].extended(keys >> 32, keys & 0xFFFFFFFF)
        run.check(_BYTES_PER_STEP * len(rows) * smaller.size)
        support = run.count(smaller)

        aligned = elements[rows, added] == elements[rows, -1]
        equal = Twins(rows, smaller, places, aligned).only(support.counts[places] == counts[rows])
        twins = _in_same_sequences(run, patterns, equal)
        undecided[twins.rows] = False
        yield twins
        if smaller.size + 1 < size:
            hopeful = np.flatnonzero(support.bounds[places] >= counts[rows])
            # Repeated items give one sub-pattern in many ways.
            ways = (places * len(patterns) + rows) * size + added
            hopeful = hopeful[np.unique(ways[hopeful], return_index=True)[1]]
            todo.append((rows[hopeful], added[hopeful], places[hopeful], Kept.of(smaller)))


def holders_of(run: Run, patterns: Candidates, rows: Array) -> tuple[Holders, Counts]:
    """The holders of these rows, which may repeat, and which list is each one's."""
    asked, lists = _among(len(patterns), rows)
    return run.holders(patterns[asked]), lists


def _among(size: int, rows: Array) -> tuple[Mask, Counts]:
    """A mask of these rows, and each one's place among those that it keeps."""
    used = np.bincount(rows, minlength=size) > 0
    return used, np.cumsum(used)[rows] - 1


def _without(steps: Codes, column: int) -> Codes:
    shorter = np.delete(steps, column, axis=1)
    if column < shorter.shape[1]:
        # If the item opened its element, the next one does now.
        shorter[:, column] &= steps[:, column] | CODE
    return shorter


def _in_same_sequences(run: Run, patterns: Candidates, equal: Twins) -> Twins:
    """Those of the sub-patterns of equal count that the same sequences hold."""
    if not len(equal.rows):
        return equal
    from seqframe_plugins.condensing.containment_kernels import test_subsets

    larger, own = holders_of(run, patterns, equal.rows)
    smaller, theirs = holders_of(run, equal.smaller, equal.places)
    subset = np.empty(len(own), np.bool_)
    test_subsets(
        larger.starts, larger.sequences, own, smaller.starts, smaller.sequences, theirs, subset
    )
    return equal.only(subset & (np.diff(larger.starts)[own] == np.diff(smaller.starts)[theirs]))
