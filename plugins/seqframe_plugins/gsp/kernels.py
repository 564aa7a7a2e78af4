"""Walk sequences through a trie of candidates."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from seqframe import CODE, JOIN
from seqframe.arrays import Array, Word
from seqframe.jit import bare_kernel, inlined
from seqframe_plugins.shared.sorting import search
from seqframe_plugins.shared.timetable import Timetable
from seqframe_plugins.shared.words import ONE

_SEARCH_COST = np.uint64(8)  # Searching a node's children takes as long as testing this many.


class Trie(NamedTuple):
    """Node `n` adds `step[n]`, and has the children `children[n]:children[n + 1]`.

    The nodes are numbered breadth first. Node 0 is the root, and the candidates come last.
    """

    step: Array
    children: Array


class Events(NamedTuple):
    """The database's arrays, and the run's `Reach`."""

    gapped: bool
    sequence_starts: Array
    event_starts: Array
    items: Array
    after: Array
    gap_end: Array


class Scratch(NamedTuple):
    """One thread's place in the walk. The last four start as 0, with a cell for each item."""

    stack: Array  # Rows of a node to visit and its depth.
    ends: Array  # For each depth, a length and then the end events of the node being visited.
    line_of: Array  # The item's line in the timetable of the current sequence.
    past: Array  # One more than its last event so far.
    near: Array  # Whether it is within reach of the current node.
    nearby: Array  # The items that are.


@inlined
def _find_ends(step: Word, depth: Word, table: Timetable, data: Events, scratch: Scratch) -> None:
    """Write where a node's occurrences end, from where its parent's do."""
    ends, events = scratch.ends, table.events
    line = np.uint64(scratch.line_of[np.uint64(step & CODE)])
    at, stop = np.uint64(table.starts[line]), np.uint64(table.starts[line + ONE])
    size, room = np.uint64(0), ends.shape[1] - 1
    parents = np.uint64(ends[depth - ONE, 0]) if depth > 1 else ONE
    for place in range(ONE, ONE + parents):
        begin, beyond = np.uint64(0), np.uint64(len(data.after))
        if depth > 1:
            begin = np.uint64(ends[depth - ONE, place])
            beyond = begin + ONE
            if step < JOIN:
                begin, beyond = np.uint64(data.after[begin]), np.uint64(data.gap_end[begin])
        if events[at] < begin:
            at = search(events, at + ONE, stop, begin)
        while at < stop and size < room and events[at] < beyond:
            size += ONE
            ends[depth, size] = events[at]
            at += ONE
        if at == stop:
            break
    ends[depth, 0] = size


@inlined
def _find_nearby(depth: Word, joined: int, data: Events, scratch: Scratch) -> Word:
    """List the items that can join, or follow within max_gap, a node's ends. Return how many."""
    size = done = np.uint64(0)
    for place in range(ONE, scratch.ends[depth, 0] + ONE):
        event = scratch.ends[depth, place]
        begin = np.uint64(data.event_starts[event if joined else data.after[event]])
        beyond = np.uint64(data.event_starts[event + ONE if joined else data.gap_end[event]])
        for entry in range(max(begin, done), beyond):
            item = data.items[entry]
            if not scratch.near[item]:
                scratch.near[item], scratch.nearby[size] = 1, item
                size += ONE
        done = beyond
    return size


@bare_kernel
def walk(
    trie: Trie, table: Timetable, data: Events, first: int, stop: int,
    scratch: Scratch, counts: Array,
) -> None:  # fmt: skip
    """Add sequences `first:stop` to the counts. With one scratch, sequences must ascend."""
    step, children = trie
    stack, ends, line_of, past, near, nearby = scratch
    inner = np.uint64(len(children) - 1)
    for sequence in range(first, stop):
        lines = np.uint64(table.lines[sequence]), np.uint64(table.lines[sequence + 1])
        for line in range(lines[0], lines[1]):
            line_of[table.item[line]], past[table.item[line]] = line, table.last[line] + 1
        stack[0, 0] = stack[0, 1] = 0
        top = ONE
        while top:
            top -= ONE
            node, depth = np.uint64(stack[top, 0]), np.uint64(stack[top, 1])
            if depth:
                _find_ends(step[node], depth, table, data, scratch)
            low, high = np.uint64(children[node]), np.uint64(children[node + ONE])
            middle = high if step[high - ONE] < JOIN else search(step, low, high, JOIN)
            for joined in range(2):
                child, beyond = (middle, high) if joined else (low, middle)
                if child == beyond:
                    continue
                # The items on offer are the nearby ones, or else those that are there from `start`.
                listed = joined or (data.gapped and depth > 0)
                if listed:
                    offered = np.uint64(0), _find_nearby(depth, joined, data, scratch)
                    start = np.uint32(0)
                else:
                    offered = lines
                    start = data.after[ends[depth, 1]] if depth else data.sequence_starts[sequence]

                if beyond - child <= _SEARCH_COST * (offered[1] - offered[0]):
                    for each in range(child, beyond):
                        code = np.uint64(step[each] & CODE)
                        found = (near[code] if listed else past[code]) > start
                        if low >= inner:
                            counts[each - inner] += found
                        else:
                            stack[top, 0], stack[top, 1] = each, depth + ONE
                            top += np.uint64(found)
                else:
                    for place in range(offered[0], offered[1]):
                        if not listed and table.last[place] < start:
                            break
                        wanted = (nearby[place] if listed else table.item[place]) + joined * JOIN
                        each = search(step, child, beyond, wanted)
                        if each < beyond and step[each] == wanted:
                            if low >= inner:
                                counts[each - inner] += 1
                            else:
                                stack[top, 0], stack[top, 1] = each, depth + ONE
                                top += ONE
                if listed:
                    for place in range(offered[1]):
                        near[nearby[place]] = 0
