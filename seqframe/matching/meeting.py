"""Search depth first for one occurrence that meets the conditions.

Unlike timing limits, conditions leave no least occurrence to leap to. Two rules keep the search
short. A step gives up when the best values that remain could not meet a condition. And it skips a
state that is in no way better than one that has failed at the same place.
"""

from __future__ import annotations

from numpy import uint64 as u64

from seqframe.arrays import Codes, Counts
from seqframe.batch import JOIN
from seqframe.jit import bare_kernel, inlined
from seqframe.matching.cursors import AT, NONE, STOP, gallop, least_occurrence
from seqframe.matching.tables import SPAN, WINDOW, Tables
from seqframe.matching.terms import (
    AFTER,
    EFFORT,
    FAILURES,
    FROM,
    GAP_END,
    HUGE,
    MARK,
    MAX,
    MIN,
    PICK,
    PLACE,
    SPAN_END,
    SUM,
    TERMS,
    UNTIL,
    Scratch,
    Terms,
)

_SPREAD = 40503  # an odd number that scatters keys over the hash table


@bare_kernel
def meet(
    tables: Tables,
    terms: Terms,
    scratch: Scratch,
    steps: Codes,
    length: int,
    leader: int,
    floor: int,
    until: int,
) -> bool:
    """Find an occurrence in one sequence's events from `floor` until `until`.

    Each step keeps to its open cursor's places, of which `leader` has the fewest. The occurrence is
    left in `scratch.places`. It returns False if there is none, or if the tally's EFFORT runs out.
    """
    cursors, states, path, tally = scratch.cursors, scratch.states, scratch.path, scratch.tally
    events = tables.events
    if least_occurrence(tables, cursors, length, floor, until, leader, events, NONE) >= until:
        return False
    _begin(terms, scratch, len(steps), floor, until)
    step = 0
    path[0, PLACE] = cursors[0, AT]
    path[0, PICK] = terms.picks[u64(cursors[0, AT])]
    while tally[EFFORT] > 0:
        tally[EFFORT] -= 1
        place, pick = path[u64(step), PLACE], path[u64(step), PICK]
        exhausted = (
            place >= cursors[u64(step), STOP]
            or events[u64(place)] >= states[u64(step), UNTIL]
            or not _may_meet(terms, scratch, step, terms.best, place)
        )
        if exhausted:
            if step == 0:
                break
            _remember(scratch, step - 1, path[u64(step - 1), PLACE])
            step -= 1
            _move_on(terms, path, step)
            continue
        is_taken = len(scratch.taken) > 0 and scratch.taken[u64(place)] == tally[MARK]
        if is_taken or not _may_meet(terms, scratch, step, terms.values, pick):
            _move_on(terms, path, step)
            continue
        if step + 1 == len(steps):
            for each in range(len(steps)):
                scratch.places[each] = path[each, PLACE]
            return True
        _advance(tables, terms, states, steps, step, events[u64(place)], pick)
        if _has_failed(scratch, step, place):
            _move_on(terms, path, step)
            continue
        step += 1
        at, stop = cursors[u64(step), AT], cursors[u64(step), STOP]
        at = gallop(events, at, stop, -states[u64(step), FROM])
        path[u64(step), PLACE] = at
        path[u64(step), PICK] = terms.picks[u64(at)]
    return False


@inlined
def _fold(fold: int, one: int, other: int) -> int:
    if fold == SUM:
        return one + other
    return min(one, other) if fold == MIN else max(one, other)


@inlined
def _begin(terms: Terms, scratch: Scratch, size: int, floor: int, until: int) -> None:
    """Set the state before the first step, and the best that the later steps can give."""
    states, rest = scratch.states, scratch.rest
    scratch.tally[FAILURES] = 0
    states[0, FROM] = states[0, AFTER] = -floor
    states[0, UNTIL] = states[0, SPAN_END] = until
    for term in range(len(terms.folds)):
        fold = terms.folds[term]
        nothing = 0 if fold == SUM else -HUGE if fold == MAX else HUGE
        states[0, TERMS + term] = rest[size, term] = nothing
        for step in range(size - 1, 0, -1):
            best = terms.best[u64(scratch.cursors[step, AT]), term]
            rest[step, term] = _fold(fold, best, rest[step + 1, term])


