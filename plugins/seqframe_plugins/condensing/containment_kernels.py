"""A trie of patterns, and the walk that finds which of them a larger pattern contains.

From the largest down, each pattern that is still uncovered walks the part of the trie that it
contains. Branches with no undecided pattern left are skipped.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from seqframe import CODE, JOIN
from seqframe.arrays import Array, Codes, Counts, Mask
from seqframe.jit import bare_kernel, inlined

u64 = np.uint64
_WORK = 1 << 24  # look-ups in one kernel call
_SPREAD = u64(0x9E3779B97F4A7C15)

# What the walk does with a pattern that lies in the larger one's elements.
COVER_ANY = 0  # it is covered
COVER_ADJACENT = 1  # it is covered if those elements follow each other directly
LIST_PAIRS = 2  # the two rows are listed, and nothing is decided

# The entries of a walk's `state`.
DONE, SETTLED, LISTED = range(3)


class Trie(NamedTuple):
    """The first nodes are the groups' roots."""

    slots: Codes  # a hash table of nodes, by parent and step; 0 is free
    parent: Codes
    step: Codes
    filters: Array  # a bit for each child's step, which saves most look-ups
    row: Codes  # the undecided pattern that ends here, or -1
    live: Codes  # how many children have an undecided pattern at or below them


class Rows(NamedTuple):
    """The trie's patterns, the largest first."""

    sizes: Codes
    roots: Codes
    ends: Codes  # each one's node
    free: Mask  # not known to be covered


@bare_kernel
def measure(parent: Codes, sizes: Codes) -> None:
    """Fill in the size of each node of a result's trie, in which parents come first."""
    for node in range(len(parent)):
        sizes[node] = 1 if parent[node] < 0 else sizes[u64(parent[node])] + 1


@inlined
def _bit(step: int) -> np.uint64:
    return u64(1) << u64((step + (step >> 25)) & 63)


@inlined
def _slot(trie: Trie, node: int, step: int) -> np.uint64:
    """Where the node's child by this step is, or would be."""
    mask = u64(len(trie.slots) - 1)
    slot = (u64(node) << u64(31) | u64(step)) * _SPREAD >> u64(32) & mask
    while True:
        child = u64(trie.slots[slot])
        if child == 0 or (trie.parent[child] == node and trie.step[child] == step):
            return slot
        slot = (slot + u64(1)) & mask


@inlined
def _settle(trie: Trie, node: int) -> None:
    """Take a node's pattern out of the undecided ones."""
    trie.row[node] = -1
    while trie.live[node] == 0 and trie.row[node] < 0 and trie.step[node] >= 0:
        node = trie.parent[node]
        trie.live[node] -= 1


@bare_kernel
def insert(trie: Trie, nodes: int, starts: Counts, steps: Codes, first: int, ends: Codes) -> int:
    """Move `ends` from root to own node, for the rows from `first`. Returns the number of nodes."""
    for row in range(first, first + len(starts) - 1):
        node = ends[row]
        trie.step[node] = -1
        for at in range(starts[row - first], starts[row - first + 1]):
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
def walk(
    trie: Trie, rows: Rows, starts: Counts, steps: Codes, first: int, mode: int,
    scratch: Codes, pairs: Codes, state: Counts,
) -> None:  # fmt: skip
    """Go on with the rows from `first`, whose steps are given, for a bounded time.

    It returns early unless `pairs` has room for all that one more row could list.
    """
    matched, seen = scratch[0], scratch[1]  # the nodes contained in this pattern's earlier elements
    pending = scratch[2]  # those whose last element lies in its current one
    listed_by = scratch[3]
    sizes, roots, ends, free = rows
    done, settled, listed, work = state[DONE], state[SETTLED], state[LISTED], 0
    while done < first + len(starts) - 1 and work < _WORK:
        if mode == LIST_PAIRS and listed + len(sizes) > pairs.shape[1]:
            break
        row = done
        while settled < len(sizes) and sizes[settled] >= sizes[row]:
            if trie.row[ends[settled]] >= 0:
                _settle(trie, ends[settled])
            settled += 1
        done += 1
        if not free[row] or trie.live[roots[row]] == 0:
            continue
        matched[0], before, within = roots[row], 1, 0
        for at in range(starts[row - first], starts[row - first + 1]):
            if steps[at] < JOIN:
                before = 1 if mode == COVER_ADJACENT else before
                for place in range(within):
                    if mode == COVER_ADJACENT or seen[pending[place]] != done:
                        seen[pending[place]], matched[before] = done, pending[place]
                        before += 1
                within = 0
            work += before + within
            for place in range(before + within):
                joining = place >= before
                node = pending[place - before] if joining else matched[place]
                step = (steps[at] & CODE) + joining * JOIN
                if not (trie.filters[u64(node)] & _bit(step) and trie.live[u64(node)]):
                    continue
                child = trie.slots[_slot(trie, node, step)]
                inner = trie.row[child] if child else -1
                if inner >= 0 and (mode != LIST_PAIRS or not free[inner]):
                    free[inner] = False
                    _settle(trie, child)
                elif inner >= 0 and listed_by[child] != done:
                    pairs[0, listed], pairs[1, listed], listed_by[child] = row, inner, done
                    listed += 1
                if child and trie.live[child]:
                    pending[within] = child
                    within += 1
    state[DONE], state[SETTLED], state[LISTED] = done, settled, listed


@bare_kernel
def test_subsets(
    starts: Counts, values: Codes, lists: Counts,
    other_starts: Counts, others: Codes, other_lists: Counts, subset: Mask,
) -> None:  # fmt: skip
    """For each pair of ascending lists, whether all of the first one is in the other."""
    for pair in range(len(lists)):
        at, stop = other_starts[other_lists[pair]], other_starts[other_lists[pair] + 1]
        own, own_stop = starts[lists[pair]], starts[lists[pair] + 1]
        while own < own_stop and own_stop - own <= stop - at and others[at] <= values[own]:
            own += others[at] == values[own]
            at += 1
        subset[pair] = own == own_stop
