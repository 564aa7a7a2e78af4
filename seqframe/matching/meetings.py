"""Under conditions: which sequences hold a pattern, where its elements lie, and its occurrences.

A region is a range of one sequence's events, and the kernels search each region by itself.
"""

from __future__ import annotations

from numpy import uint64 as u64

from seqframe.arrays import Array, Codes, Counts, Mask
from seqframe.jit import bare_kernel
from seqframe.matching.cursors import AT, NEVER, NONE, STOP, find_place, open_cursors
from seqframe.matching.meeting import meet
from seqframe.matching.tables import Tables
from seqframe.matching.terms import EFFORT, MARK, Scratch, Terms


@bare_kernel
def verify(
    tables: Tables,
    terms: tuple[Array, ...],
    scratch: tuple[Array, ...],
    starts: Counts,
    steps: Codes,
    holder_starts: Counts,
    holders: Codes,
    sequence_starts: Codes,
    least: int,
    pause: int,
    meets: Mask,
) -> int:
    """Mark the holders in which an occurrence meets the conditions, unless under `least` do.

    Stop when the tally's EFFORT has fallen to `pause`, and return how many patterns are done.
    """
    table, space = Terms(*terms), Scratch(*scratch)
    for pattern in range(len(starts) - 1):
        own = steps[starts[pattern] : starts[pattern + 1]]
        length, rarest = open_cursors(tables, own, space.cursors)
        low, high = holder_starts[pattern], holder_starts[pattern + 1]
        possible = high - low
        for at in range(u64(low), u64(high)):
            if possible < least:
                break
            floor = sequence_starts[u64(holders[at])]
            until = sequence_starts[u64(holders[at] + 1)]
            meets[at] = meet(tables, table, space, own, length, rarest, floor, until)
            possible -= not meets[at]
        if possible < least:
            for at in range(u64(low), u64(high)):
                meets[at] = False
        if space.tally[EFFORT] <= pause:
            return pattern + 1
    return len(starts) - 1


@bare_kernel
def list_edges(
    tables: Tables,
    terms: tuple[Array, ...],
    scratch: tuple[Array, ...],
    steps: Codes,
    floors: Codes,
    untils: Codes,
    low: int,
    high: int,
    opening: bool,
    early_low: int,
    early_high: int,
    out: Codes,
) -> int:
    """List the events at which the element of the steps `low:high` opens, or else closes.

    Each goes in a row of `out`, perhaps twice, with the earliest event by which the steps
    `early_low:early_high` of such an occurrence can end. Return how many rows there are.
    """
    table, space = Terms(*terms), Scratch(*scratch)
    events, cursors = tables.events, space.cursors
    rows = 0
    for pinned in range(low, high):
        for region in range(len(floors)):
            floor, until = floors[region], untils[region]
            open_cursors(tables, steps, cursors)
            first = find_place(events, cursors, pinned, 0, floor)
            for place in range(first, find_place(events, cursors, pinned, first, until)):
                edge = events[u64(place)]
                earliest = until
                while earliest > floor:
                    length, _ = open_cursors(tables, steps, cursors)
                    for step in range(low, high):
                        bound = find_place(events, cursors, step, 0, edge + (not opening))
                        cursors[step, AT if opening else STOP] = bound
                    cursors[pinned, AT], cursors[pinned, STOP] = place, place + 1
                    if earliest < until:
                        for step in range(early_low, early_high):
                            bound = find_place(events, cursors, step, 0, earliest)
                            cursors[step, STOP] = min(cursors[step, STOP], bound)
                    if not meet(tables, table, space, steps, length, pinned, floor, until):
                        break
                    earliest = floor
                    for step in range(early_low, early_high):
                        earliest = max(earliest, events[u64(space.places[step])])
                if earliest < until:
                    out[rows, 0], out[rows, 1] = edge, earliest
                    rows += 1
    return rows


@bare_kernel
def list_meetings(
    tables: Tables,
    terms: tuple[Array, ...],
    scratch: tuple[Array, ...],
    steps: Codes,
    floors: Codes,
    untils: Codes,
    per_region: int,
    out: Codes,
) -> int:
    """Count each region's first occurrences, in lexicographic order, and write those that fit.

    If the scratch has `taken`, an occurrence that shares a place with an earlier one is skipped.
    """
    table, space = Terms(*terms), Scratch(*scratch)
    places = space.places
    disjoint = len(space.taken) > 0
    space.tally[MARK] += 1
    rows = 0
    for region in range(len(floors)):
        floor, until = floors[region], untils[region]
        moved = listed = 0
        places[0] = NONE
        while moved >= 0 and listed < per_region:
            if not _move(tables, table, space, steps, moved, floor, until):
                moved -= 1
                continue
            for step in range(len(steps)):
                if rows < len(out):
                    out[rows, step] = tables.events[places[step]]
                if disjoint:
                    space.taken[places[step]] = space.tally[MARK]
            rows += 1
            listed += 1
            moved = 0 if disjoint else len(steps) - 1
    return rows


@bare_kernel
def _move(
    tables: Tables, terms: Terms, scratch: Scratch, steps: Codes, moved: int, floor: int, until: int
) -> bool:
    """Go to the first occurrence that keeps the places before step `moved`, and moves that on."""
    places = scratch.places
    start = places[moved] + 1
    if not _try(tables, terms, scratch, steps, moved, start, NEVER, floor, until):
        return False
    # Where a place has several rows, the search does not go in the order of the places alone.
    if len(terms.values) > len(terms.best):
        for step in range(moved, len(steps)):
            while _try(tables, terms, scratch, steps, step, start, places[step], floor, until):
                pass
            start = 0
    return True


@bare_kernel
def _try(
    tables: Tables,
    terms: Terms,
    scratch: Scratch,
    steps: Codes,
    moved: int,
    start: int,
    stop: int,
    floor: int,
    until: int,
) -> bool:
    """Keep the places before step `moved`, and give that one a place from `start` until `stop`."""
    cursors, places = scratch.cursors, scratch.places
    length, _ = open_cursors(tables, steps, cursors)
    for step in range(moved):
        cursors[step, AT], cursors[step, STOP] = places[step], places[step] + 1
    cursors[moved, AT] = max(cursors[moved, AT], start)
    cursors[moved, STOP] = min(cursors[moved, STOP], stop)
    return meet(tables, terms, scratch, steps, length, 0, floor, until)
