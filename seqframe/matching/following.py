"""Measure rules by growing the ends of each pattern from those of its prefix.

Of the occurrences that end at one event, the latest leaves the next element the most room. So an
end needs one row, which gives the events that may follow it as a range. The ranges ascend with the
ends, so one pass over a prefix's ends finds the rule's, each with the earliest that it follows.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy import uint64 as u64

from seqframe.arrays import Codes, Counts
from seqframe.engine.run import Run
from seqframe.jit import bare_kernel, inlined
from seqframe.matching.cursors import gallop
from seqframe.matching.lists import BUCKETS, MEDIAN, quantile
from seqframe.matching.placements import Placements

# The columns of a tally. The first five are weighted, and the leads are the two middle ones.
SEQUENCES, PREFIX_SEQUENCES, ENDS, PREFIX_ENDS, RECALLED, LOW_LEAD, HIGH_LEAD = range(7)
COLUMNS = 7
_LEAP = 8  # a prefix with this many times the ends of its outcome leaps from one to the next


class Stack(NamedTuple):
    """A row for each end of each prefix of one rule. Level `n` is the prefix of `n` elements."""

    tops: Counts  # for each level: the row after its last
    sequences: Counts  # the weight of the sequences that hold it
    ends: Counts  # the weight of its ends
    places: Codes  # for each row: the place of the last element
    deadlines: Codes  # the first event past max_span
    limits: Codes  # the first event past that or max_gap
    sources: Codes  # for each row of the top level: the earliest row below that it follows
    leads: Counts  # the time since then
    weights: Counts
    buckets: Counts

    @staticmethod
    def of(run: Run, levels: int, rows: int, widest: int) -> Stack:
        """For rules of up to `levels` elements with `rows` places, and `widest` in one element."""
        run.check(12 * rows + 20 * widest)
        return Stack(
            tops=np.zeros(levels + 1, np.int64),
            sequences=np.empty(levels + 1, np.int64),
            ends=np.empty(levels + 1, np.int64),
            places=np.empty(rows, np.int32),
            deadlines=np.empty(rows, np.int32),
            limits=np.empty(rows, np.int32),
            sources=np.empty(widest, np.int32),
            leads=np.empty(widest, np.int64),
            weights=np.empty(widest, np.int64),
            buckets=np.empty(BUCKETS, np.int64),
        )


@bare_kernel
def follow(
    placed: Placements, stack: Stack, starts: Counts, elements: Codes, whole: bool, tally: Counts
) -> None:
    """Fill each rule's row of the tally if `whole`, and otherwise only its ENDS.

    Rule `r` is `elements[starts[r]:starts[r + 1]]`. In ascending order they share their prefixes.
    """
    shared = 0
    for rule in range(len(tally)):
        own = elements[starts[rule] : starts[rule + 1]]
        following = elements[starts[rule + 1] : starts[min(rule + 2, len(tally))]]
        stacked, shared, length = shared, 0, len(own)
        while shared < min(length, len(following) - 1) and own[shared] == following[shared]:
            shared += 1
        for level in range(stacked + 1, length + 1):
            element, is_prefix = own[level - 1], level < length or level == shared
            if level == 1:
                _push_first(placed, stack, element)
            else:
                tally[rule, ENDS] = _push(placed, stack, level, element, whole or is_prefix)
            if level > 1 and is_prefix:
                _set_limits(placed, stack, level)
            if whole:
                _weigh(placed, stack, level)
        if whole:
            tally[rule, SEQUENCES] = stack.sequences[length]
            tally[rule, PREFIX_SEQUENCES] = stack.sequences[length - 1]
            tally[rule, RECALLED] = stack.ends[length]
            tally[rule, PREFIX_ENDS] = stack.ends[length - 1]
            size = _list_leads(placed, stack, length)
            low, high = quantile(stack.leads[:size], stack.weights, MEDIAN, stack.buckets)
            tally[rule, LOW_LEAD], tally[rule, HIGH_LEAD] = low, high


@inlined
def _push_first(placed: Placements, stack: Stack, element: int) -> None:
    first = placed.starts[element]
    stack.tops[1] = placed.starts[element + 1] - 1 - first
    for row in range(u64(stack.tops[1])):
        place = u64(first) + row
        stack.places[row] = place
        stack.deadlines[row] = placed.span_end[place]
        stack.limits[row] = min(placed.gap_end[place], placed.span_end[place])


@bare_kernel
def _push(placed: Placements, stack: Stack, level: int, element: int, listing: bool) -> int:
    """The weight of the ends below that the element follows. If `listing`, stack where it does."""
    row, stop = stack.tops[level - 2], stack.tops[level - 1]
    first = listed = placed.starts[element]
    last = placed.starts[element + 1] - 1
    base, shift = placed.bases[element], placed.shifts[element]
    leaps = stop - row > _LEAP * (last - first)
    top, followed = stop, 0
    while row < stop:
        place, limit = u64(stack.places[u64(row)]), stack.limits[u64(row)]
        after = placed.after[place]
        first = _find(placed, base, shift, last, after)
        while placed.opens[u64(first)] < after:
            first += 1
        followed += placed.weights[place] * (placed.closes[u64(first)] < limit)
        if listing:
            # Most ends add one row or none, so the first is written without asking.
            fresh = max(first, listed)
            listed = _find(placed, base, shift, last, limit)
            stack.places[u64(top)], stack.sources[u64(top - stop)] = fresh, row
            for more in range(1, listed - fresh):
                stack.places[u64(top + more)] = fresh + more
                stack.sources[u64(top + more - stop)] = row
            top += max(listed - fresh, 0)
        row += 1
        if leaps:
            row = gallop(stack.limits, row, stop, placed.closes[u64(first)] + 1)
    stack.tops[level] = top
    return followed


@inlined
def _find(placed: Placements, base: int, shift: int, last: int, event: int) -> int:
    """An element's first place that closes at this event or later."""
    closes = placed.closes
    place = placed.directory[u64(base + (event >> shift))]
    place += closes[u64(place)] < event
    place += closes[u64(place)] < event
    return gallop(closes, place, last, event) if closes[u64(place)] < event else place


