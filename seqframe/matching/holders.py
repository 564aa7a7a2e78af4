"""Find the sequences that hold each pattern, matching a shared prefix only once."""

from __future__ import annotations

from numpy import uint64 as u64

from seqframe.arrays import Codes, Counts
from seqframe.batch import JOIN
from seqframe.jit import bare_kernel, inlined
from seqframe.matching.cursors import (
    AT,
    LOW,
    NEVER,
    NONE,
    SIZE,
    STOP,
    TOP,
    find_place,
    least_occurrence,
    open_cursors,
)
from seqframe.matching.tables import AFTER, BEYOND, GAP, SPAN, WINDOW, Tables

LEAP = 32  # the cost of a leap to the rarest item's next event, in visits to a prefix's sequences

# The columns of the stack, which has a row for each occurrence.
FIRST = 0  # its first event
LATEST = 1  # the first event of its last element
NEXT = 2  # the first event at which another element may start
END = 3  # the end of its sequence


@bare_kernel
def walk(
    tables: Tables,
    cursors: Counts,
    starts: Counts,
    steps: Codes,
    stack: Codes,
    sequence_of: Codes,
    sequences: Counts,
    out: Codes,
) -> int:
    """Count each pattern's `sequences`, and list them in the one row of `out`, if it has any.

    Patterns in ascending order share their prefixes' work: `stack` keeps a prefix's least
    occurrence in each sequence, and only those sequences are searched. Stop before a pattern for
    which `out` has no room, and return how many are done.
    """
    depth = shared = used = 0
    for pattern in range(len(sequences)):
        own = steps[starts[pattern] : starts[pattern + 1]]
        while cursors[depth, SIZE] > shared:
            depth -= 1
        following = steps[starts[pattern + 1] : starts[min(pattern + 2, len(sequences))]]
        shared = 0
        while shared < min(len(own), len(following)) and own[shared] == following[shared]:
            shared += 1
        _, rarest = open_cursors(tables, own, cursors)
        alone = LEAP * (cursors[rarest, STOP] - cursors[rarest, AT])  # the cost with no prefix
        for size in (shared, len(own)):
            length, rarest = open_cursors(tables, own[:size], cursors)
            if size > cursors[depth, SIZE] and cursors[rarest, STOP] - cursors[rarest, AT] <= alone:
                row, top = cursors[max(depth - 1, 0), TOP], cursors[depth, TOP]
                if not depth or top - row > alone:
                    row = NONE
                one_more = size == cursors[depth, SIZE] + 1 and own[size - 1] < JOIN
                step = size - 1 if one_more else NONE
                depth += 1
                cursors[depth, SIZE] = size
                cursors[depth, TOP] = _push(tables, cursors, length, rarest, step, stack, row, top)
        low, high = cursors[depth - 1, TOP], cursors[depth, TOP]
        sequences[pattern] = high - low
        if len(out):
            if used + high - low > out.shape[1]:
                return pattern
            for row in range(low, high):
                out[0, u64(used)] = sequence_of[u64(stack[u64(row), FIRST])]
                used += 1
    return len(sequences)


@bare_kernel
def _push(
    tables: Tables,
    cursors: Counts,
    length: int,
    rarest: int,
    step: int,
    stack: Codes,
    row: int,
    stop: int,
) -> int:
    """Stack the open pattern's least occurrence in each sequence, and return the new top.

    A prefix's are in the rows from `row` (or NONE) to `stop`. `step`, unless NONE, is an element of
    one item and all that the prefix lacks. Then the prefix's least occurrence mostly decides.
    """
    events, limits = tables.events, tables.limits
    top, floor, end = stop, 0, NEVER
    while row < stop:
        if row != NONE:
            first, latest = stack[u64(row), FIRST], stack[u64(row), LATEST]
            floor, end = stack[u64(row), NEXT], stack[u64(row), END]
            row += 1
            if step != NONE:
                at = find_place(events, cursors, step, 0, floor)
                last = events[u64(at)]
                if (at == cursors[u64(step), STOP]) | (last >= end):
                    continue
                if (limits[u64(last), SPAN] <= first) & (limits[u64(last), GAP] <= latest):
                    top = _put(stack, top, first, last, limits[u64(last), AFTER], end)
                    continue
            floor = limits[u64(first), WINDOW]
        last = least_occurrence(tables, cursors, length, floor, end, rarest, events, NONE)
        if last < end:
            after, floor = limits[u64(last), AFTER], limits[u64(last), BEYOND]
            top = _put(stack, top, cursors[0, LOW], cursors[u64(length - 1), LOW], after, floor)
        elif row == NONE:
            break
    return top


@inlined
def _put(stack: Codes, row: int, first: int, latest: int, after: int, end: int) -> int:
    stack[u64(row), FIRST], stack[u64(row), LATEST] = first, latest
    stack[u64(row), NEXT], stack[u64(row), END] = after, end
    return row + 1
