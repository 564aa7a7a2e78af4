"""List occurrences event by event, in lexicographic order."""

from __future__ import annotations

from seqframe.arrays import Codes, Counts
from seqframe.jit import bare_kernel
from seqframe.matching.cursors import (
    AT,
    NONE,
    STOP,
    least_occurrence,
    open_cursors,
)
from seqframe.matching.tables import Tables


@bare_kernel
def next_occurrence(
    tables: Tables, cursors: Counts, steps: Codes, floor: int, until: int, places: Counts
) -> bool:
    """Replace `places`, an occurrence as places in the lists, with the lexicographically next.

    If the first is NONE, find the least occurrence. It must lie in the events `floor:until`.
    """
    for moved in range(0 if places[0] == NONE else len(steps) - 1, -1, -1):
        length, _ = open_cursors(tables, steps, cursors)
        for step in range(moved):
            cursors[step, AT], cursors[step, STOP] = places[step], places[step] + 1
        cursors[moved, AT] = max(cursors[moved, AT], places[moved] + 1)
        if least_occurrence(tables, cursors, length, floor, until, 0, steps, NONE) < until:
            for step in range(len(steps)):
                places[step] = cursors[step, AT]
            return True
    return False


@bare_kernel
def list_occurrences(
    tables: Tables, cursors: Counts, starts: Counts, steps: Codes, holder_starts: Counts,
    holders: Codes, sequence_starts: Codes, per_sequence: int, state: Counts, places: Counts,
    found: Counts, out: Codes,
) -> int:  # fmt: skip
    """Write each pattern's first occurrences in its holders until `out` is full; return its use.

    To go on, call again with the same `places` and `state`: the pattern, its place in `holders`,
    and how many occurrences that sequence has listed.
    """
    pattern, at, listed, used = state[0], state[1], state[2], 0
    while pattern < len(found) and used + starts[pattern + 1] - starts[pattern] <= len(out):
        if at == holder_starts[pattern + 1]:
            pattern += 1
            continue
        own = steps[starts[pattern] : starts[pattern + 1]]
        floor, until = sequence_starts[holders[at]], sequence_starts[holders[at] + 1]
        if not listed:
            places[0] = NONE
        has_room = listed < per_sequence
        if not (has_room and next_occurrence(tables, cursors, own, floor, until, places)):
            at, listed = at + 1, 0
            continue
        for step in range(len(own)):
            out[used + step] = tables.events[places[step]]
        found[pattern] += 1
        used += len(own)
        listed += 1
    state[0], state[1], state[2] = pattern, at, listed
    return used
