"""List occurrences event by event, in lexicographic order."""

from __future__ import annotations

from seqframe.arrays import Codes, Counts
from seqframe.jit import bare_kernel
from seqframe.matching.cursors import (
    AT,
    NEVER,
    NONE,
    STOP,
    least_occurrence,
    open_cursors,
    sequence_end,
)
from seqframe.matching.tables import Tables


@bare_kernel
def next_occurrence(
    tables: Tables, cursors: Counts, steps: Codes, floor: int, places: Counts
) -> bool:
    """Replace `places`, an occurrence as places in the lists, with the lexicographically next.

    If the first is NONE, find the least occurrence. It must start at `floor` or later.
    """
    for moved in range(0 if places[0] == NONE else len(steps) - 1, -1, -1):
        length, _ = open_cursors(tables, steps, cursors)
        for step in range(moved):
            cursors[step, AT], cursors[step, STOP] = places[step], places[step] + 1
        cursors[moved, AT] = max(cursors[moved, AT], places[moved] + 1)
        if least_occurrence(tables, cursors, length, floor, NEVER, 0, steps, NONE) < NEVER:
            for step in range(len(steps)):
                places[step] = cursors[step, AT]
            return True
    return False


@bare_kernel
def list_occurrences(
    tables: Tables,
    cursors: Counts,
    starts: Counts,
    steps: Codes,
    per_sequence: int,
    state: Counts,
    places: Counts,
    found: Counts,
    out: Codes,
) -> int:
    """Write each pattern's first occurrences in each sequence until `out` is full; return its use.

    To go on, call again with the same `places` and `state`: the pattern, the end of the sequence
    last listed, and how many more occurrences that may list.
    """
    pattern, beyond, wanted, used = state[0], state[1], state[2], 0
    while pattern < len(found) and used + starts[pattern + 1] - starts[pattern] <= len(out):
        own = steps[starts[pattern] : starts[pattern + 1]]
        if not wanted:
            places[0] = NONE
        if not next_occurrence(tables, cursors, own, 0 if wanted else beyond, places):
            pattern, beyond, wanted = pattern + 1, 0, 0
            continue
        if tables.events[places[0]] >= beyond:
            beyond = sequence_end(tables, tables.events[places[0]])
            wanted = per_sequence
        for step in range(len(own)):
            out[used + step] = tables.events[places[step]]
        found[pattern] += 1
        used += len(own)
        wanted -= 1
    state[0], state[1], state[2] = pattern, beyond, wanted
    return used
