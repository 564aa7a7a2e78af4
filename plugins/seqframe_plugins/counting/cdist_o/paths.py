"""Count occurrences without listing them: as paths through the placements of each element.

A placement is an element's first and last event. Its value is the number of ways to reach it: the
ways to place the element's items, times the sum of the values of the placements that it may follow.
Placements with the same first event make a row. All arithmetic saturates.
"""

from __future__ import annotations

from typing import NamedTuple

from numpy import uint64 as u64

from seqframe import JOIN
from seqframe.arrays import Codes, Counts
from seqframe.jit import bare_kernel, prefetch
from seqframe.matching import AT, NEVER, STOP, Tables, directory_slot, gallop, open_cursors
from seqframe_plugins.counting.cdist_o.bound import ENDLESS, Growth
from seqframe_plugins.counting.count_limits import SATURATED

# Why `count_paths` returned.
DONE, PAUSED, NO_ROOM = range(3)
# The entries of `state`: the pattern and the span to go on from, and that pattern's work so far.
PATTERN, SPAN, WORK = range(3)
# The count of a pattern that was given up because its spans overlap too much.
CROWDED = -1

# The columns of `table`. Line `i` describes both row `i` and placement `i`.
LOW = 0  # the row's first event
NEXT = 1  # its first placement that is not yet summed
END = 2  # the placement after its last
SUM = 3  # the sum of its values before NEXT
UPPER = 4  # over all earlier rows, the total of the bits of SUM from HALF up
LOWER = 5  # the total of the bits below HALF
HIGH = 6  # the placement's last event
VALUE = 7  # the number of ways to reach it
COLUMNS = 8

CALL_WORK = 1 << 22  # placements after which a call pauses, so that the run can be stopped
FREE_WORK = 1 << 14  # placements that any pattern may take before it is given up
HALF = 31  # bits
AHEAD = 3  # how many spans the cache is ahead


class Limits(NamedTuple):
    """The tables of `Reach` that the kernels read."""

    after: Codes
    gap_end: Codes
    span_end: Codes
    window_end: Codes


class Task(NamedTuple):
    """Patterns of one size, the first events of their spans, and their results so far."""

    patterns: Codes
    span_starts: Counts
    first: Codes
    patience: Counts  # the work after which each is given up, taken pro rata of its spans
    counts: Counts
    bounds: Counts


class Scratch(NamedTuple):
    """One thread's working space."""

    table: Counts
    cursors: Counts
    untils: Counts  # for each step, the place in its list after the current placement


@bare_kernel
def count_paths(
    tables: Tables, limits: Limits, growth: Growth, task: Task, scratch: Scratch, state: Counts
) -> int:
    """Add to the task's results, from `state` on, until done, due for a pause or out of room."""
    after, gap_end, span_end, window_end = limits
    shifts, factors = growth
    patterns, span_starts, first, patience, counts, bounds = task
    table, cursors, untils = scratch
    events = tables.events
    size = patterns.shape[1]
    room = len(table) // 2
    span, work = state[SPAN], state[WORK]
    spent = 0
    for pattern in range(state[PATTERN], len(patterns)):
        steps = patterns[pattern]
        start, stop = span_starts[pattern], span_starts[pattern + 1]
        span = max(span, start)
        length, _ = open_cursors(tables, steps, cursors)
        while span < stop:
            state[PATTERN], state[SPAN], state[WORK] = pattern, span, work
            if spent > CALL_WORK:
                return PAUSED
            if work - FREE_WORK > patience[pattern] * ((span - start) / (stop - start)):
                counts[pattern] = CROWDED
                break
            if span + 2 * AHEAD < stop:  # On long sequences, memory is what takes the time.
                near, far = first[u64(span + AHEAD)], first[u64(span + 2 * AHEAD)]
                for each in (after, gap_end, span_end, window_end):
                    prefetch(each, u64(far))
                prefetch(shifts, u64(far))
                prefetch(factors, u64(shifts[u64(near)] + near))
                for own in range(size):
                    prefetch(events, directory_slot(cursors, own, far))
                    prefetch(events, u64(events[directory_slot(cursors, own, near)]))
            group, horizon = _group(first, span, stop, length, gap_end, span_end, window_end)

            # The two halves of `table` take turns to hold the element before and this one.
            before = here = room
            rows = placed = step = effort = 0
            while step < size:
                element = step
                step += 1
                while step < size and steps[step] >= JOIN:
                    step += 1
                before, here = here, room - here
                # The rows from `tail` to `head` are those that the gap limits let a placement
                # follow. Those before `full` are summed in full.
                sources = before + rows
                full = tail = head = before
                table[u64(before), UPPER] = table[u64(before), LOWER] = 0
                if element:
                    floor = after[u64(table[u64(before), LOW])]
                    limit = min(horizon, gap_end[u64(table[u64(sources - 1), LOW])])
                else:
                    floor = first[u64(span)]
                    limit = horizon
                for own in range(element, step):
                    cursors[u64(own), AT] = events[directory_slot(cursors, own, floor)]
                rows = placed = 0
                begun = span
                while element or begun < group:
                    if not element:
                        floor = first[u64(begun)]
                        begun += 1
                    low, high = NEVER, 0
                    for own in range(element, step):
                        at = gallop(events, cursors[u64(own), AT], cursors[u64(own), STOP], floor)
                        event = events[u64(at)] if at < cursors[u64(own), STOP] else NEVER
                        cursors[u64(own), AT] = untils[u64(own)] = at
                        low, high = min(low, event), max(high, event)
                    if high >= limit:
                        break
                    effort += 1
                    floor = low + 1
                    beyond = min(limit, window_end[u64(low)])
                    row_start = placed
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
                            value, following = _ways(
                                events, cursors, untils, element, step, low, high
                            )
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
                if not rows:  # An index gave a span in which there is no occurrence.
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
            work += effort
            spent += effort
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
def _admit(table: Counts, after: Codes, full: int, rows: int, low: int) -> tuple[int, int]:
    """Sum the placements that min_gap lets event `low` follow.

    Return the first row that is not summed in full, and the first that is too late altogether.
    """
    row = full
    while row < rows and after[u64(table[u64(row), LOW])] <= low:
        place, total = table[u64(row), NEXT], table[u64(row), SUM]
        while place < table[u64(row), END] and after[u64(table[u64(place), HIGH])] <= low:
            total = _plus(total, table[u64(place), VALUE])
            place += 1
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
    events: Codes, cursors: Counts, untils: Counts, element: int, end: int, low: int, high: int
) -> tuple[int, int]:
    """The ways to place an element's steps with one at `low`, one at `high`, and none outside.

    Also the next event after `high` that holds one of them.
    """
    # The ways to place the steps so far, by which of the two ends they use.
    neither = 1
    at_low = at_high = both = 0
    following = NEVER
    for step in range(u64(element), u64(end)):
        at, stop = cursors[step, AT], cursors[step, STOP]
        until = untils[step] = gallop(events, untils[step], stop, high + 1)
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
    large = (a | b) >> HALF
    if large and b and a > SATURATED // b:
        return SATURATED
    return a * b
