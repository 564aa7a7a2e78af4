"""Which patterns are contained in another of their group, whatever else the answer lacks.

A group's patterns go into a trie. From the largest down, each pattern that is still uncovered
walks the part of the trie that it contains. Branches with no undecided pattern left are skipped.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from seqframe import CODE, JOIN, Patterns, Run
from seqframe.arrays import Array, Codes, Counts, Mask, pieces
from seqframe.jit import bare_kernel, inlined

u64 = np.uint64
_ROWS = 1 << 14  # small groups share a trie of about this many patterns
_WORK = 1 << 24  # steps and look-ups in one kernel call


class _Trie(NamedTuple):
    """The first nodes are the groups' roots."""

    slots: Codes  # a hash table of nodes, by parent and step; 0 is free
    parent: Codes
    step: Codes
    filters: Array  # a bit for each child's step, which saves most look-ups
    row: Codes  # the undecided pattern that ends here, or -1
    live: Codes  # how many children have an undecided pattern at or below them


def uncovered(run: Run, patterns: Patterns, groups: Counts) -> Mask:
    """True where no other pattern of its group contains a pattern. `groups` are row offsets."""

    def decide(piece: tuple[int, int]) -> Mask:
        some = groups[piece[0] : piece[1] + 1]
        return _uncovered(run, patterns[some[0] : some[-1]], np.diff(some))

    return np.concatenate([np.empty(0, np.bool_), *run.map(decide, pieces(groups, _ROWS))])


def _uncovered(run: Run, patterns: Patterns, group_sizes: Counts) -> Mask:
    starts, steps = patterns.flat()
    roots = np.repeat(np.arange(len(group_sizes), dtype=np.int32), group_sizes)
    room = min(len(steps), len(patterns.parent) * len(group_sizes)) + len(group_sizes)
    run.check(56 * room + 32 * len(patterns))
    slots = np.zeros(1 << (2 * room).bit_length(), np.int32)
    parent, step, row, live = np.zeros((4, room), np.int32)
    row -= 1
    trie = _Trie(slots, parent, step, np.zeros(room, np.uint64), row, live)
    ends, nodes = roots.copy(), len(group_sizes)
    for low, high in pieces(starts, _WORK):
        nodes = _insert(trie, nodes, starts, steps, low, high, ends)
        run.check()

    sizes = np.diff(starts)
    order = np.argsort(sizes.astype(np.min_scalar_type(sizes.max(initial=0))), kind="stable")
    order = order[::-1].copy()
    free = np.ones(len(patterns), np.bool_)
    scratch = np.zeros((3, nodes + 1), np.int32)
    done = settled = 0
    while done < len(order):
        done, settled = _cover(
            trie, starts, steps, roots, ends, order, done, settled, scratch, free
        )
        run.check()
    return free


@inlined
def _bit(step: int) -> np.uint64:
    return u64(1) << u64((step + (step >> 25)) & 63)


@inlined
def _slot(trie: _Trie, node: int, step: int) -> np.uint64:
    """Where the node's child by this step is, or would be."""
    mask = u64(len(trie.slots) - 1)
    slot = (u64(node) << u64(31) | u64(step)) * u64(0x9E3779B97F4A7C15) >> u64(32) & mask
    while True:
        child = u64(trie.slots[slot])
        if child == 0 or (trie.parent[child] == node and trie.step[child] == step):
            return slot
        slot = (slot + u64(1)) & mask


@inlined
def _settle(trie: _Trie, node: int) -> None:
    """Take a node's pattern out of the undecided ones."""
    trie.row[node] = -1
    while trie.live[node] == 0 and trie.row[node] < 0 and trie.step[node] >= 0:
        node = trie.parent[node]
        trie.live[node] -= 1


@bare_kernel
def _insert(
    trie: _Trie, nodes: int, starts: Counts, steps: Codes, low: int, high: int, ends: Codes
) -> int:
    """Move `ends` from each pattern's root to its own node. Returns the new number of nodes."""
    for row in range(low, high):
        node = ends[row]
        trie.step[node] = -1
        for at in range(starts[row], starts[row + 1]):
            slot = _slot(trie, node, steps[at])
            if trie.slots[slot] == 0:
                trie.slots[slot], trie.parent[nodes], trie.step[nodes] = nodes, node, steps[at]
                trie.filters[node] |= _bit(steps[at])
                trie.live[node] += 1
                nodes += 1
            node = trie.slots[slot]
        ends[row], trie.row[node] = node, row
    return nodes


@bare_kernel
def _cover(
    trie: _Trie, starts: Counts, steps: Codes, roots: Codes, ends: Codes, order: Counts,
    done: int, settled: int, scratch: Codes, free: Mask,
) -> tuple[int, int]:  # fmt: skip
    """Clear `free` for what the patterns `order[done:]` contain. Returns where to go on."""
    matched, seen = scratch[0], scratch[1]  # the nodes contained in this pattern's earlier elements
    pending = scratch[2]  # those whose last element lies in its current one
    work = 0
    while done < len(order) and work < _WORK:
        row = order[done]
        size = starts[row + 1] - starts[row]
        while settled < len(order) and starts[order[settled] + 1] - starts[order[settled]] == size:
            if free[order[settled]]:
                _settle(trie, ends[order[settled]])
            settled += 1
        done += 1
        if not free[row] or trie.live[roots[row]] == 0:
            continue
        matched[0], before, within = roots[row], 1, 0
        for at in range(starts[row], starts[row + 1]):
            if steps[at] < JOIN:
                for place in range(within):
                    if seen[pending[place]] != done:
                        seen[pending[place]], matched[before] = done, pending[place]
                        before += 1
                within = 0
            work += before + within
            for place in range(before + within):
                joining = place >= before
                node = pending[place - before] if joining else matched[place]
                step = (steps[at] & CODE) + joining * JOIN
                if trie.filters[u64(node)] & _bit(step) and trie.live[u64(node)]:
                    child = trie.slots[_slot(trie, node, step)]
                    if child and trie.row[child] >= 0:
                        free[trie.row[child]] = False
                        _settle(trie, child)
                    if child and trie.live[child]:
                        pending[within] = child
                        within += 1
    return done, settled
