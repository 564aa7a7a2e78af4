"""Take a pattern's least occurrence again and again, using no item of an event twice."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy import uint64 as u64

from seqframe import CODE, JOIN, Run
from seqframe.arrays import Codes, Counts
from seqframe.jit import bare_kernel
from seqframe.matching import (
    AT,
    NEVER,
    NONE,
    Tables,
    fetch_ahead,
    find_place,
    first_event,
    least_occurrence,
    new_cursors,
    open_cursors,
    open_guide,
    sequence_end,
    take_places,
)


class Scratch(NamedTuple):
    """One thread's working space."""

    cursors: Counts
    uses: Codes  # for each item, how many of the pattern's steps name it
    taken: Codes  # for each place in the lists of events, the mark of the last pattern to use it

    @staticmethod
    def of(run: Run, size: int) -> Scratch:
        """Space for patterns of this many steps."""
        uses = np.zeros(len(run.database.names), np.int32)
        taken = np.zeros(len(run.database.items), np.int32)
        return Scratch(new_cursors(size), uses, taken)


@bare_kernel
def count_disjoint(
    tables: Tables,
    scratch: Scratch,
    patterns: Codes,
    spans: tuple[Counts, Codes, Codes],
    windowed: bool,
    counts: Counts,
    bounds: Counts,
) -> None:
    """Fill in each pattern's count, and a bound for any set of disjoint occurrences.

    The first pass moves every cursor on after each occurrence, so no one step reuses an event.
    That is the bound in a sequence, unless a repeated item's events suffice for fewer. If no item
    repeats it is the count too. Otherwise a second pass also skips what other steps have taken.

    If `spans` has no last events, its second array holds the patterns' ends, which needs no window.
    Only the sequences of those ends are then counted.
    """
    cursors, uses, taken = scratch
    span_starts, first, last = spans
    by_ends = not len(last)
    for pattern in range(len(patterns)):
        steps = patterns[pattern]
        stop = span_starts[pattern + 1]
        if stop == span_starts[pattern]:
            continue
        repeats = False
        for step in steps:
            uses[step & CODE] += 1
            repeats |= uses[step & CODE] > 1
        # The spans' starts guide the first step, unless another step may come before it.
        guided = NONE if windowed and len(steps) > 1 and steps[1] >= JOIN else 0
        guided = len(steps) - 1 if by_ends else guided
        for second_pass in range(2 if repeats else 1):
            mark = pattern + 1 if second_pass else NONE
            length, rarest = open_cursors(tables, steps, cursors)
            if guided != NONE:
                rarest = guided
            span = span_starts[pattern]
            open_guide(cursors, span, stop)
            busy_until = NONE
            total = in_sequence = began = beyond = floor = 0
            while True:
                low = high = NEVER
                if by_ends:
                    low, span = floor, cursors[-1, AT]
                elif span < stop:
                    low, high = first[u64(span)], last[u64(span)]
                fetch_ahead(tables, cursors, len(steps), first, span)
                # A span that overlaps no other needs no matching.
                if (
                    by_ends
                    or low <= busy_until
                    or (span + 1 < stop and first[u64(span + 1)] <= high)
                ):
                    high = least_occurrence(
                        tables, cursors, length, low, NEVER, rarest, first, guided
                    )
                    low = first_event(cursors) if high < NEVER else NEVER
                    if high < NEVER and not take_places(cursors, len(steps), taken, mark):
                        continue
                if low >= beyond:
                    if in_sequence > 1 and repeats and not second_pass:
                        supply = _supply(tables, cursors, steps, uses, began, beyond)
                        in_sequence = min(in_sequence, supply)
                    total += in_sequence
                    if low == NEVER:
                        break
                    in_sequence = 0
                    began, beyond = low, sequence_end(tables, low)
                in_sequence += 1
                busy_until, floor = high, low + 1
                while not by_ends and span < stop and first[u64(span)] <= low:
                    span += 1
            counts[pattern] = total
            if not second_pass:
                bounds[pattern] = total
        for step in steps:
            uses[step & CODE] = 0


@bare_kernel
def _supply(tables: Tables, cursors: Counts, steps: Codes, uses: Codes, low: int, high: int) -> int:
    """For how many occurrences the repeated items from event `low` to before `high` suffice."""
    most = NEVER
    for step in range(len(steps)):
        needed = uses[steps[step] & CODE]
        if needed > 1:
            at = find_place(tables.events, cursors, step, 0, low)
            held = find_place(tables.events, cursors, step, at, high) - at
            most = min(most, held // needed)
    return most
