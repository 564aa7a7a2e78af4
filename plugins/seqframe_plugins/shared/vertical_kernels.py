"""Joins of id-lists, and the helpers of all kernels that follow patterns through lists."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from seqframe import CODE, JOIN
from seqframe.arrays import Array, Counts, Word
from seqframe.jit import bare_kernel, inlined, kernel, prefetch
from seqframe_plugins.shared.words import ONE

NEVER = np.uint32(0xFFFFFFFF)  # This is later than every event, and is no sequence.
AHEAD = np.uint64(16)  # Memory is fetched this many entries before it is needed.

# These are the columns of `Reachable.reach`, and those of `tally`'s scratch.
_BEGIN, _BEYOND, _SEQUENCE = range(3)
_LAST_SEQUENCE, _SEQUENCES, _EVENTS = range(3)
TALLY_COLUMNS = 4  # The fourth aligns the rows.


class Families(NamedTuple):
    """Candidate `c` adds `step[c]` to `prefix[c]`. Prefix `p` has `entries[low[p]:high[p]]`.

    A family is a run of candidates with one prefix and one kind of step.
    """

    low: Counts
    high: Counts
    entries: Array
    prefix: Array
    step: Array


class Marks(NamedTuple):
    """What a join needs to know of the events, and scratch that describes one id-list."""

    sequence_of: Array
    after: Array
    opens: Array  # For each sequence, the first event that may follow the list. It starts as NEVER.
    held: Array  # For each event, whether the list has it. It is empty if no event has two items.


class Reachable(NamedTuple):
    """The database, and for each event the entries of `items` that may follow it."""

    reach: Array
    event_starts: Array
    items: Array


@inlined
def list_of(families: Families, prefix: Word) -> range:
    """The places of a prefix's entries."""
    return range(np.uint64(families.low[prefix]), np.uint64(families.high[prefix]))


@inlined
def family_at(families: Families, first: Word) -> tuple[Word, Word]:
    """The prefix of the family that starts at a candidate, and where the family ends."""
    prefix, step = families.prefix, families.step
    stop = first + ONE
    while stop < len(step) and prefix[stop] == prefix[first] and step[stop] ^ step[first] < JOIN:
        stop += ONE
    return prefix[first], stop


@bare_kernel
def find_siblings(
    classes: Array, atoms: Array, prefix: Array, step: Array,
    sizes: Counts, partner: Array, work: Counts,
) -> bool:  # fmt: skip
    """For each candidate, the sibling of its prefix that ends in its item, if all have one."""
    low = high = at = np.int64(0)
    for row in range(len(prefix)):
        parent = np.int64(prefix[row])
        if not low <= parent < high:
            low, high = parent, parent + 1
            while high < len(classes) and classes[high] == classes[parent]:
                high += 1
            while low and classes[low - 1] == classes[parent]:
                low -= 1
        wanted = step[row] & (CODE | atoms[parent] & JOIN)
        if not low <= at < high or atoms[at] > wanted:
            at = low if step[row] < JOIN else parent
        while at < high and atoms[at] < wanted:
            at += 1
        if at == high or atoms[at] != wanted:
            return False
        partner[row] = at
        work[parent] += sizes[at]
    return True


@inlined
def _turn_to(families: Families, row: int, marks: Marks) -> None:
    """Make the marks describe a candidate's prefix, if they describe the candidate before."""
    ends, prefix = families.entries, families.prefix[row]
    if row == 0 or prefix != families.prefix[row - 1]:
        if row:
            for place in list_of(families, families.prefix[row - 1]):
                marks.opens[marks.sequence_of[ends[place]]] = NEVER
                if len(marks.held):
                    marks.held[ends[place]] = 0
        # Going backwards leaves the mark of each sequence's earliest end.
        high = families.high[prefix]
        for back in range(high - families.low[prefix]):
            end = ends[np.uint64(high - 1 - back)]
            marks.opens[marks.sequence_of[end]] = marks.after[end]
            if len(marks.held):
                marks.held[end] = 1


@kernel
def last_events(families: Families, partner: Array, sequence_of: Array) -> tuple[Array, ...]:
    """Offsets by row, and at them each partner's sequences and its last event in each."""
    least, most = np.int64(partner.min()), np.int64(partner.max())
    low, high, ends = families.low, families.high, families.entries
    room = 1
    for row in range(least, most + 1):
        room += high[row] - low[row]
    starts = np.zeros(most + 2, np.uint64)
    owner, last = np.empty(room, np.uint32), np.empty(room, np.uint32)
    size = np.uint64(0)
    for row in range(least, most + 1):
        previous = NEVER
        for place in range(np.uint64(low[row]), np.uint64(high[row])):
            sequence = sequence_of[ends[place]]
            size += np.uint64(sequence != previous)
            owner[size - ONE], last[size - ONE] = sequence, ends[place]
            previous = sequence
        starts[row + 1] = size
    return starts, owner, last


