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
# The other columns of `stack`, where LOW is the last element's: an occurrence's first event, the
# first at which another element may start, and the end of its sequence.
FIRST, NEXT, BEYOND = 0, 2, 3

NONE = -1
NEVER = 2**31 - 1
LEAP = 8  # what leaping to one of the rarest item's events costs, in visits to a prefix's sequences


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
    until: int,
    rarest: int,
    guide: Codes,
    guided: int,
) -> int:
    """Move the cursors to the least occurrence from `floor` on, and return its last event.

    That is `until` or more if none ends before. The step `guided` (or NONE) skips to the events of `guide`.
    """
    element = high = 0
    while element < length:
        if element == 0 and rarest >= elements[1, STEP]:
            high = _seek(events, cursors, rarest, floor)
            if high >= until:
                break
            floor = max(floor, limits[u64(high), SPAN])
        low, high = NEVER, 0
        for step in range(elements[u64(element), STEP], elements[u64(element + 1), STEP]):
            event = _seek(guide, cursors, len(cursors) - 1, floor) if step == guided else floor
            event = _seek(events, cursors, step, event)
            low, high = min(low, event), max(high, event)
        if high >= until:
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
    sequences: Counts,
    listed: Counts,
    out: Codes,
) -> int:
    """Count each pattern's `sequences`, and list its spans in the two rows of `out`, if it has any.

    Stop before a pattern for which `out` has no room, and return how many are done.
    """
    longest = _longest(starts)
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
            last = _settle(events, limits, cursors, elements, length, floor, NEVER, rarest, ends, guided)
            if last == NEVER:
                break
            first = elements[0, LOW]
            if first >= beyond:
                found += 1
                beyond = sequence_starts[u64(sequence_of[u64(first)] + 1)]
            floor = first + 1 if len(out) else beyond
            if len(out):
                if used == out.shape[1]:
                    return pattern
                out[0, u64(used)], out[1, u64(used)] = first, last
                used += 1
        sequences[pattern], listed[pattern] = found, used - began
    return len(sequences)


@kernel
def walk(
    item_starts: Counts,
    events: Codes,
    limits: Codes,
    sequence_of: Codes,
    sequence_starts: Codes,
    starts: Counts,
    steps: Codes,
    stack: Codes,
    sequences: Counts,
    out: Codes,
) -> int:
    """Count each pattern's `sequences`, and list them in the one row of `out`, if it has any.

    Patterns in ascending order share their prefixes' work: `stack` keeps a prefix's least
    occurrence in each sequence, and only those sequences are searched. Return as `search` does.
    """
    longest = _longest(starts)
    cursors, elements = np.empty((longest + 1, 2), np.int64), np.empty((longest + 1, 2), np.int64)
    sizes, tops = np.zeros(longest + 2, np.int64), np.zeros(longest + 2, np.int64)
    depth = shared = used = 0
    for pattern in range(len(sequences)):
        own = steps[starts[pattern] : starts[pattern + 1]]
        while sizes[depth] > shared:
            depth -= 1
        following = steps[starts[pattern + 1] : starts[min(pattern + 2, len(sequences))]]
        shared = 0
        while shared < min(len(own), len(following)) and own[shared] == following[shared]:
            shared += 1
        for size in (shared, len(own)):
            if size <= sizes[depth]:
                continue
            _, rarest = _open(item_starts, own, cursors, elements)
            fewest = LEAP * (cursors[rarest, STOP] - cursors[rarest, AT])
            length, rarest = _open(item_starts, own[:size], cursors, elements)
            if cursors[rarest, STOP] - cursors[rarest, AT] > fewest:
                continue  # the prefix would cost far more than the pattern
            row, top = tops[max(depth - 1, 0)], tops[depth]
            narrowed = depth > 0 and top - row <= fewest
            one_more = size == sizes[depth] + 1 and own[size - 1] < JOIN
            depth += 1
            sizes[depth], floor, beyond = size, 0, NEVER
            while not narrowed or row < tops[depth - 1]:
                if narrowed:
                    first, low = stack[u64(row), FIRST], stack[u64(row), LOW]
                    after, beyond = stack[u64(row), NEXT], stack[u64(row), BEYOND]
                    row += 1
                    if one_more:  # the prefix's least occurrence usually decides
                        last = _seek(events, cursors, size - 1, after)
                        if last >= beyond:
                            continue
                        if limits[u64(last), SPAN] <= first and limits[u64(last), GAP] <= low:
                            _push(stack, top, first, last, limits[u64(last), AFTER], beyond)
                            top += 1
                            continue
                    floor = limits[u64(first), WINDOW]
                last = _settle(
                    events, limits, cursors, elements, length, floor, beyond, rarest, steps, NONE
                )
                if last < beyond:
                    first, low = elements[0, LOW], elements[length - 1, LOW]
                    floor = sequence_starts[u64(sequence_of[u64(first)] + 1)]
                    _push(stack, top, first, low, limits[u64(last), AFTER], floor)
                    top += 1
                elif not narrowed:
                    break
            tops[depth] = top
        sequences[pattern] = tops[depth] - tops[depth - 1]
        if len(out):
            if used + sequences[pattern] > out.shape[1]:
                return pattern
            for row in range(u64(tops[depth - 1]), u64(tops[depth])):
                out[0, u64(used)] = sequence_of[u64(stack[row, FIRST])]
                used += 1
    return len(sequences)


@inlined
def _push(stack: Codes, row: int, first: int, low: int, after: int, beyond: int) -> None:
    stack[u64(row), FIRST], stack[u64(row), LOW] = first, low
    stack[u64(row), NEXT], stack[u64(row), BEYOND] = after, beyond


