"""Find occurrences by leaping through each item's ascending list of events.

Every timing limit bounds the difference of two times. So the step-by-step minimum of two
occurrences is an occurrence too, and any set of them has a least one. `_settle` finds it by
moving one cursor for each step, and only ever forwards: GSP's forward and backward phases, with
leaps, so that the work follows the rarest item and not the length of a sequence.
"""

from __future__ import annotations

import numpy as np
from numpy import uint64 as u64

from seqframe.arrays import Codes, Counts
from seqframe.batch import CODE, JOIN
from seqframe.jit import bare_kernel, inlined, prefetch
from seqframe.matching.tables import AFTER, BEYOND, GAP, SLOTS, SPAN, WINDOW, Tables

NONE = -1
NEVER = 2**31 - 1
AHEAD = 4
LEAP = 32  # the cost of a leap to the rarest item's next event, in visits to a prefix's sequences

# The columns of `cursors`. Row `s` has step `s`'s place in its list, the list's end and its
# directory; element `s`'s first step and first event; and for the `s`th prefix on the stack of
# `walk`, its size and the row after its last. The last row is the cursor of a guide.
AT, STOP, BASE, SCALE, STEP, LOW, SIZE, TOP = range(8)
# The columns of the stack: an occurrence's first event, that of its last element, the first at
# which another element may start, and the end of its sequence.
FIRST, LATEST, NEXT, END = range(4)


def new_cursors(size: int) -> Counts:
    """A kernel's scratch space for patterns of up to `size` steps."""
    return np.zeros((size + 1, 8), np.int64)


@bare_kernel
def _open(tables: Tables, steps: Codes, cursors: Counts) -> tuple[int, int]:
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
def _gallop(events: Codes, at: int, stop: int, floor: int) -> int:
    """The first place from `at` until `stop` whose event is `floor` or later."""
    leap = 1
    while at < stop and events[u64(at)] < floor:
        if at + leap < stop and events[u64(at + leap)] < floor:
            at, leap = at + leap, 2 * leap
        else:
            at, leap = at + 1, max(1, leap >> 2)
    return at


@inlined
def _slot(cursors: Counts, step: int, event: int) -> u64:
    return u64(cursors[u64(step), BASE] + (event * cursors[u64(step), SCALE] >> 32))


@inlined
def _find(events: Codes, cursors: Counts, step: int, at: int, floor: int) -> int:
    """As `_gallop` in a step's list, but its directory usually gives the place at one look."""
    stop = cursors[u64(step), STOP]
    at = max(at, events[_slot(cursors, step, floor)])
    at += (at < stop) & (events[u64(at)] < floor)
    return _gallop(events, at, stop, floor) if (at < stop) & (events[u64(at)] < floor) else at


@bare_kernel
def _seek(events: Codes, cursors: Counts, step: int, floor: int) -> int:
    """Move a cursor to its first event from `floor` on, and return that event or NEVER."""
    at = cursors[u64(step), AT] = _find(events, cursors, step, cursors[u64(step), AT], floor)
    return events[u64(at)] if at < cursors[u64(step), STOP] else NEVER


@bare_kernel
def _follow(guide: Codes, cursors: Counts, floor: int) -> int:
    """As `_seek`, along the guide."""
    row = u64(len(cursors) - 1)
    at = cursors[row, AT] = _gallop(guide, cursors[row, AT], cursors[row, STOP], floor)
    return guide[u64(at)] if at < cursors[row, STOP] else NEVER


