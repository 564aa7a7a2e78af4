"""Give the equal prefixes of a trie one node."""

from __future__ import annotations

import numpy as np

from seqframe.arrays import Array, Codes
from seqframe.jit import bare_kernel

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio, for Fibonacci hashing
_HALF = np.uint64(32)


def merged(parent: Array, step: Array, nodes: Array) -> tuple[Codes, Codes, Codes]:
    """The same patterns in a trie where no two nodes have one parent and one step."""
    parent, step = parent.astype(np.int32), step.astype(np.int32)
    number = np.empty(len(parent), np.int32)
    table = np.zeros(1 << (len(parent) * 3 // 2).bit_length(), np.int32)
    size = _merge(parent, step, number, table)
    return parent[:size], step[:size], number[nodes]


@bare_kernel
def _merge(parent: Codes, step: Codes, number: Codes, table: Codes) -> int:
    """Move the distinct nodes to the front, give each old node its `number`, and count them.

    `table` is a hash table of the new numbers plus one.
    """
    size, mask = 0, len(table) - 1
    for node in range(len(parent)):
        above = number[parent[node]] if parent[node] >= 0 else -1
        own = step[node]
        key = np.uint64(above + 1) << _HALF | np.uint64(own)
        slot = np.int64(key * _MIXER >> _HALF) & mask
        while table[slot]:
            known = table[slot] - 1
            if parent[known] == above and step[known] == own:
                break
            slot = (slot + 1) & mask
        else:
            parent[size], step[size] = above, own
            size += 1
            table[slot] = size
        number[node] = table[slot] - 1
    return size
