"""Given patterns as one tree, in which each prefix is a node once."""

from __future__ import annotations

from functools import cached_property

import attrs
import numpy as np
from numpy import uint64 as u64

from seqframe.arrays import Codes, Counts, Mask, gather, offsets, usable
from seqframe.batch import CODE, JOIN
from seqframe.database import Item
from seqframe.jit import bare_kernel, sparing
from seqframe.results.patterns import Patterns, sort_elements
from seqframe.results.trie import scatter

ROOT = 0  # the node of the empty pattern, which is no node's child and so also stands for none
_FEW_NODES = 256


@attrs.frozen(eq=False, slots=False)
class Tree:
    """Node `n` is node `parent[n]` followed by `step[n]`. Nodes are numbered level by level."""

    names: tuple[Item, ...]
    parent: Codes
    step: Codes
    children: Codes  # those of node `n` are the nodes `children[n]:children[n + 1]`
    nodes: Codes  # of the given patterns whose items are all among `names`
    rows: Counts  # their rows among the given patterns
    depth: int

    @staticmethod
    def of(patterns: Patterns, names: tuple[Item, ...], codes: Codes) -> Tree:
        """`codes` has the place in `names` of each of the patterns' names, or `len(names)`."""
        if (np.diff(codes[codes < len(names)]) < 0).any():
            patterns = _recoded(patterns, names, codes)
            codes = np.arange(len(names) + 1, dtype=np.int32)
        size = len(patterns.parent) + 1
        # Memory is not taken until it is written to, so a few rows of a large result cost little.
        child, sibling, merged = np.zeros((3, size), np.int32)
        parent, step, members, children = np.zeros((4, size + 1), np.int32)
        old_parent, old_step, old_nodes = (
            usable(each, np.int32) for each in (patterns.parent, patterns.step, patterns.nodes)
        )
        count, depth = sparing(_merge, max(size, len(old_nodes)) <= _FEW_NODES)(
            old_parent, old_step, old_nodes, codes, child, sibling, merged,
            parent, step, members, children, _by_step(names),
        )  # fmt: skip
        nodes = merged[1:].take(old_nodes)
        rows = np.flatnonzero(nodes != ROOT)
        parent, step, children = parent[:count], step[:count], children[: count + 1]
        return Tree(names, parent, step, children, nodes[rows], rows, depth)

    def __len__(self) -> int:
        return len(self.step)

    @cached_property
    def inner(self) -> Mask:
        """Which nodes have children."""
        return self.children[1:] > self.children[:-1]

    @cached_property
    def items(self) -> Mask:
        """Which of `names` are in use."""
        used = np.zeros(len(self.names), np.bool_)
        used[self.step[1:] & CODE] = True
        return used

    @cached_property
    def copies(self) -> Counts:
        """How many of the given patterns each node is."""
        return np.bincount(self.nodes, minlength=len(self))

    @cached_property
    def _by_node(self) -> tuple[Counts, Codes]:
        """For each node, its places in `nodes`."""
        starts, places = offsets(self.copies), np.empty(len(self.nodes), np.int32)
        every = np.arange(len(self.nodes), dtype=np.int32)
        scatter(self.nodes.astype(np.int64), every, starts.copy(), places)
        return starts, places

    def places(self, nodes: Codes) -> Codes:
        """Where `self.nodes` has each of these nodes in turn."""
        starts, places = self._by_node
        return places[gather(starts, nodes)[0]]

    @cached_property
    def patterns(self) -> Patterns:
        """The patterns of `nodes`, uncounted. A result's trie has no node for the empty pattern."""
        counts = np.zeros(len(self.nodes), np.int64)
        return Patterns(
            self.names, self.parent[1:] - 1, self.step[1:], self.nodes - 1, counts, None
        )

    def pruned(self, places: Counts) -> Tree:
        """The tree of some of the patterns of `nodes`."""
        codes = np.arange(len(self.names), dtype=np.int32)
        return Tree.of(self.patterns[places], self.names, codes)

    def follow(self, nodes: Codes, prefix: Codes, step: Codes) -> Codes:
        """The child of each `nodes[prefix]` by its `step`, or ROOT. `prefix` must ascend."""
        found = np.empty(len(step), np.int32)
        _follow(self.children, self.step, nodes, prefix, step, _by_step(self.names), found)
        return found


def _recoded(patterns: Patterns, names: tuple[Item, ...], codes: Codes) -> Patterns:
    """In codes of another order, which changes the order within an element."""
    starts, steps = patterns.flat()
    steps = sort_elements(codes[steps & CODE] | (steps & JOIN))
    return Patterns.from_steps(names, starts, steps, patterns.counts, None)


def _by_step(names: tuple[Item, ...]) -> Codes:
    """A kernel's scratch space for the latest node that each step led to: two for an item."""
    return np.zeros(2 * len(names), np.int32)


@bare_kernel
def _merge(
    old_parent: Codes, old_step: Codes, old_nodes: Codes, codes: Codes,
    child: Codes, sibling: Codes, merged: Codes,
    parent: Codes, step: Codes, members: Codes, children: Codes, latest: Codes,
) -> tuple[int, int]:  # fmt: skip
    """Make one node of all the old nodes that spell one pattern. Return the size and the depth.

    `child`, `sibling` and `merged` go by an old node's number plus 1, so that 0 means none. They
    link the old nodes that are needed, and `merged` gets the new node of each. Once a node is
    merged, `sibling` links it into the list of that new node's `members`.
    """
    for node in old_nodes:
        old = node + 1
        while old and not merged[u64(old)]:
            above = old_parent[u64(old - 1)] + 1
            merged[u64(old)] = 1
            sibling[u64(old)] = child[u64(above)]
            child[u64(above)] = old
            old = above
    for node in old_nodes:
        merged[u64(node + 1)] = ROOT

    count, node, depth, level_end = 1, 0, 0, 1
    while node < count:
        if node == level_end:
            depth, level_end = depth + 1, count
        children[node] = count
        member = members[node]
        while True:
            following = child[u64(member)]
            while following:
                old, following = following, sibling[u64(following)]
                code = codes[u64(old_step[u64(old - 1)] & CODE)]
                if 2 * code == len(latest):
                    continue
                joins = old_step[u64(old - 1)] & JOIN
                place = u64(2 * code + (joins != 0))
                if latest[place] < children[node]:
                    latest[place] = count
                    parent[count], step[count] = node, code | joins
                    count += 1
                merged[u64(old)] = new = latest[place]
                sibling[u64(old)] = members[u64(new)]
                members[u64(new)] = old
            member = sibling[u64(member)]
            if not member:
                break
        node += 1
    children[count] = count
    return count, depth


@bare_kernel
def _follow(
    children: Codes, node_step: Codes, nodes: Codes, prefix: Codes, step: Codes, latest: Codes,
    found: Codes,
) -> None:  # fmt: skip
    low = high = 0
    for row in range(len(step)):
        if not row or prefix[row] != prefix[row - 1]:
            node = nodes[u64(prefix[row])]
            low, high = children[u64(node)], children[u64(node + 1)]
            for child in range(low, high):
                own = node_step[u64(child)]
                latest[u64(2 * (own & CODE) + (own >= JOIN))] = child
        child = latest[u64(2 * (step[row] & CODE) + (step[row] >= JOIN))]
        found[row] = child * ((low <= child) & (child < high))
