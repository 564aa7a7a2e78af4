"""Find occurrences by leaping through each item's ascending list of events.

Every timing limit bounds the difference of two times. So the step-by-step minimum of two
occurrences is an occurrence too, and any set of them has a least one. `least_occurrence` finds it
by moving one cursor for each step, and only ever forwards: GSP's forward and backward phases, with
leaps, so that the work follows the rarest item and not the length of a sequence.

A guide is an ascending list of events that is known to include all that one step can use.
"""

from __future__ import annotations

import numpy as np
from numpy import uint64 as u64

from seqframe.arrays import Codes, Counts
from seqframe.batch import CODE, JOIN
from seqframe.jit import bare_kernel, inlined, prefetch
from seqframe.matching.tables import AFTER, BEYOND, GAP, SLOTS, SPAN, WINDOW, Tables

NONE = -1
NEVER = 2**31 - 1  # an event after all others
_AHEAD = 4  # how many events of a guide the cache is ahead

# The columns of `cursors`. The last row is the cursor of a guide.
AT = 0  # for step `row`: its place in `tables.events`
STOP = 1  # the end of its item's list
BASE = 2  # the start of that list's directory
SCALE = 3  # the factor that turns an event into a slot of the directory
STEP = 4  # for element `row`: its first step
LOW = 5  # its first event
SIZE = 6  # for prefix `row` on the stack of `walk`: its number of steps
TOP = 7  # the row of the stack after its last


def new_cursors(size: int) -> Counts:
    """A kernel's scratch space for patterns of up to `size` steps."""
    return np.zeros((size + 1, TOP + 1), np.int64)


@bare_kernel
def open_cursors(tables: Tables, steps: Codes, cursors: Counts) -> tuple[int, int]:
    """Point the cursors at a pattern's lists. Return its length and its rarest step."""
    length = rarest = 0
    for step in range(len(steps)):
        item = steps[step] & CODE
        at, stop = tables.starts[item], tables.starts[item + 1]
        cursors[step, AT], cursors[step, STOP] = at, stop
        cursors[step, BASE] = tables.starts[len(tables.starts) - 1] + SLOTS * at
        cursors[step, SCALE] = tables.scales[item]
        if stop - at < cursors[rarest, STOP] - cursors[rarest, AT]:
            rarest = step
        if steps[step] < JOIN:
            cursors[length, STEP] = step
            length += 1
    cursors[length, STEP] = len(steps)
    return length, rarest


@bare_kernel
def gallop(events: Codes, at: int, stop: int, floor: int) -> int:
    """The first place from `at` until `stop` whose event is `floor` or later."""
    leap = 1
    while at < stop and events[u64(at)] < floor:
        if at + leap < stop and events[u64(at + leap)] < floor:
            at += leap
            leap *= 2
        else:
            at += 1
            leap = max(1, leap >> 2)
    return at


@inlined
def directory_slot(cursors: Counts, step: int, event: int) -> u64:
    """Where `tables.events` holds a place in the step's list that is just short of this event."""
    return u64(cursors[u64(step), BASE] + (event * cursors[u64(step), SCALE] >> 32))


@inlined
def find_place(events: Codes, cursors: Counts, step: int, at: int, floor: int) -> int:
    """As `gallop` in a step's list, but its directory usually gives the place at one look."""
    stop = cursors[u64(step), STOP]
    at = max(at, events[directory_slot(cursors, step, floor)])
    at += (at < stop) & (events[u64(at)] < floor)
    still_short = (at < stop) & (events[u64(at)] < floor)
    return gallop(events, at, stop, floor) if still_short else at


@bare_kernel
def _seek(events: Codes, cursors: Counts, step: int, floor: int) -> int:
    """Move a cursor to its first event from `floor` on, and return that event or NEVER."""
    at = cursors[u64(step), AT] = find_place(events, cursors, step, cursors[u64(step), AT], floor)
    return events[u64(at)] if at < cursors[u64(step), STOP] else NEVER


