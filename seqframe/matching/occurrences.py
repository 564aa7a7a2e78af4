"""List occurrences event by event: all in lexicographic order, or the disjoint or minimal ones.

An occurrence is held in `places`, as places in the lists. Each `next_` kernel puts the next one in
the events `floor:until` there, and says whether there is one.
"""

from __future__ import annotations

from seqframe.arrays import Codes, Counts
from seqframe.jit import bare_kernel, inlined
from seqframe.matching.cursors import (
    AT,
    NONE,
    STEP,
    STOP,
    first_event,
    least_occurrence,
    open_cursors,
    take_places,
)
from seqframe.matching.tables import Tables


@bare_kernel
def _place_least(
    tables: Tables, cursors: Counts, length: int, floor: int, until: int, places: Counts
) -> int:
    """As `least_occurrence`, and copy one that ends before `until` into `places`."""
    last = least_occurrence(tables, cursors, length, floor, until, 0, tables.events, NONE)
    if last < until:
        for step in range(cursors[length, STEP]):
            places[step] = cursors[step, AT]
    return last


@bare_kernel
def next_occurrence(
    tables: Tables, cursors: Counts, steps: Codes, floor: int, until: int, places: Counts
) -> bool:
    """The lexicographically next after `places`, or the least if the first of those is NONE."""
    for moved in range(0 if places[0] == NONE else len(steps) - 1, -1, -1):
        length, _ = open_cursors(tables, steps, cursors)
        for step in range(moved):
            cursors[step, AT], cursors[step, STOP] = places[step], places[step] + 1
        cursors[moved, AT] = max(cursors[moved, AT], places[moved] + 1)
        if _place_least(tables, cursors, length, floor, until, places) < until:
            return True
    return False


@bare_kernel
def next_disjoint(
    tables: Tables, cursors: Counts, length: int, floor: int, until: int, places: Counts,
    taken: Codes, mark: int,
) -> bool:  # fmt: skip
    """From the open cursors on, the least that has no place with this mark. It gets the mark."""
    while _place_least(tables, cursors, length, floor, until, places) < until:
        if take_places(cursors, cursors[length, STEP], taken, mark):
            return True
    return False


@inlined
def next_minimal(
    tables: Tables, cursors: Counts, length: int, floor: int, until: int, places: Counts
) -> bool:
    """From the open cursors on, the least in the first span that contains no other."""
    found = False
    while True:
        last = _place_least(tables, cursors, length, floor, until, places)
        if last >= until:
            return found
        found = True
        floor, until = first_event(cursors) + 1, last + 1  # Look for a span inside this one.


@bare_kernel
def list_occurrences(
    tables: Tables, cursors: Counts, starts: Counts, steps: Codes, holder_starts: Counts,
    holders: Codes, sequence_starts: Codes, per_sequence: int, minimal: bool, taken: Codes,
    state: Counts, places: Counts, found: Counts, out: Codes,
) -> int:  # fmt: skip
    """Write each pattern's first occurrences in its holders until `out` is full; return its use.

    They are the disjoint ones if `taken` is not empty. To go on, call again with the same arrays.
    `state` has the pattern, its length, its place in `holders`, and how many are listed there.
    """
    pattern, length, at, listed, used = state[0], state[1], state[2], state[3], 0
    while pattern < len(found) and used + starts[pattern + 1] - starts[pattern] <= len(out):
        if at == holder_starts[pattern + 1]:
            pattern += 1
            continue
        own = steps[starts[pattern] : starts[pattern + 1]]
        floor, until = sequence_starts[holders[at]], sequence_starts[holders[at] + 1]
        if not listed:
            length, _ = open_cursors(tables, own, cursors)
        if listed == per_sequence:
            more = False
        elif minimal:
            more = next_minimal(tables, cursors, length, floor, until, places)
        elif len(taken):
            more = next_disjoint(tables, cursors, length, floor, until, places, taken, pattern + 1)
        elif listed:
            more = next_occurrence(tables, cursors, own, floor, until, places)
        else:
            more = _place_least(tables, cursors, length, floor, until, places) < until
        if not more:
            at, listed = at + 1, 0
            continue
        for step in range(len(own)):
            out[used + step] = tables.events[places[step]]
        found[pattern] += 1
        used += len(own)
        listed += 1
    state[0], state[1], state[2], state[3] = pattern, length, at, listed
    return used
