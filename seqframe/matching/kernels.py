"""Find occurrences by leaping through each item's ascending list of events.

Every timing limit bounds the difference of two times. So the step-by-step minimum of two
occurrences is an occurrence too, and any set of them has a least one. `_settle` finds it by
moving one cursor for each step, and only ever forwards: GSP's forward and backward phases, with
galloping, so that the work follows the rarest item and not the length of a sequence.
"""

from __future__ import annotations

import numpy as np
from numpy import uint64 as u64

from seqframe.arrays import Array, Codes, Counts
from seqframe.batch import CODE, JOIN
from seqframe.jit import inlined, kernel

# The columns of `limits`. For an element that ends at the row's event: the first event at which
# the occurrence, this element, the one before and the one after may start.
SPAN, WINDOW, GAP, AFTER = range(4)
# The columns of `cursors`, which has a row for each step and a last one for the guide.
AT, STOP = range(2)
# The columns of `elements`: each one's first step, and the first event of its placement.
STEP, LOW = range(2)
# What `search` lists.
NOTHING, SEQUENCES, SPANS = range(3)

NONE = -1
NEVER = 2**31 - 1


@kernel
def list_events(items: Codes, event_starts: Codes, item_starts: Counts) -> Codes:
    """Each item's events, ascending, laid end to end."""
    events = np.empty(len(items), np.int32)
    free = item_starts.copy()
    for event in range(len(event_starts) - 1):
        for entry in range(u64(event_starts[event]), u64(event_starts[event + 1])):
            item = u64(items[entry])
            events[u64(free[item])] = event
            free[item] += 1
    return events


@inlined
def _seek(events: Codes, cursors: Counts, row: int, floor: int) -> int:
    """Move a cursor to its first event from `floor` on, and return that event or NEVER."""
    at, stop = cursors[u64(row), AT], cursors[u64(row), STOP]
    if at < stop and events[u64(at)] < floor:
        leap = 1
        while at + leap < stop and events[u64(at + leap)] < floor:
            at += leap
            leap *= 4
        leap = min(leap, stop - at)
        while leap > 1:
            half = leap >> 1
            at += half if events[u64(at + half)] < floor else 0
            leap -= half
        at += 1
        cursors[u64(row), AT] = at
    return events[u64(at)] if at < stop else NEVER


@inlined
def _open(item_starts: Counts, steps: Codes, cursors: Counts, elements: Counts) -> tuple[int, int]:
    """Point the cursors at a pattern's lists. Return its length and its rarest step."""
    length = rarest = 0
    for step in range(len(steps)):
        item = steps[step] & CODE
        cursors[step, AT], cursors[step, STOP] = item_starts[item], item_starts[item + 1]
        if cursors[step, STOP] - cursors[step, AT] < cursors[rarest, STOP] - cursors[rarest, AT]:
            rarest = step
        if steps[step] < JOIN:
            elements[length, STEP] = step
            length += 1
    elements[length, STEP] = len(steps)
    return length, rarest


@inlined
def _settle(
    events: Codes,
    limits: Codes,
    cursors: Counts,
    elements: Counts,
    length: int,
    floor: int,
    rarest: int,
    guide: Codes,
    guided: int,
) -> int:
    """Move the cursors to the least occurrence from `floor` on. Return its last event or NEVER.

    The step `guided` (or NONE) skips to the events of `guide`.
    """
    element = high = 0
    while element < length:
        if element == 0 and rarest >= elements[1, STEP]:
            high = _seek(events, cursors, rarest, floor)
            if high == NEVER:
                break
            floor = max(floor, limits[u64(high), SPAN])
        low, high = NEVER, 0
        for step in range(elements[u64(element), STEP], elements[u64(element + 1), STEP]):
            event = _seek(guide, cursors, len(cursors) - 1, floor) if step == guided else floor
            event = _seek(events, cursors, step, event)
            low, high = min(low, event), max(high, event)
        if high == NEVER:
            break
        elements[u64(element), LOW] = low
        if elements[0, LOW] < limits[u64(high), SPAN]:
            element, floor = 0, limits[u64(high), SPAN]
        elif low < limits[u64(high), WINDOW]:
            floor = limits[u64(high), WINDOW]
        elif element and elements[u64(element - 1), LOW] < limits[u64(high), GAP]:
            element, floor = element - 1, limits[u64(high), GAP]
        else:
            element, floor = element + 1, limits[u64(high), AFTER]
    return high


@kernel
def search(
    item_starts: Counts,
    events: Codes,
    limits: Codes,
    sequence_of: Codes,
    sequence_starts: Codes,
    starts: Counts,
    steps: Codes,
    end_starts: Counts,
    ends: Codes,
    listing: int,
    sequences: Counts,
    listed: Counts,
    out: Array,
) -> int:
    """Count each pattern's `sequences`, and list them or its spans in the two rows of `out`.

    Stop before a pattern for which `out` has no room, and return how many are done.
    """
    longest = 0
    for pattern in range(len(sequences)):
        longest = max(longest, starts[pattern + 1] - starts[pattern])
    cursors, elements = np.empty((longest + 1, 2), np.int64), np.empty((longest + 1, 2), np.int64)
    used = 0
    for pattern in range(len(sequences)):
        own = steps[starts[pattern] : starts[pattern + 1]]
        length, rarest = _open(item_starts, own, cursors, elements)
        guided = NONE
        if len(end_starts):
            guided, rarest = len(own) - 1, 0
            cursors[longest, AT] = end_starts[pattern]
            cursors[longest, STOP] = end_starts[pattern + 1]
        floor = beyond = found = 0
        began = used
        while True:
            last = _settle(events, limits, cursors, elements, length, floor, rarest, ends, guided)
            if last == NEVER:
                break
            first = elements[0, LOW]
            if first >= beyond:
                found += 1
                beyond = sequence_starts[u64(sequence_of[u64(first)] + 1)]
            floor = first + 1 if listing == SPANS else beyond
            if listing != NOTHING:
                if used == out.shape[1]:
                    return pattern
                out[0, u64(used)] = first if listing == SPANS else sequence_of[u64(first)]
                out[len(out) - 1, u64(used)] = last if listing == SPANS else out[0, u64(used)]
                used += 1
        sequences[pattern], listed[pattern] = found, used - began
    return len(sequences)


@kernel
def next_occurrence(
    item_starts: Counts, events: Codes, limits: Codes, steps: Codes, floor: int, places: Counts
) -> bool:
    """Replace `places`, an occurrence as places in `events`, with the next in lexicographic order.

    If they are NONE, find the least occurrence. It must start at `floor` or later.
    """
    size = len(steps)
    cursors, elements = np.empty((size + 1, 2), np.int64), np.empty((size + 1, 2), np.int64)
    for moved in range(0 if places[0] == NONE else size - 1, -1, -1):
        length, _ = _open(item_starts, steps, cursors, elements)
        for step in range(moved):
            cursors[step, AT], cursors[step, STOP] = places[step], places[step] + 1
        cursors[moved, AT] = max(cursors[moved, AT], places[moved] + 1)
        if _settle(events, limits, cursors, elements, length, floor, 0, events, NONE) != NEVER:
            for step in range(size):
                places[step] = cursors[step, AT]
            return True
    return False
