"""Under conditions: where a rule ends, and where the earliest prefix of each such end does."""

from __future__ import annotations

import numpy as np

from seqframe.arrays import Array, Codes, Counts
from seqframe.batch import CODE, JOIN
from seqframe.engine.run import Run
from seqframe.jit import bare_kernel
from seqframe.matching.conditional import ConditionalMatcher, Regions
from seqframe.matching.cursors import AT, NEVER, STOP, find_place, open_cursors
from seqframe.matching.meeting import meet
from seqframe.matching.tables import Tables
from seqframe.matching.terms import Scratch, Terms


def leading_ends(run: Run, starts: Counts, steps: Codes) -> list[Codes]:
    """For each rule, a row for each end: that event, and the earliest end of its prefix."""
    matcher = ConditionalMatcher.of(run)

    def of_one(scratch: Scratch, rule: Codes, regions: Regions) -> Codes:
        *_, prefix, outcome = np.flatnonzero(rule < JOIN).tolist()
        pinned = len(rule) if run.timing.window else outcome + 1
        lists, items = matcher.item_events[0], rule[outcome:pinned] & CODE
        out = np.empty(((lists[items + 1] - lists[items]).sum(), 2), np.int32)
        rows = matcher._call(_list_leads, scratch, rule, regions, prefix, outcome, pinned, out)
        pairs = np.unique(out[:rows], axis=0)
        return pairs[np.diff(pairs[:, 0], prepend=-1) != 0]

    return matcher._each(of_one, starts, steps)


@bare_kernel
def _list_leads(
    tables: Tables,
    terms: tuple[Array, ...],
    scratch: tuple[Array, ...],
    steps: Codes,
    floors: Codes,
    untils: Codes,
    prefix: int,
    outcome: int,
    stop: int,
    out: Codes,
) -> int:
    """List the events at which each of the steps `outcome:stop` ends the rule, and count them.

    Each goes in a row of `out` with the earliest end of the steps `prefix:outcome`.
    """
    table, space = Terms(*terms), Scratch(*scratch)
    events, cursors = tables.events, space.cursors
    rows = 0
    for pinned in range(outcome, stop):
        for region in range(len(floors)):
            floor, until = floors[region], untils[region]
            open_cursors(tables, steps, cursors)
            first = find_place(events, cursors, pinned, 0, floor)
            for place in range(first, find_place(events, cursors, pinned, first, until)):
                end = earliest = events[place]
                while True:
                    length, _ = open_cursors(tables, steps, cursors)
                    for step in range(prefix, len(steps)):
                        beyond = earliest if step < outcome else end + 1
                        cursors[step, STOP] = find_place(events, cursors, step, 0, beyond)
                    cursors[pinned, AT] = place
                    if meet(tables, table, space, steps, length, pinned, floor, until) == NEVER:
                        break
                    earliest = 0
                    for step in range(prefix, outcome):
                        earliest = max(earliest, events[space.places[step]])
                if earliest < end:
                    out[rows, 0], out[rows, 1] = end, earliest
                    rows += 1
    return rows
