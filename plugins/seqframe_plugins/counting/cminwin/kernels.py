"""Count, bound and list the spans that contain no other."""

from __future__ import annotations

import numpy as np
from numpy import uint64 as u64

from seqframe.arrays import Codes, Counts
from seqframe.jit import bare_kernel, kernel
from seqframe.matching import (
    AT,
    NEVER,
    NONE,
    Tables,
    first_event,
    least_occurrence,
    open_cursors,
    sequence_end,
)


@kernel
def minimal(starts: Counts, last: Codes) -> Counts:
    """For each pattern, how many spans contain no other: one for each distinct end."""
    counts = np.zeros(len(starts) - 1, np.int64)
    for pattern in range(len(counts)):
        total, before = 0, -1
        for span in range(u64(starts[pattern]), u64(starts[pattern + 1])):
            total += last[span] != before
            before = last[span]
        counts[pattern] = total
    return counts


@kernel
def most_minimal(
    starts: Counts, first: Codes, last: Codes, window_start: Codes, span_end: Codes
) -> Counts:
    """For each pattern of two or more elements, the most minimal spans of any extension.

    These start at distinct starts of the pattern, and in each the pattern's last element, with
    what joins it, ends later than in the one before. If a start's earliest end came no later than
    where that element began in the one before, that span would not have been minimal.
    """
    bounds = np.zeros(len(starts) - 1, np.int64)
    for pattern in range(len(bounds)):
        total, began, ended = 0, -1, -1
        for span in range(u64(starts[pattern]), u64(starts[pattern + 1])):
            end = max(last[span], ended + 1)
            if last[span] > began and end < span_end[u64(first[span])]:
                total, began, ended = total + 1, window_start[u64(end)], end
        bounds[pattern] = total
    return bounds


@bare_kernel
def list_minimal(
    tables: Tables, cursors: Counts, steps: Codes, per_sequence: int, out: Codes
) -> int:
    """Write each minimal span's least occurrence as a row. Return how many, or NONE if too many."""
    length, rarest = open_cursors(tables, steps, cursors)
    rows = floor = beyond = listed = 0
    previous_last = NONE
    while True:
        last = least_occurrence(tables, cursors, length, floor, NEVER, rarest, steps, NONE)
        if last == NEVER:
            return rows
        first = first_event(cursors)
        if first >= beyond:
            beyond = sequence_end(tables, first)
            listed = 0
        if last == previous_last:
            # This span lies inside the one before, and takes its row.
            rows -= 1
            listed -= 1
        elif listed == per_sequence:
            floor = beyond
            continue
        if rows == len(out):
            return NONE
        for step in range(len(steps)):
            out[rows, step] = tables.events[cursors[step, AT]]
        rows += 1
        listed += 1
        floor = first + 1
        previous_last = last
