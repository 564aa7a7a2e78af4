"""Count occurrences without listing them: as paths through the placements of each element.

A placement is an element's first and last event. Its value is the number of ways to reach it: the
ways to place the element's items, times the sum of the values of the placements that it may follow.
Placements with the same first event make a row. All arithmetic saturates.
"""

from __future__ import annotations

from numpy import uint64 as u64

from seqframe import CODE, JOIN
from seqframe.arrays import Codes, Counts
from seqframe.jit import bare_kernel, prefetch
from seqframe.matching.tables import SLOTS, Tables
from seqframe_plugins.counting.growth import ENDLESS
from seqframe_plugins.counting.shared import SATURATED

# Why `count_paths` returned, and the entries of its `state`.
DONE, PAUSED, NO_ROOM = range(3)
PATTERN, SPAN, WORK = range(3)
# The count of a pattern that was given up because its spans overlap too much.
CROWDED = -1
# The columns of `table`. Of a row: its first event, its next and last placement, and the sum of the
# values before the next. Of the rows before: that sum, in two halves. Of a placement: two more.
LOW, NEXT, END, SUM, UPPER, LOWER, HIGH, VALUE = range(8)
# The columns of `cursors`: places in a step's list of events, and the list's directory.
AT, UNTIL, STOP, BASE, SCALE = range(5)

CALL_WORK = 1 << 22
FREE_WORK = 1 << 14
NEVER = 2**31 - 1
HALF = 31
AHEAD = 3


@bare_kernel
def count_paths(
    tables: Tables,
    after: Codes,
    gap_end: Codes,
    span_end: Codes,
    window_end: Codes,
    shifts: Counts,
    factors: Codes,
    patterns: Codes,
    span_starts: Counts,
    first: Codes,
    patience: Counts,
    counts: Counts,
    bounds: Counts,
    table: Counts,
    cursors: Counts,
    state: Counts,
) -> int:
    """Add to `counts` and `bounds`, from `state` on, until done, due for a pause or out of room.

    A pattern is given up if its work passes its `patience`, taken pro rata of its spans.
    """
    size, events = patterns.shape[1], tables.events
    room, span, work, spent = len(table) // 2, state[SPAN], state[WORK], 0
    for pattern in range(state[PATTERN], len(patterns)):
        steps, start, stop = patterns[pattern], span_starts[pattern], span_starts[pattern + 1]
        length, span = 0, max(span, start)
        for step in range(size):
            item = steps[step] & CODE
            cursors[step, BASE] = tables.starts[-1] + SLOTS * tables.starts[item]
            cursors[step, STOP], cursors[step, SCALE] = tables.starts[item + 1], tables.scales[item]
            length += steps[step] < JOIN
        while span < stop:
            state[PATTERN], state[SPAN], state[WORK] = pattern, span, work
            if spent > CALL_WORK:
                return PAUSED
            if work - FREE_WORK > patience[pattern] * ((span - start) / (stop - start)):
                counts[pattern] = CROWDED
                break
            if span + 2 * AHEAD < stop:  # on long sequences, memory is what takes the time
                near, far = first[u64(span + AHEAD)], first[u64(span + 2 * AHEAD)]
                for limits in (after, gap_end, span_end, window_end):
                    prefetch(limits, u64(far))
                prefetch(shifts, u64(far))
                prefetch(factors, u64(shifts[u64(near)] + near))
                for own in range(size):
                    prefetch(events, _slot(cursors, own, far))
                    prefetch(events, u64(events[_slot(cursors, own, near)]))
            group, horizon = _group(first, span, stop, length, gap_end, span_end, window_end)

            # The two halves of `table` take turns to hold the element before and this one.
            before, here, rows, placed, step, effort = room, room, 0, 0, 0, 0
            while step < size:
                element = step
                step += 1
                while step < size and steps[step] >= JOIN:
                    step += 1
                before, here = here, room - here
                sources, full, tail, head = before + rows, before, before, before
                table[u64(before), UPPER] = table[u64(before), LOWER] = 0
                floor = after[u64(table[u64(before), LOW])] if element else first[u64(span)]
                limit = (
                    min(horizon, gap_end[u64(table[u64(sources - 1), LOW])]) if element else horizon
                )
                for own in range(element, step):
                    cursors[u64(own), AT] = events[_slot(cursors, own, floor)]
                rows, placed, begun = 0, 0, span
                while element or begun < group:
                    if not element:
                        floor, begun = first[u64(begun)], begun + 1
                    low, high = NEVER, 0
                    for own in range(element, step):
                        at = _seek(events, cursors[u64(own), AT], cursors[u64(own), STOP], floor)
                        event = events[u64(at)] if at < cursors[u64(own), STOP] else NEVER
                        cursors[u64(own), AT] = cursors[u64(own), UNTIL] = at
                        low, high = min(low, event), max(high, event)
                    if high >= limit:
                        break
                    effort += 1
                    floor, beyond, row_start = low + 1, min(limit, window_end[u64(low)]), placed
                    if element and high < beyond:
                        full, head = _admit(table, after, full, sources, low)
                        while tail < head and gap_end[u64(table[u64(tail), LOW])] <= low:
                            tail += 1
                    oldest = tail
                    while high < beyond:
                        if placed + 1 >= room:
                            return NO_ROOM
                        value, following = 1, NEVER
                        if step - element > 1:
                            value, following = _ways(events, cursors, element, step, low, high)
                        if element:
                            while oldest < head and gap_end[u64(table[u64(oldest), LOW])] <= high:
                                oldest += 1
                            value = _times(value, _sum(table, oldest, head))
                        if value:
                            table[u64(here + placed), HIGH] = high
                            table[u64(here + placed), VALUE] = value
                            placed += 1
                        high = following
                    if placed > row_start:
                        row = u64(here + rows)
                        table[row, LOW], table[row, SUM] = low, 0
                        table[row, NEXT], table[row, END] = here + row_start, here + placed
                        rows += 1
                effort += placed
                if not rows:  # only if an index gave a span where there is no occurrence
                    break

            count, bound = counts[pattern], bounds[pattern]
            for place in range(u64(here), u64(here + placed)):
                count = _plus(count, table[place, VALUE])
                end = table[place, HIGH]
                factor = factors[u64(shifts[u64(min(end, first[u64(group - 1)]))] + end)]
                grown = SATURATED if factor == ENDLESS else _times(table[place, VALUE], factor)
                bound = _plus(bound, grown)
            counts[pattern], bounds[pattern] = count, bound
            span = stop if count == SATURATED else group
            work, spent = work + effort, spent + effort
        work = 0
    return DONE


