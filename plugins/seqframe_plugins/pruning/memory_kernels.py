"""A trie of dead patterns, in one hash table whose `slots` are (key, value) pairs.

A `_child_key` gives a child node. A `_bitmap_key` gives a bitmap of 64 steps, set for those that
make a dead pattern. Key 0 marks a free slot.
"""

from __future__ import annotations

import numpy as np

from seqframe import CODE, JOIN
from seqframe.arrays import Array, Codes, Mask
from seqframe.jit import bare_kernel, inlined

_DEAD, _UNKNOWN, _ROOT = -1, 0, 1
_BITS = 1 << 31
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_WORD_SHIFT, _WORD_MASK = 6, 63  # These split a step into its bitmap and its place there.


@inlined
def _child_key(node: int, step: int) -> np.int64:
    return np.int64(node) << 32 | step


@inlined
def _bitmap_key(node: int, step: int) -> np.int64:
    return _child_key(node, _BITS | step >> _WORD_SHIFT)


@inlined
def _slot(slots: Array, key: int) -> np.uint64:
    """Where a key is, or else where it belongs."""
    mask = np.uint64(len(slots) - 1)
    mixed = np.uint64(key ^ key >> 29) * _SPREAD
    at = mixed >> np.uint64(32) & mask
    while slots[at, 0] != key and slots[at, 0] != 0:
        at = at + np.uint64(1) & mask
    return at


@inlined
def _is_dead(slots: Array, node: int, step: int) -> bool:
    bitmap = slots[_slot(slots, _bitmap_key(node, step)), 1]
    return bitmap >> (step & _WORD_MASK) & 1 != 0


@bare_kernel
def _child(slots: Array, node: int, step: int) -> int:
    if node < _ROOT:
        return node
    if _is_dead(slots, node, step):
        return _DEAD
    return slots[_slot(slots, _child_key(node, step)), 1]


@inlined
def _shared(steps: Codes, row: int, before: int) -> int:
    """How many first steps two rows have in common."""
    common = 0
    while before >= 0 and common < steps.shape[1] and steps[row, common] == steps[before, common]:
        common += 1
    return common


@bare_kernel
def test(
    slots: Array, steps: Codes, prefix: Codes, step: Codes, ends: bool, inner: bool,
    path: Array, shorter: Array, passed: Mask,
) -> None:  # fmt: skip
    """Drop each item in turn. A whole element may go if it is first (`ends`) or `inner`.

    `path` gets the nodes along the prefix, and `shorter` those of the prefix without one item.
    """
    size = steps.shape[1]
    path[0] = _ROOT
    parent, found, alive = -1, 0, True
    for row in range(len(prefix)):
        if prefix[row] != parent:
            for place in range(_shared(steps, prefix[row], parent), size):
                node, edge = path[place], steps[prefix[row], place]
                path[place + 1] = node if node < _ROOT else _child(slots, node, edge)
            parent, found, alive = prefix[row], 0, path[size] != _DEAD
            for place in range(size - 2 if alive else -1, -1, -1):
                dropped, following = steps[parent, place], steps[parent, place + 1]
                if dropped < JOIN and following < JOIN:
                    repeated = inner and place and dropped == steps[parent, place - 1]
                    if repeated or not (inner or (ends and place == 0)):
                        continue
                node = _child(slots, path[place], following & CODE if dropped < JOIN else following)
                for later in range(place + 2, size):
                    node = _child(slots, node, steps[parent, later])
                if node == _DEAD:
                    alive = False
                    break
                shorter[found] = node
                found += node != _UNKNOWN

        last, dead = np.int64(step[row]), not alive
        opens = steps[parent, size - 1] < JOIN
        if alive and path[size - 1] and (inner or last >= JOIN or not opens):
            dead = _is_dead(slots, path[size - 1], last & CODE if opens else last)
        each = 0
        while not dead and each < found:
            dead = _is_dead(slots, shorter[each], last)
            each += 1
        passed[row] = not dead


@bare_kernel
def add(
    slots: Array, used: Array, steps: Codes, prefix: Codes, step: Codes, dead: Mask,
    path: Array, first: int,
) -> int:  # fmt: skip
    """Add the dead rows from `first` on, and return the row at which the table got half full."""
    size = steps.shape[1]
    path[0] = _ROOT
    parent, key, at = -1, np.int64(0), np.uint64(0)
    for row in range(first, len(prefix)):
        if not dead[row]:
            continue
        if 2 * (used[0] + size + 1) > len(slots):
            return row
        if prefix[row] != parent:
            for place in range(_shared(steps, prefix[row], parent), size):
                edge = steps[prefix[row], place]
                node = _child(slots, path[place], edge)
                if node == _UNKNOWN:
                    used[0] += 1
                    node = _ROOT + used[0]
                    child = _child_key(path[place], edge)
                    free = _slot(slots, child)
                    slots[free, 0], slots[free, 1] = child, node
                path[place + 1] = node
            parent = prefix[row]
        if path[size] != _DEAD:  # Otherwise its prefix already says so.
            word = _bitmap_key(path[size], np.int64(step[row]))
            if word != key:
                key, at = word, _slot(slots, word)
                used[0] += slots[at, 0] == 0
                slots[at, 0] = key
            slots[at, 1] |= 1 << (step[row] & _WORD_MASK)
    return len(prefix)


@bare_kernel
def move(slots: Array, larger: Array) -> None:
    for old in range(len(slots)):
        if slots[old, 0]:
            new = _slot(larger, slots[old, 0])
            larger[new, 0], larger[new, 1] = slots[old, 0], slots[old, 1]