@bare_kernel
def count_joins(
    families: Families, partner: Array, marks: Marks, lasts: tuple[Array, ...], counts: Counts
) -> None:
    """How many sequences each join holds. A temporal join needs only the `last_events`."""
    ends, sequence_of = families.entries, marks.sequence_of
    starts, owner, last = lasts
    for row in range(len(partner)):
        _turn_to(families, row, marks)
        count = 0
        if families.step[row] < JOIN:
            for place in range(starts[partner[row]], starts[partner[row] + ONE]):
                count += last[place] >= marks.opens[owner[place]]
        elif len(marks.held):
            previous = NEVER
            for place in list_of(families, partner[row]):
                if marks.held[ends[place]]:
                    count += sequence_of[ends[place]] != previous
                    previous = sequence_of[ends[place]]
        counts[row] = count


@bare_kernel
def make_joins(
    families: Families, partner: Array, marks: Marks, cursor: Counts, out: Array
) -> None:
    """Write each join at its cursor, which has room for one more than its partner's entries."""
    ends = families.entries
    for row in range(len(partner)):
        _turn_to(families, row, marks)
        at = np.uint64(cursor[row])
        if families.step[row] < JOIN:
            for place in list_of(families, partner[row]):
                end = out[at] = ends[place]
                at += np.uint64(end >= marks.opens[marks.sequence_of[end]])
        elif len(marks.held):
            for place in list_of(families, partner[row]):
                end = out[at] = ends[place]
                at += np.uint64(marks.held[end])
        cursor[row] = at


@bare_kernel
def pack(low: Counts, high: Counts, entries: Array, out: Array) -> None:
    """Lay the lists end to end."""
    at = np.uint64(0)
    for row in range(len(low)):
        for place in range(np.uint64(low[row]), np.uint64(high[row])):
            out[at] = entries[place]
            at += ONE


@inlined
def _within_reach(ends: Array, place: Word, joined: bool, data: Reachable) -> tuple[Word, Word]:
    """The entries of `items` that can follow, or join, an element that ends at `ends[place]`."""
    reach = data.reach
    end, ahead = np.uint64(ends[place]), place + AHEAD
    if ahead + AHEAD < len(ends) and ends[ahead] < len(reach):
        prefetch(reach, np.uint64(ends[ahead + AHEAD]) * np.uint64(reach.shape[1]))
        prefetch(data.items, np.uint64(reach[ends[ahead], _BEGIN]))
    if joined:
        return np.uint64(data.event_starts[end]), np.uint64(data.event_starts[end + ONE])
    return np.uint64(reach[end, _BEGIN]), np.uint64(reach[end, _BEYOND])


@bare_kernel
def tally(
    families: Families, data: Reachable, by_item: Array, sequences: Counts, events: Counts
) -> None:
    """Each candidate's sequences and end events. `by_item` is scratch."""
    ends, step = families.entries, families.step
    first = np.uint64(0)
    while first < len(step):
        prefix, stop = family_at(families, first)
        joined = step[first] >= JOIN
        for row in range(first, stop):
            code = np.uint64(step[row] & CODE)
            by_item[code, _LAST_SEQUENCE] = NEVER
            by_item[code, _SEQUENCES] = by_item[code, _EVENTS] = 0
        done = np.uint64(0)
        for place in list_of(families, prefix):
            begin, beyond = _within_reach(ends, place, joined, data)
            sequence = data.reach[ends[place], _SEQUENCE]
            for entry in range(max(begin, done), beyond):
                item = data.items[entry]
                by_item[item, _SEQUENCES] += by_item[item, _LAST_SEQUENCE] != sequence
                by_item[item, _LAST_SEQUENCE] = sequence
                by_item[item, _EVENTS] += 1
            done = beyond
        for row in range(first, stop):
            code = np.uint64(step[row] & CODE)
            sequences[row], events[row] = by_item[code, _SEQUENCES], by_item[code, _EVENTS]
        first = stop


@bare_kernel
def deliver(
    families: Families, data: Reachable, event_of: Array, cursor: Array, starts: Counts, out: Array
) -> None:
    """Write each candidate's end events from its start. `cursor` is scratch by item, all 0."""
    step = families.step
    first = np.uint64(0)
    while first < len(step):
        prefix, stop = family_at(families, first)
        joined = step[first] >= JOIN
        for row in range(first, stop):
            cursor[step[row] & CODE] = starts[row] + 1
        done = np.uint64(0)
        for place in list_of(families, prefix):
            begin, beyond = _within_reach(families.entries, place, joined, data)
            for entry in range(max(begin, done), beyond):
                item = data.items[entry]
                if cursor[item]:
                    out[cursor[item] - ONE] = event_of[entry]
                    cursor[item] += ONE
            done = beyond
        for row in range(first, stop):
            cursor[step[row] & CODE] = 0
        first = stop