@inlined
def _may_meet(terms: Terms, scratch: Scratch, step: int, values: Counts, row: int) -> bool:
    """Whether all conditions would hold, with these values for the step and the best after it."""
    possible = True
    for condition in range(len(terms.least)):
        total = 0
        for term in range(u64(terms.starts[condition]), u64(terms.starts[condition + 1])):
            fold = terms.folds[term]
            before = scratch.states[u64(step), u64(TERMS) + term]
            so_far = _fold(fold, before, values[u64(row), term])
            total += _fold(fold, so_far, scratch.rest[u64(step + 1), term])
        possible &= total >= terms.least[condition]
    return possible


@inlined
def _move_on(terms: Terms, path: Counts, step: int) -> None:
    """To the place's next row, or else to the next place."""
    path[u64(step), PICK] += 1
    if path[u64(step), PICK] == terms.picks[u64(path[u64(step), PLACE] + 1)]:
        path[u64(step), PLACE] += 1


@inlined
def _advance(
    tables: Tables, terms: Terms, states: Counts, steps: Codes, step: int, event: int, pick: int
) -> None:
    """Set the state that follows when the step, which is not the last, takes this event and row."""
    old, new, at = states[u64(step)], states[u64(step + 1)], u64(event)
    after, gap_end = terms.reach[at, 0], terms.reach[at, 1]
    span_end, window_end = terms.reach[at, 2], terms.reach[at, 3]
    new[AFTER] = min(old[AFTER], -after)
    new[GAP_END] = gap_end if steps[u64(step)] < JOIN else min(old[GAP_END], gap_end)
    new[SPAN_END] = min(old[SPAN_END], span_end)
    if steps[u64(step + 1)] < JOIN:
        new[FROM] = new[AFTER]
        new[UNTIL] = min(new[GAP_END], new[SPAN_END])
    else:
        new[FROM] = min(old[FROM], -tables.limits[at, WINDOW], -tables.limits[at, SPAN])
        new[UNTIL] = min(old[UNTIL], window_end, span_end)
    for term in range(len(terms.folds)):
        value = terms.values[u64(pick), term]
        new[TERMS + term] = _fold(terms.folds[term], old[TERMS + term], value)


@inlined
def _latest_failure(scratch: Scratch, step: int, place: int) -> tuple[int, u64, int]:
    """The key, its slot, and its latest failure in this search or NONE."""
    key = place * len(scratch.places) + step
    slot = u64(key * _SPREAD & len(scratch.heads) - 1)
    head = scratch.heads[slot]
    current = head < scratch.tally[FAILURES] and scratch.failures[u64(head), -2] == key
    return key, slot, head if current else NONE


@inlined
def _remember(scratch: Scratch, step: int, place: int) -> None:
    """Note that the state after this step led nowhere. A full table starts afresh."""
    if scratch.tally[FAILURES] == len(scratch.failures):
        scratch.tally[FAILURES] = 0
    key, slot, before = _latest_failure(scratch, step, place)
    failure = scratch.failures[u64(scratch.tally[FAILURES])]
    for column in range(scratch.states.shape[1]):
        failure[column] = scratch.states[u64(step + 1), column]
    failure[-2] = key
    failure[-1] = before
    scratch.heads[slot] = scratch.tally[FAILURES]
    scratch.tally[FAILURES] += 1


@inlined
def _has_failed(scratch: Scratch, step: int, place: int) -> bool:
    """Whether a state at least as good as the one after this step has led nowhere."""
    _, _, row = _latest_failure(scratch, step, place)
    better = True
    while row != NONE and better:
        scratch.tally[EFFORT] -= 1
        better = False
        for column in range(scratch.states.shape[1]):
            better |= scratch.states[u64(step + 1), column] > scratch.failures[u64(row), column]
        row = scratch.failures[u64(row), -1]
    return not better
