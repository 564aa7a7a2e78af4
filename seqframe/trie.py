"""Kernels on a result's trie, where node `n` is node `parent[n]` (or -1) followed by `step[n]`."""

from __future__ import annotations

import numpy as np

from seqframe.arrays import Codes, Counts
from seqframe.jit import kernel


def flatten(parent: Codes, step: Codes, nodes: Codes) -> tuple[Counts, Codes]:
    """The nodes' patterns laid end to end: their offsets and their steps."""
    starts, steps = np.zeros(len(nodes) + 1, np.int64), np.empty(0, np.int32)
    _walk(parent, step, nodes, starts, steps)
    steps = np.empty(starts[-1], np.int32)
    _walk(parent, step, nodes, starts, steps)
    return starts, steps


@kernel
def _walk(parent: Codes, step: Codes, nodes: Codes, starts: Counts, steps: Codes) -> None:
    """Measure the patterns into `starts`, and once `steps` has room, spell them into it."""
    for row in range(len(nodes)):
        node, size, end = nodes[row], 0, starts[row + 1]
        while node >= 0:
            size += 1
            if len(steps):
                steps[end - size] = step[node]
            node = parent[node]
        starts[row + 1] = starts[row] + size


@kernel
def scatter(ranks: Counts, nodes: Codes, cursors: Counts, ordered: Codes) -> None:
    """One chunk of a counting sort: only count the ranks while `ordered` is empty."""
    for row in range(len(ranks)):
        rank = np.uint64(ranks[row])
        if len(ordered):
            ordered[np.uint64(cursors[rank])] = nodes[row]
        cursors[rank] += 1
