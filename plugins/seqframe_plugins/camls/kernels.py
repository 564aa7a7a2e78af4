"""Three ways to follow patterns by itemsets, when only each sequence's earliest end matters.

Each kernel advances each candidate's cursor over its sequences, and writes them if `out` has room.
A step with `JOIN` set occurs nowhere. `after` is empty when the prefix is the empty pattern.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from seqframe import JOIN
from seqframe.arrays import Array, Counts, Word
from seqframe.jit import bare_kernel, inlined, prefetch
from seqframe_plugins.shared.sorting import search
from seqframe_plugins.shared.timetable import Timetable
from seqframe_plugins.shared.vertical_kernels import AHEAD, NEVER, Families, family_at, list_of
from seqframe_plugins.shared.words import ONE

# A sequence and its end events, `first` to `last`. They start at `Timetable.events[place]`.
ENTRY = np.dtype([(name, np.uint32) for name in ("sequence", "last", "first", "place")], align=True)
_SOONER = AHEAD >> ONE  # What was fetched `AHEAD` has arrived by then.
LANES = 8  # Vector instructions compare this many cells in the time of one entry of a list.


class Grid(NamedTuple):
    """The timetable, with a row for each itemset and a column for each sequence."""

    line: Array
    past: Array  # One more than the last event, or 0 if there is none.


@inlined
def _ahead(entries: Any, place: Word) -> Any:
    """The entry whose cells to prefetch now."""
    return entries[min(place + AHEAD, np.uint64(len(entries) - 1))]


@inlined
def _start(entries: Any, place: Word, after: Array) -> Word:
    """The first event that may follow an entry."""
    if not len(after):
        return entries[place].first
    prefetch(after, np.uint64(_ahead(entries, place).first))
    return after[entries[place].first]


@inlined
def _turn_to(families: Families, row: int, after: Array, opens: Array) -> None:
    """Make `opens` say where each sequence admits an element after a candidate's prefix.

    It starts as `NEVER`.
    """
    entries, prefix = families.entries, families.prefix[row]
    if row == 0 or prefix != families.prefix[row - 1]:
        if row:
            for place in list_of(families, families.prefix[row - 1]):
                opens[entries[place].sequence] = NEVER
        for place in list_of(families, prefix):
            opens[entries[place].sequence] = _start(entries, place, after)


@inlined
def _write(entry: Any, sequence: Word, start: Word, line: Word, table: Timetable) -> None:
    """Fill the entry for the events of a line from `start` on. There is at least one."""
    last = np.uint64(table.starts[line + ONE]) - ONE
    place = search(table.events, np.uint64(table.starts[line]), last, start)
    entry.sequence, entry.place = sequence, place
    entry.first, entry.last = table.events[place], table.events[last]


@bare_kernel
def join(
    families: Families, after: Array, table: Timetable, partner: Array,
    opens: Array, cursor: Counts, out: Array,
) -> None:  # fmt: skip
    """Keep the sequences of the partner's list in which it still ends after the prefix."""
    entries = families.entries
    for row in range(len(cursor)):
        _turn_to(families, row, after, opens)
        if families.step[row] >= JOIN:
            continue
        at = np.uint64(cursor[row])
        if not len(out):
            for place in list_of(families, partner[row]):
                at += np.uint64(entries[place].last >= opens[entries[place].sequence])
        else:
            for place in list_of(families, partner[row]):
                out[at] = entries[place]
                at += np.uint64(entries[place].last >= opens[entries[place].sequence])
            for place in range(np.uint64(cursor[row]), at):
                prefetch(table.events, np.uint64(_ahead(out, place).place))
                entry = out[place]
                while entry.first < opens[entry.sequence]:
                    entry.place += 1
                    entry.first = table.events[entry.place]
        cursor[row] = at


@bare_kernel
def compare(
    families: Families, after: Array, table: Timetable, grid: Grid,
    opens: Array, cursor: Counts, out: Array,
) -> None:  # fmt: skip
    """Compare each itemset's row of the grid with where the prefix ends."""
    entries, past = families.entries, grid.past
    for row in range(len(cursor)):
        _turn_to(families, row, after, opens)
        prefix, itemset = families.prefix[row], families.step[row]
        if itemset >= JOIN:
            continue
        count = np.uint32(0)
        if len(out):
            for place in list_of(families, prefix):
                held = entries[place].sequence
                if past[itemset, held] > opens[held]:
                    line = np.uint64(grid.line[itemset, held])
                    _write(out[np.uint64(cursor[row])], held, opens[held], line, table)
                    cursor[row] += 1
        elif (families.high[prefix] - families.low[prefix]) * LANES < len(opens):
            for place in list_of(families, prefix):
                held = entries[place].sequence
                count = np.uint32(count + (past[itemset, held] > opens[held]))
        else:
            for sequence in range(len(opens)):
                count = np.uint32(count + (past[itemset, sequence] > opens[sequence]))
        cursor[row] += count


@bare_kernel
def look_up(
    families: Families, after: Array, table: Timetable,
    by_itemset: Array, cursor: Counts, out: Array,
) -> None:  # fmt: skip
    """Walk the timetable's lines of each of the prefix's sequences.

    `by_itemset` starts as 0. It holds a tally or, when writing, one more than the candidate's row.
    """
    entries, step = families.entries, families.step
    stop = np.uint64(0)
    while stop < len(step):
        first = stop
        prefix, stop = family_at(families, first)
        if step[first] >= JOIN:
            continue
        for row in range(first, stop):
            by_itemset[step[row]] = row + ONE if len(out) else np.uint64(0)
        last_place = np.uint64(families.high[prefix]) - ONE
        for place in list_of(families, prefix):
            coming = np.uint64(table.lines[entries[min(place + AHEAD, last_place)].sequence])
            prefetch(table.item, coming)
            prefetch(table.last, coming)
            if len(out):
                prefetch(table.starts, coming)
                sooner = table.lines[entries[min(place + _SOONER, last_place)].sequence]
                prefetch(table.events, np.uint64(table.starts[sooner]))
            sequence = np.uint64(entries[place].sequence)
            start = _start(entries, place, after)
            line, end = np.uint64(table.lines[sequence]), np.uint64(table.lines[sequence + ONE])
            while line < end and table.last[line] >= start:
                itemset = table.item[line]
                if not len(out):
                    by_itemset[itemset] += 1
                elif by_itemset[itemset]:
                    row = by_itemset[itemset] - ONE
                    _write(out[np.uint64(cursor[row])], sequence, start, line, table)
                    cursor[row] += 1
                line += ONE
        for row in range(first, stop):
            if not len(out):
                cursor[row] += by_itemset[step[row]]
            by_itemset[step[row]] = 0