@inlined
def _set_limits(placed: Placements, stack: Stack, level: int) -> None:
    """Each end takes its deadline from the latest end below that it follows."""
    bottom, below = stack.tops[level - 1], 0
    for row in range(u64(bottom), u64(stack.tops[level])):
        place = u64(stack.places[row])
        below = max(below, stack.sources[row - u64(bottom)])
        # No deadline is later than the end's own, so reaching that ends the search.
        while stack.deadlines[u64(below)] < placed.span_end[place] and below + 1 < bottom:
            if placed.after[u64(stack.places[u64(below + 1)])] > placed.opens[place]:
                break
            below += 1
        stack.deadlines[row] = stack.deadlines[u64(below)]
        stack.limits[row] = min(placed.gap_end[place], stack.deadlines[row])


@inlined
def _weigh(placed: Placements, stack: Stack, level: int) -> None:
    sequences, ends, previous = 0, 0, -1
    for row in range(u64(stack.tops[level - 1]), u64(stack.tops[level])):
        place = u64(stack.places[row])
        ends += placed.weights[place]
        sequences += placed.weights[place] * (placed.sequences[place] != previous)
        previous = placed.sequences[place]
    stack.sequences[level], stack.ends[level] = sequences, ends


@inlined
def _list_leads(placed: Placements, stack: Stack, level: int) -> int:
    bottom = stack.tops[level - 1]
    size = stack.tops[level] - bottom
    for row in range(u64(size)):
        place = u64(stack.places[u64(bottom) + row])
        source = u64(stack.places[u64(stack.sources[row])])
        stack.leads[row] = placed.times[place] - placed.times[source]
        stack.weights[row] = placed.weights[place]
    return size