@inlined
def _settle(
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
        if cursors[0, LOW] < limits[u64(high), SPAN]:
            element, floor = 0, limits[u64(high), SPAN]
        elif low < limits[u64(high), WINDOW]:
            floor = limits[u64(high), WINDOW]
        elif element and cursors[u64(element - 1), LOW] < limits[u64(high), GAP]:
            element, floor = element - 1, limits[u64(high), GAP]
        else:
            element, floor = element + 1, limits[u64(high), AFTER]
    return high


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
        length, rarest = _open(tables, own, cursors)
        guided = NONE
        if len(end_starts):
            guided = rarest = len(own) - 1
            cursors[-1, AT], cursors[-1, STOP] = end_starts[pattern], end_starts[pattern + 1]
        floor, beyond, found, began = 0, 0, 0, used
        while True:
            last = _settle(tables, cursors, length, floor, NEVER, rarest, ends, guided)
            if last == NEVER:
                break
            if guided > 0 and cursors[-1, AT] + 2 * AHEAD < cursors[-1, STOP]:
                _fetch_ahead(tables, cursors, len(own), ends, cursors[-1, AT])
            first = cursors[0, LOW]
            found, beyond = found + (first >= beyond), tables.limits[u64(last), BEYOND]
            floor = first + 1 if len(out) else beyond
            if len(out):
                if used == out.shape[1]:
                    return pattern
                out[0, u64(used)], out[1, u64(used)] = first, last
                used += 1
        sequences[pattern], listed[pattern] = found, used - began
    return len(sequences)


@inlined
def _fetch_ahead(tables: Tables, cursors: Counts, size: int, guide: Codes, at: int) -> None:
    """Have the cache fetch the directories for a later event of the guide, and then the lists."""
    events, last = tables.events, len(tables.limits)
    near, far = min(max(guide[u64(at + AHEAD)], 0), last), guide[u64(at + 2 * AHEAD)]
    prefetch(tables.limits, u64((far - 3) * tables.limits.shape[1]))
    prefetch(tables.limits, u64(far * tables.limits.shape[1]))
    for step in range(size):
        prefetch(events, _slot(cursors, step, far))
        prefetch(events, u64(events[_slot(cursors, step, near)]))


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
    occurrence in each sequence, and only those sequences are searched. Return as `search` does.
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
        _, rarest = _open(tables, own, cursors)
        alone = LEAP * (cursors[rarest, STOP] - cursors[rarest, AT])  # the cost with no prefix
        for size in (shared, len(own)):
            length, rarest = _open(tables, own[:size], cursors)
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
                at = _find(events, cursors, step, 0, floor)
                last = events[u64(at)]
                if (at == cursors[u64(step), STOP]) | (last >= end):
                    continue
                if (limits[u64(last), SPAN] <= first) & (limits[u64(last), GAP] <= latest):
                    top = _put(stack, top, first, last, limits[u64(last), AFTER], end)
                    continue
            floor = limits[u64(first), WINDOW]
        last = _settle(tables, cursors, length, floor, end, rarest, events, NONE)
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


@bare_kernel
def next_occurrence(
    tables: Tables, cursors: Counts, steps: Codes, floor: int, places: Counts
) -> bool:
    """Replace `places`, an occurrence as places in the lists, with the lexicographically next.

    If the first is NONE, find the least occurrence. It must start at `floor` or later.
    """
    for moved in range(0 if places[0] == NONE else len(steps) - 1, -1, -1):
        length, _ = _open(tables, steps, cursors)
        for step in range(moved):
            cursors[step, AT], cursors[step, STOP] = places[step], places[step] + 1
        cursors[moved, AT] = max(cursors[moved, AT], places[moved] + 1)
        if _settle(tables, cursors, length, floor, NEVER, 0, steps, NONE) < NEVER:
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
            beyond, wanted = tables.limits[tables.events[places[0]], BEYOND], per_sequence
        for step in range(len(own)):
            out[used + step] = tables.events[places[step]]
        found[pattern] += 1
        used, wanted = used + len(own), wanted - 1
    state[0], state[1], state[2] = pattern, beyond, wanted
    return used


@bare_kernel
def count_disjoint(
    tables: Tables,
    cursors: Counts,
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
    for pattern in range(len(patterns)):
        steps, passes, stop = patterns[pattern], 1, span_starts[pattern + 1]
        for step in steps:
            uses[step & CODE] += 1
            passes = 2 if uses[step & CODE] > 1 else passes
        for second in range(passes):
            length, rarest = _open(tables, steps, cursors)
            guided = NONE if windowed and cursors[1, STEP] > 1 else 0
            rarest = rarest if guided == NONE else 0
            cursors[-1, AT], cursors[-1, STOP] = span_starts[pattern], stop
            span, busy, total, here, began, beyond = span_starts[pattern], NONE, 0, 0, 0, 0
            while True:
                low, high = (first[u64(span)], last[u64(span)]) if span < stop else (NEVER, NEVER)
                if span + 2 * AHEAD < stop:
                    _fetch_ahead(tables, cursors, len(steps), first, span)
                # A span that overlaps no other needs no matching.
                if low <= busy or (span + 1 < stop and first[u64(span + 1)] <= high):
                    high = _settle(tables, cursors, length, low, NEVER, rarest, first, guided)
                    low = cursors[0, LOW] if high < NEVER else NEVER
                    if high < NEVER and not _take(cursors, taken, second * (pattern + 1)):
                        continue
                if low >= beyond:
                    if here > 1 and passes == 2 and not second:
                        here = min(here, _supply(tables, cursors, steps, uses, began, beyond))
                    total, here, began = total + here, 0, low
                    if low == NEVER:
                        break
                    beyond = tables.limits[u64(low), BEYOND]
                here, busy = here + 1, high
                while span < stop and first[u64(span)] <= low:
                    span += 1
            counts[pattern], bounds[pattern] = total, bounds[pattern] if second else total
        for step in steps:
            uses[step & CODE] = 0


@bare_kernel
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


@bare_kernel
def _supply(tables: Tables, cursors: Counts, steps: Codes, uses: Codes, low: int, high: int) -> int:
    """For how many occurrences the repeated items from event `low` to before `high` suffice."""
    most = NEVER
    for step in range(len(steps)):
        if uses[steps[step] & CODE] > 1:
            at = _find(tables.events, cursors, step, 0, low)
            held = _find(tables.events, cursors, step, at, high) - at
            most = min(most, held // uses[steps[step] & CODE])
    return most


@bare_kernel
def list_disjoint(
    tables: Tables,
    cursors: Counts,
    steps: Codes,
    per_sequence: int,
    taken: Codes,
    mark: int,
    out: Codes,
) -> int:
    """Write the occurrences that `count_disjoint` counts, a row each, and return how many.

    That is NONE if `out` is too short. `mark` is a number that `taken` does not hold yet.
    """
    length, rarest = _open(tables, steps, cursors)
    rows = floor = beyond = listed = 0
    while _settle(tables, cursors, length, floor, NEVER, rarest, steps, NONE) < NEVER:
        first = cursors[0, LOW]
        if not _take(cursors, taken, mark):
            continue
        if rows == len(out):
            return NONE
        if first >= beyond:
            beyond, listed = tables.limits[u64(first), BEYOND], 0
        for step in range(len(steps)):
            out[rows, step] = tables.events[cursors[step, AT] - 1]
        rows, listed = rows + 1, listed + 1
        if listed == per_sequence:
            floor = beyond
    return rows


@bare_kernel
def list_minimal(
    tables: Tables, cursors: Counts, steps: Codes, per_sequence: int, out: Codes
) -> int:
    """As `list_disjoint`, for the least occurrence in each span that contains no other."""
    length, rarest = _open(tables, steps, cursors)
    rows = floor = beyond = listed = 0
    previous_last = NONE
    while True:
        last = _settle(tables, cursors, length, floor, NEVER, rarest, steps, NONE)
        if last == NEVER:
            return rows
        first = cursors[0, LOW]
        if first >= beyond:
            beyond, listed = tables.limits[u64(first), BEYOND], 0
        if last == previous_last:  # this span lies inside the one before, and takes its row
            rows, listed = rows - 1, listed - 1
        elif listed == per_sequence:
            floor = beyond
            continue
        if rows == len(out):
            return NONE
        for step in range(len(steps)):
            out[rows, step] = tables.events[cursors[step, AT]]
        rows, listed = rows + 1, listed + 1
        floor, previous_last = first + 1, last