@bare_kernel
def _group(
    first: Codes,
    span: int,
    stop: int,
    length: int,
    gap_end: Codes,
    span_end: Codes,
    window_end: Codes,
) -> tuple[int, int]:
    """The run of spans from `span` that one pass can count, and the event at which that stops.

    Starts can be counted together while max_span cuts none of them short of the others' end.
    """
    horizon, cut, group = 0, NEVER, span
    while group < stop and (group == span or first[u64(group)] < horizon):
        limit = span_end[u64(first[u64(group)])]
        reached = window_end[u64(first[u64(group)])] if length == 1 else first[u64(group)] + 1
        for _ in range(length - 1):
            reached = gap_end[u64(reached - 1)]
            if reached >= limit and (reached > limit or span_end[u64(limit - 1)] == limit):
                break
        if min(reached, limit) > cut:
            break
        horizon, group = min(reached, limit), group + 1
        if reached > limit:
            cut = horizon
    return group, horizon


@bare_kernel
def _slot(cursors: Counts, step: int, event: int) -> u64:
    return u64(cursors[u64(step), BASE] + (event * cursors[u64(step), SCALE] >> 32))


@bare_kernel
def _seek(events: Codes, at: int, stop: int, floor: int) -> int:
    """The first place from `at` whose event is `floor` or later, by galloping."""
    leap = 1
    while at < stop and events[u64(at)] < floor:
        if at + leap < stop and events[u64(at + leap)] < floor:
            at, leap = at + leap, 2 * leap
        else:
            at, leap = at + 1, max(1, leap // 4)
    return at


@bare_kernel
def _admit(table: Counts, after: Codes, full: int, rows: int, low: int) -> tuple[int, int]:
    """Sum the placements that min_gap lets event `low` follow.

    Return the first row that is not summed in full, and the first that is too late altogether.
    """
    row = full
    while row < rows and after[u64(table[u64(row), LOW])] <= low:
        place, total = table[u64(row), NEXT], table[u64(row), SUM]
        while place < table[u64(row), END] and after[u64(table[u64(place), HIGH])] <= low:
            place, total = place + 1, _plus(total, table[u64(place), VALUE])
        table[u64(row), NEXT], table[u64(row), SUM] = place, total
        table[u64(row + 1), UPPER] = table[u64(row), UPPER] + (total >> HALF)
        table[u64(row + 1), LOWER] = table[u64(row), LOWER] + (total & ((1 << HALF) - 1))
        full += row == full and place == table[u64(row), END]
        row += 1
    return full, row


@bare_kernel
def _sum(table: Counts, low: int, high: int) -> int:
    """The sum of some rows. Running sums are kept in halves, as saturated ones do not subtract."""
    upper = table[u64(high), UPPER] - table[u64(low), UPPER]
    lower = table[u64(high), LOWER] - table[u64(low), LOWER]
    return SATURATED if upper >> (63 - HALF) else _plus(upper << HALF, lower)


@bare_kernel
def _ways(
    events: Codes, cursors: Counts, element: int, end: int, low: int, high: int
) -> tuple[int, int]:
    """The ways to place an element's steps with one at `low`, one at `high`, and none outside.

    Also the next event after `high` that holds one of them.
    """
    neither, at_low, at_high, both, following = 1, 0, 0, 0, NEVER
    for step in range(u64(element), u64(end)):
        at, stop = cursors[step, AT], cursors[step, STOP]
        until = cursors[step, UNTIL] = _seek(events, cursors[step, UNTIL], stop, high + 1)
        following = min(following, events[u64(until)] if until < stop else NEVER)
        if low < high:
            opens, closes = int(events[u64(at)] == low), int(events[u64(until - 1)] == high)
            both = _plus(_times(both, until - at), _plus(at_low * closes, at_high * opens))
            at_low = _plus(_times(at_low, until - at - closes), neither * opens)
            at_high = _plus(_times(at_high, until - at - opens), neither * closes)
            neither = _times(neither, until - at - opens - closes)
    return both if low < high else 1, following


@bare_kernel
def _plus(a: int, b: int) -> int:
    return a + min(b, SATURATED - a)


@bare_kernel
def _times(a: int, b: int) -> int:
    return SATURATED if (a | b) >> HALF and b and a > SATURATED // b else a * b
