"""A trie of candidates, breadth first: node `n` has the children `children[n]:children[n + 1]`.

Node 0 is the root, and the candidates themselves come last, in order.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from seqframe import CODE, JOIN
from seqframe.arrays import Array
from seqframe.jit import bare_kernel, inlined, kernel

_ONE = np.uint64(1)


@kernel
def build(prefixes: Array, prefix: Array, leaves: Array) -> tuple[Array, Array]:
    """`step` and `children`, from the matrix of the prefixes' steps."""
    depth = prefixes.shape[1]
    shared = np.zeros(len(prefix), np.int32)  # steps in common with the candidate before
    cursor = np.zeros(depth + 2, np.int64)
    cursor[0] = 1
    for row in range(len(prefix)):
        common = depth if row and prefix[row] == prefix[row - 1] else 0
        while row and common < depth:
            if prefixes[prefix[row], common] != prefixes[prefix[row - 1], common]:
                break
            common += 1
        shared[row] = common
        for level in range(common, depth):
            cursor[level + 1] += 1
    for level in range(depth):
        cursor[level + 1] += cursor[level]
    inner = cursor[depth]
    step, children = np.zeros(inner + len(leaves), np.uint32), np.ones(inner + 1, np.uint32)
    children[inner] = len(step)
    for row in range(len(prefix)):
        for level in range(shared[row], depth):
            step[cursor[level]] = prefixes[prefix[row], level]
            children[cursor[level]] = cursor[level + 1]
            cursor[level] += 1
        step[cursor[depth]] = leaves[row]
        cursor[depth] += 1
    return step, children


@inlined
def _search(values: Array, low: np.uint64, high: np.uint64, wanted: Any) -> Any:
    """The first place in `low:high` whose value is not below `wanted`, or `high`."""
    size = high - low
    while size > _ONE:
        half = size >> _ONE
        low += half * np.uint64(values[low + half - _ONE] < wanted)
        size -= half
    return low + np.uint64(low < high and values[low] < wanted)


@bare_kernel
def walk(
    step: Array, children: Array,
    lines: Array, item: Array, last: Array, starts: Array, events: Array,
    sequence_starts: Array, event_starts: Array, items: Array, after: Array, gap_end: Array,
    gapped: bool, first: int, stop: int,
    line_of: Array, past: Array, near: Array, nearby: Array,
    stack: Array, lists: Array, counts: Array,
) -> None:  # fmt: skip
    """Add sequences `first:stop` to the counts. With one scratch, sequences must ascend.

    `lists[depth]` holds a length and then the end events of the node being visited at that depth.
    """
    inner, room = np.uint64(len(children) - 1), lists.shape[1] - 1
    for sequence in range(first, stop):
        first_line, stop_line = np.uint64(lines[sequence]), np.uint64(lines[sequence + 1])
        for line in range(first_line, stop_line):
            line_of[item[line]], past[item[line]] = line, last[line] + 1
        stack[0, 0] = stack[0, 1] = 0
        top = _ONE
        while top:
            top -= _ONE
            node, depth = np.uint64(stack[top, 0]), np.uint64(stack[top, 1])

            # Where the node's occurrences end, from where its parent's do.
            size = np.uint64(0)
            if depth:
                own = np.uint64(line_of[np.uint64(step[node] & CODE)])
                at, end = np.uint64(starts[own]), np.uint64(starts[own + _ONE])
                parents = np.uint64(lists[depth - _ONE, 0]) if depth > 1 else _ONE
                for place in range(_ONE, _ONE + parents):
                    begin, beyond = np.uint64(0), np.uint64(len(after))
                    if depth > 1:
                        begin = np.uint64(lists[depth - _ONE, place])
                        beyond = begin + _ONE
                        if step[node] < JOIN:
                            begin, beyond = np.uint64(after[begin]), np.uint64(gap_end[begin])
                    if events[at] < begin:
                        at = _search(events, at + _ONE, end, begin)
                    while at < end and size < room and events[at] < beyond:
                        size += _ONE
                        lists[depth, size] = events[at]
                        at += _ONE
                    if at == end:
                        break
                lists[depth, 0] = size

            low, high = np.uint64(children[node]), np.uint64(children[node + _ONE])
            middle = high if step[high - _ONE] < JOIN else _search(step, low, high, JOIN)
            for joined in range(2):
                child, end = (middle, high) if joined else (low, middle)
                if child == end:
                    continue
                # The items within reach are those of `offered[a:b]` with `marks[item] > bar`.
                scanned = joined or (gapped and depth > 0)
                if scanned:
                    a = b = done = np.uint64(0)
                    for place in range(_ONE, size + _ONE):
                        event = lists[depth, place]
                        begin = np.uint64(event_starts[event if joined else after[event]])
                        beyond = np.uint64(event_starts[event + _ONE if joined else gap_end[event]])
                        for entry in range(max(begin, done), beyond):
                            if not near[items[entry]]:
                                near[items[entry]], nearby[b] = 1, items[entry]
                                b += _ONE
                        done = beyond
                    bar = np.uint32(0)
                else:
                    a, b = first_line, stop_line
                    bar = after[lists[depth, 1]] if depth else sequence_starts[sequence]

                if end - child <= np.uint64(8) * (b - a):
                    for each in range(child, end):
                        code = np.uint64(step[each] & CODE)
                        found = (near[code] if scanned else past[code]) > bar
                        if low >= inner:
                            counts[each - inner] += found
                        else:
                            stack[top, 0], stack[top, 1] = each, depth + _ONE
                            top += np.uint64(found)
                else:
                    for place in range(a, b):
                        if not scanned and last[place] < bar:
                            break
                        wanted = (nearby[place] if scanned else item[place]) + joined * JOIN
                        each = _search(step, child, end, wanted)
                        if each < end and step[each] == wanted:
                            if low >= inner:
                                counts[each - inner] += 1
                            else:
                                stack[top, 0], stack[top, 1] = each, depth + _ONE
                                top += _ONE
                if scanned:
                    for place in range(b):
                        near[nearby[place]] = 0
