"""Match each pattern by itself, and list its spans."""

from __future__ import annotations

from numpy import uint64 as u64

from seqframe.arrays import Codes, Counts
from seqframe.jit import bare_kernel
from seqframe.matching.cursors import (
    AT,
    NEVER,
    NONE,
    fetch_ahead,
    first_event,
    least_occurrence,
    open_cursors,
    open_guide,
    sequence_end,
)
from seqframe.matching.tables import Tables


@bare_kernel
def search(
    tables: Tables,
    cursors: Counts,
    starts: Counts,
    steps: Codes,
    end_starts: Counts,
    ends: Codes,
    sequences: Counts,
    listed: Counts,
    out: Codes,
) -> int:
    """Count each pattern's `sequences`, and list its spans in the two rows of `out`, if it has any.

    Stop before a pattern for which `out` has no room, and return how many are done.
    """
    used = 0
    for pattern in range(len(sequences)):
        own = steps[starts[pattern] : starts[pattern + 1]]
        length, rarest = open_cursors(tables, own, cursors)
        guided = NONE
        if len(end_starts):
            guided = rarest = len(own) - 1
            open_guide(cursors, end_starts[pattern], end_starts[pattern + 1])
        floor = beyond = found = 0
        used_before = used
        while True:
            last = least_occurrence(tables, cursors, length, floor, NEVER, rarest, ends, guided)
            if last == NEVER:
                break
            if guided > 0:
                fetch_ahead(tables, cursors, len(own), ends, cursors[-1, AT])
            first = first_event(cursors)
            found += first >= beyond
            beyond = sequence_end(tables, last)
            floor = first + 1 if len(out) else beyond
            if len(out):
                if used == out.shape[1]:
                    return pattern
                out[0, u64(used)] = first
                out[1, u64(used)] = last
                used += 1
        sequences[pattern] = found
        listed[pattern] = used - used_before
    return len(sequences)