@bare_kernel
def _follow(guide: Codes, cursors: Counts, floor: int) -> int:
    """As `_seek`, along the guide."""
    row = u64(len(cursors) - 1)
    at = cursors[row, AT] = gallop(guide, cursors[row, AT], cursors[row, STOP], floor)
    return guide[u64(at)] if at < cursors[row, STOP] else NEVER


@inlined
def least_occurrence(
    tables: Tables,
    cursors: Counts,
    length: int,
    floor: int,
    until: int,
    rarest: int,
    guide: Codes,
    guided: int,
) -> int:
    """Move the cursors to the least occurrence from `floor` on, and return its last event.

    That is `until` or more if none ends before. The step `guided`, or NONE, skips along `guide`.
    """
    events, limits = tables.events, tables.limits
    element = high = 0
    while element < length:
        if element == 0 and rarest >= cursors[1, STEP]:
            # No occurrence can start more than max_span before the rarest step's next event.
            if rarest == guided:
                high = _follow(guide, cursors, floor)
            else:
                high = _seek(events, cursors, rarest, floor)
            if high >= min(until, len(limits)):
                high = NEVER
                break
            floor = max(floor, limits[u64(high), SPAN])
        low, high = NEVER, 0
        for step in range(cursors[u64(element), STEP], cursors[u64(element + 1), STEP]):
            event = min(_follow(guide, cursors, floor), len(limits)) if step == guided else floor
            event = _seek(events, cursors, step, event)
            low, high = min(low, event), max(high, event)
        if high >= until:
            break
        cursors[u64(element), LOW] = low
        # Go back to the earliest element that breaks a limit, or else on to the next.
        if cursors[0, LOW] < limits[u64(high), SPAN]:
            element, floor = 0, limits[u64(high), SPAN]
        elif low < limits[u64(high), WINDOW]:
            floor = limits[u64(high), WINDOW]
        elif element and cursors[u64(element - 1), LOW] < limits[u64(high), GAP]:
            element, floor = element - 1, limits[u64(high), GAP]
        else:
            element, floor = element + 1, limits[u64(high), AFTER]
    return high


@inlined
def first_event(cursors: Counts) -> int:
    """The event at which the occurrence that `least_occurrence` found starts."""
    return cursors[0, LOW]


@inlined
def sequence_end(tables: Tables, event: int) -> int:
    """The first event after this event's sequence."""
    return tables.limits[u64(event), BEYOND]


@bare_kernel
def take_places(cursors: Counts, size: int, taken: Codes, mark: int) -> bool:
    """Mark the places of `size` cursors in `taken`, unless the mark is NONE, and move them on.

    If some have the mark already, move only those, and return False.
    """
    free = True
    if mark != NONE:
        for step in range(size):
            while cursors[step, AT] < cursors[step, STOP] and taken[u64(cursors[step, AT])] == mark:
                cursors[step, AT] += 1
                free = False
    if free:
        for step in range(size):
            if mark != NONE:
                taken[u64(cursors[step, AT])] = mark
            cursors[step, AT] += 1
    return free


@inlined
def open_guide(cursors: Counts, start: int, stop: int) -> None:
    """Let the guided step follow `guide[start:stop]`."""
    cursors[-1, AT] = start
    cursors[-1, STOP] = stop


@inlined
def fetch_ahead(tables: Tables, cursors: Counts, size: int, guide: Codes, at: int) -> None:
    """Have the cache fetch the directories for a later event of the guide, and then the lists."""
    if at + 2 * _AHEAD < cursors[-1, STOP]:
        events, limits = tables.events, tables.limits
        near = min(max(guide[u64(at + _AHEAD)], 0), len(limits))
        far = guide[u64(at + 2 * _AHEAD)]
        prefetch(limits, u64((far - 3) * limits.shape[1]))  # the cache line before
        prefetch(limits, u64(far * limits.shape[1]))
        for step in range(size):
            prefetch(events, directory_slot(cursors, step, far))
            prefetch(events, u64(events[directory_slot(cursors, step, near)]))
