"""Each sequence's distinct items, with the events that hold each."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from seqframe import Database, Run
from seqframe.arrays import Array
from seqframe.jit import kernel
from seqframe_plugins.shared.vertical import unsigned

_ITEM_BYTES = 16


class Timetable(NamedTuple):
    """Sequence `s` has lines `lines[s]:lines[s + 1]`, by descending last event.

    Line `n` says that `item[n]` is in `events[starts[n]:starts[n + 1]]`, the last being `last[n]`.
    """

    lines: Array
    item: Array
    last: Array
    starts: Array
    events: Array


def timetable(run: Run, database: Database) -> Timetable:
    run.check(_ITEM_BYTES * len(database.items))
    lines = np.zeros(len(database) + 1, np.uint32)
    table = Timetable(lines, *np.zeros((4, len(database.items) + 1), np.uint32))
    bounds = database.event_starts[database.sequence_starts]
    _fill(*unsigned(bounds, database.items, database.event_of), len(database.names), table)
    return table


@kernel
def _fill(bounds: Array, items: Array, event_of: Array, alphabet: int, table: Timetable) -> None:
    lines, item, last, starts, events = table
    cursor = np.zeros(alphabet, np.uint32)
    size = 0
    for sequence in range(len(bounds) - 1):
        first, stop = np.int64(bounds[sequence]), np.int64(bounds[sequence + 1])
        for entry in range(stop - 1, first - 1, -1):
            if not cursor[items[entry]]:
                item[size], last[size] = items[entry], event_of[entry]
                size += 1
            cursor[items[entry]] += 1
        lines[sequence + 1] = size
        for line in range(lines[sequence], size):
            starts[line + 1] = starts[line] + cursor[item[line]]
            cursor[item[line]] = starts[line]
        for entry in range(first, stop):
            events[cursor[items[entry]]] = event_of[entry]
            cursor[items[entry]] += 1
        for line in range(lines[sequence], size):
            cursor[item[line]] = 0
