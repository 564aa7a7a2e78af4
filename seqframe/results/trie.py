"""Kernels on a result's trie, where node `n` is node `parent[n]` (or -1) followed by `step[n]`."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from seqframe.arrays import Codes, Counts, offsets
from seqframe.jit import bare_kernel, sparing

STEPS_AT_ONCE = 1 << 17


def walk(
    parent: Codes, step: Codes, nodes: Codes, room: int = STEPS_AT_ONCE
) -> Iterator[tuple[Counts, Codes]]:
    """The nodes' patterns in turn, as offsets and steps, with about `room` steps at a time."""
    spell = sparing(_spell, len(parent) <= 256 and len(nodes) <= 256)
    while len(nodes):
        some = nodes[:room]
        starts, steps = np.empty(len(some) + 1, np.int64), np.empty(room, np.int32)
        done = spell(parent, step, some, starts, steps)
        if done:
            yield starts[: done + 1], steps[: starts[done]]
            nodes = nodes[done:]
        else:
            room *= 2


def flatten(parent: Codes, step: Codes, nodes: Codes) -> tuple[Counts, Codes]:
    """The nodes' patterns laid end to end: their offsets and their steps."""
    sizes, parts = [np.empty(0, np.int64)], [np.empty(0, np.int32)]
    for starts, steps in walk(parent, step, nodes):
        sizes.append(starts[1:] - starts[:-1])
        parts.append(steps)
    return offsets(np.concatenate(sizes)), np.concatenate(parts)


@bare_kernel
def _spell(parent: Codes, step: Codes, nodes: Codes, starts: Counts, steps: Codes) -> int:
    """Fill `starts` and `steps` with as many whole patterns as fit, and return how many."""
    starts[0] = end = 0
    for row in range(len(nodes)):
        node, low = nodes[row], end
        while node >= 0:
            if end == len(steps):
                return row
            steps[np.uint64(end)] = step[np.uint64(node)]
            node = parent[np.uint64(node)]
            end += 1
        starts[row + 1] = end
        for place in range((end - low) >> 1):
            left, right = np.uint64(low + place), np.uint64(end - 1 - place)
            steps[left], steps[right] = steps[right], steps[left]
    return len(nodes)


def scatter(ranks: Counts, nodes: Codes, cursors: Counts, ordered: Codes) -> None:
    """One chunk of a counting sort: only count the ranks while `ordered` is empty."""
    sparing(_scatter, len(ranks) <= 64)(ranks, nodes, cursors, ordered)


@bare_kernel
def _scatter(ranks: Counts, nodes: Codes, cursors: Counts, ordered: Codes) -> None:
    for row in range(len(ranks)):
        rank = np.uint64(ranks[row])
        if len(ordered):
            ordered[np.uint64(cursors[rank])] = nodes[row]
        cursors[rank] += 1
