"""Which patterns another of their group covers, whatever else the answer lacks.

A pattern covers one that it contains, if every sequence that holds it also holds that one. A
condition that does not last can break the second part. So can max_gap, but not for a pattern that
lies in adjacent elements. Covering is transitive, so each test needs only the patterns that the
tests before it left.
"""

from __future__ import annotations

import numpy as np

from seqframe import Batch, Patterns, Run
from seqframe.arrays import Array, Codes, Counts, Mask, offsets, owners, pieces
from seqframe_plugins.condensing import containment_kernels as kernels

_STEPS = 1 << 17  # small groups share a trie of about this many items
_PAIRS = 1 << 20  # whose holders are compared at once
_HOLDERS = 1 << 25  # about how many are listed at once


def uncovered(run: Run, patterns: Patterns, group: Array) -> Array:
    """The rows that no other pattern of their group covers. A group's rows are adjacent."""
    run.check(8 * len(patterns.parent) + 24 * len(patterns))
    node_sizes = np.empty(len(patterns.parent), np.int32)
    kernels.measure(patterns.parent, node_sizes)

    if not run.conditions_last:
        sizes = node_sizes[patterns.nodes]
        return np.flatnonzero(_search(run, patterns, sizes, group, kernels.LIST_PAIRS))
    rows = np.flatnonzero(~_extended(patterns, group))
    gapped = run.timing.max_gap is not None
    for mode in (kernels.COVER_ADJACENT, kernels.LIST_PAIRS) if gapped else (kernels.COVER_ANY,):
        left = patterns[rows]
        rows = rows[_search(run, left, node_sizes[left.nodes], group[rows], mode)]
    return rows


def _extended(patterns: Patterns, group: Array) -> Mask:
    """True for a prefix of another pattern of the group. The result's own trie shows these."""
    row_of = np.full(len(patterns.parent) + 1, -1, np.int32)
    row_of[patterns.nodes] = np.arange(len(patterns), dtype=np.int32)
    prefix = row_of[patterns.parent[patterns.nodes]]
    extended = np.zeros(len(patterns), np.bool_)
    extended[prefix[(prefix >= 0) & (group[prefix] == group)]] = True
    return extended


def _search(run: Run, patterns: Patterns, sizes: Codes, group: Array, mode: int) -> Mask:
    """True for the patterns that one mode of the walk leaves uncovered."""
    group_starts = np.flatnonzero(np.diff(group, prepend=-1, append=-1))
    free = np.ones(len(patterns), np.bool_)

    def decide(piece: tuple[int, int]) -> None:
        starts = group_starts[piece[0] : piece[1] + 1]
        roots = owners(starts)
        own_sizes = sizes[starts[0] : starts[-1]]
        narrow = own_sizes.astype(np.min_scalar_type(own_sizes.max()))  # which sorts by radix
        order = np.argsort(narrow, kind="stable")[::-1]
        rows = kernels.Rows(own_sizes[order], roots[order], roots[order], np.ones(len(order), bool))
        _walk(run, patterns[starts[0] + order], rows, len(starts) - 1, mode)
        free[starts[0] + order] = rows.free

    run.map(decide, pieces(offsets(sizes)[group_starts], _STEPS))
    return free


def _walk(run: Run, patterns: Patterns, rows: kernels.Rows, groups: int, mode: int) -> None:
    """Clear `rows.free` for the covered patterns. They are spelt out a slice at a time."""
    room = min(int(rows.sizes.sum()), len(patterns.parent) * groups) + groups
    run.check(60 * room + 8 * len(patterns))
    slots = np.zeros(1 << (2 * room).bit_length(), np.int32)
    parent, step, row, live = np.zeros((4, room), np.int32)
    row -= 1
    trie = kernels.Trie(slots, parent, step, np.zeros(room, np.uint64), row, live)
    nodes, first = groups, 0
    for some, starts, steps in patterns.slices():
        nodes = kernels.insert(trie, nodes, starts, steps, first, rows.ends)
        first += len(some)
        run.check()

    listing = mode == kernels.LIST_PAIRS
    pairs = np.empty((2, (_PAIRS + len(patterns)) * listing), np.int32)
    scratch, state = np.zeros((4, nodes + 1), np.int32), np.zeros(3, np.int64)
    for some, starts, steps in patterns.slices():
        first = int(state[kernels.DONE])
        while state[kernels.DONE] < first + len(some):
            kernels.walk(trie, rows, starts, steps, first, mode, scratch, pairs, state)
            if state[kernels.LISTED] > _PAIRS or state[kernels.DONE] == len(patterns):
                _compare(run, patterns, rows, *pairs[:, : state[kernels.LISTED]])
                state[kernels.LISTED] = 0
            run.check()


def _compare(run: Run, patterns: Patterns, rows: kernels.Rows, outer: Array, inner: Array) -> None:
    """Cover each inner pattern that all the holders of its outer one hold."""
    undecided = rows.free[inner]
    outer, inner = outer[undecided], inner[undecided]
    if not len(inner):
        return
    involved, places = np.unique(np.concatenate([outer, inner]), return_inverse=True)
    expected = np.minimum(patterns.counts[involved], len(run.database)).sum()
    if expected > _HOLDERS and len(inner) > 1:
        for half in np.array_split(np.arange(len(inner)), 2):
            _compare(run, patterns, rows, outer[half], inner[half])
        return
    starts, sequences, lists = _holders(run, patterns[involved], rows.sizes[involved])
    outer_lists, inner_lists = np.split(lists[places], 2)
    subset = np.empty(len(inner), np.bool_)
    kernels.test_subsets(starts, sequences, outer_lists, starts, sequences, inner_lists, subset)
    rows.free[inner[subset]] = False


def _holders(run: Run, patterns: Patterns, sizes: Codes) -> tuple[Counts, Codes, Counts]:
    """Lists of the holders of patterns of any sizes, and which list is each one's."""
    found, lists = [], np.empty(len(sizes), np.int64)
    for size in np.unique(sizes).tolist():
        rows = np.flatnonzero(sizes == size)
        steps = patterns[rows].flat()[1].reshape(-1, size)
        batch, places = Batch.with_places(patterns.names, steps)
        lists[rows] = np.count_nonzero(sizes < size) + places
        found.append(run.holders(batch))
    starts = offsets(np.concatenate([np.diff(each.starts) for each in found]))
    return starts, np.concatenate([each.sequences for each in found]), lists