@inlined
def _longest(starts: Counts) -> int:
    longest = 0
    for pattern in range(len(starts) - 1):
        longest = max(longest, starts[pattern + 1] - starts[pattern])
    return longest


@kernel
def next_occurrence(
    item_starts: Counts, events: Codes, limits: Codes, steps: Codes, floor: int, places: Counts
) -> bool:
    """Replace `places`, an occurrence as places in `events`, with the next in lexicographic order.

    If the first is NONE, find the least occurrence. It must start at `floor` or later.
    """
    size = len(steps)
    cursors, elements = np.empty((size + 1, 2), np.int64), np.empty((size + 1, 2), np.int64)
    for moved in range(0 if places[0] == NONE else size - 1, -1, -1):
        length, _ = _open(item_starts, steps, cursors, elements)
        for step in range(moved):
            cursors[step, AT], cursors[step, STOP] = places[step], places[step] + 1
        cursors[moved, AT] = max(cursors[moved, AT], places[moved] + 1)
        if _settle(events, limits, cursors, elements, length, floor, NEVER, 0, events, NONE) != NEVER:
            for step in range(size):
                places[step] = cursors[step, AT]
            return True
    return False


@kernel
def list_occurrences(
    item_starts: Counts,
    events: Codes,
    limits: Codes,
    sequence_of: Codes,
    sequence_starts: Codes,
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
        if not next_occurrence(item_starts, events, limits, own, 0 if wanted else beyond, places):
            pattern, beyond, wanted = pattern + 1, 0, 0
            continue
        if events[places[0]] >= beyond:
            beyond, wanted = sequence_starts[sequence_of[events[places[0]]] + 1], per_sequence
        for step in range(len(own)):
            out[used + step] = events[places[step]]
        found[pattern] += 1
        used, wanted = used + len(own), wanted - 1
    state[0], state[1], state[2] = pattern, beyond, wanted
    return used


@kernel
def count_disjoint(
    item_starts: Counts,
    events: Codes,
    limits: Codes,
    sequence_of: Codes,
    sequence_starts: Codes,
    patterns: Codes,
    span_starts: Counts,
    first: Codes,
    last: Codes,
    windowed: bool,
    counts: Counts,
    bounds: Counts,
    uses: Codes,
    taken: Codes,
) -> None:
    """Take each pattern's least occurrence again and again. See `Matcher.disjoint`.

    A first pass moves every cursor on after each occurrence. If an item repeats, a second pass also
    skips what other steps have `taken`. That and `uses` are zeros, by place and by item.
    """
    size = patterns.shape[1]
    cursors, elements = np.empty((size + 1, 2), np.int64), np.empty((size + 1, 2), np.int64)
    supply = np.empty((size + 1, 2), np.int64)
    for pattern in range(len(patterns)):
        steps, passes, stop = patterns[pattern], 1, span_starts[pattern + 1]
        for step in range(size):
            uses[steps[step] & CODE] += 1
            passes = 2 if uses[steps[step] & CODE] > 1 else passes
        for second in range(passes):
            length, rarest = _open(item_starts, steps, cursors, elements)
            for step in range(size):
                supply[step, AT], supply[step, STOP] = cursors[step, AT], cursors[step, STOP]
            guided = NONE if windowed and elements[1, STEP] > 1 else 0
            rarest = rarest if guided == NONE else 0
            cursors[size, AT], cursors[size, STOP] = span_starts[pattern], stop
            span, busy, total, here, began, beyond = span_starts[pattern], NONE, 0, 0, 0, 0
            while True:
                low = first[u64(span)] if span < stop else NEVER
                if low != NEVER:
                    high = last[u64(span)]
                    if low <= busy or (span + 1 < stop and first[u64(span + 1)] <= high):
                        high = _settle(
                            events, limits, cursors, elements, length, low, NEVER, rarest, first, guided
                        )
                        low = NEVER if high == NEVER else elements[0, LOW]
                        if low != NEVER and not _take(cursors, taken, second * (pattern + 1)):
                            continue
                if low >= beyond:
                    if here > 1 and passes == 2 and not second:
                        here = min(here, _supply(events, supply, steps, uses, began, beyond))
                    total, here, began = total + here, 0, low
                    if low == NEVER:
                        break
                    beyond = sequence_starts[u64(sequence_of[u64(low)] + 1)]
                here, busy = here + 1, high
                while span < stop and first[u64(span)] <= low:
                    span += 1
            counts[pattern] = total
            if not second:
                bounds[pattern] = total
        for step in range(size):
            uses[steps[step] & CODE] = 0


@inlined
def _take(cursors: Counts, taken: Codes, mark: int) -> bool:
    """Mark the cursors' places and move on. If some have the mark already, move only those."""
    free = True
    for step in range(len(cursors) - 1 if mark else 0):
        while cursors[step, AT] < cursors[step, STOP] and taken[u64(cursors[step, AT])] == mark:
            cursors[step, AT] += 1
            free = False
    for step in range(len(cursors) - 1 if free else 0):
        if mark:
            taken[u64(cursors[step, AT])] = mark
        cursors[step, AT] += 1
    return free


@inlined
def _supply(events: Codes, cursors: Counts, steps: Codes, uses: Codes, low: int, high: int) -> int:
    """For how many occurrences the repeated items from event `low` to before `high` suffice."""
    most = NEVER
    for step in range(len(steps)):
        if uses[steps[step] & CODE] > 1:
            for floor in (np.int64(low), np.int64(high)):
                before = cursors[step, AT]
                _seek(events, cursors, step, floor)
            most = min(most, (cursors[step, AT] - before) // uses[steps[step] & CODE])
    return most
