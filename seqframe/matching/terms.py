"""What the search for occurrences that meet conditions reads, and its working space."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy import uint64 as u64

from seqframe.arrays import Codes, Counts, gather, offsets
from seqframe.engine.run import Run
from seqframe.jit import bare_kernel
from seqframe.matching.cursors import new_cursors
from seqframe.reach import Reach

SUM, MIN, MAX = range(3)
_FOLDS = {"sum": SUM, "min": MIN, "max": MAX}
HUGE = 2**62

# A state describes a partial occurrence, and in each column greater is better. So the events from
# which something may lie are negated. The terms' values so far follow these columns.
FROM = 0  # the next step's event is this or later,
UNTIL = 1  # and before this
AFTER = 2  # the next element starts here or later,
GAP_END = 3  # and ends before this
SPAN_END = 4  # the whole occurrence ends before this
TERMS = 5

# The columns of `Scratch.path`.
PLACE, PICK = range(2)
# The cells of `Scratch.tally`.
EFFORT, MARK, FAILURES = range(3)

_FAILURES = 1 << 14  # dead ends that one search remembers


class Terms(NamedTuple):
    """A place in `Tables.events` may pick one of the rows `picks[place]:picks[place + 1]`."""

    picks: Counts
    values: Counts  # for each pick and term
    best: Counts  # for each place and term: the greatest value from there on in its sequence
    folds: Counts  # for each term
    starts: Counts  # condition `c` adds the terms `starts[c]:starts[c + 1]`
    least: Counts  # for each condition
    reach: Codes  # for each event: `Reach.after`, `gap_end`, `span_end` and `window_end`

    @staticmethod
    def of(run: Run) -> Terms:
        """The run's tables, which are built on first use."""
        return run.memo(Terms, lambda: _build(run))


class Scratch(NamedTuple):
    """One thread's working space."""

    cursors: Counts
    states: Counts  # before each step, and after the last
    rest: Counts  # for each step and term: the best that the steps from there on can give
    path: Counts  # for each step: the place and the pick that it is trying
    places: Counts  # the occurrence that was last found
    heads: Codes  # a hash table of the latest of `failures`, by step and place
    failures: Counts  # states that led nowhere, each with its key and the one before in its slot
    taken: Codes  # if not empty: a place that holds the tally's MARK may not be used
    tally: Counts

    @staticmethod
    def of(run: Run, size: int, disjoint: bool = False) -> Scratch:
        """Space for patterns of up to this many steps."""
        terms = len(Terms.of(run).folds)
        return Scratch(
            cursors=new_cursors(size),
            states=np.zeros((size + 1, TERMS + terms), np.int64),
            rest=np.zeros((size + 1, terms), np.int64),
            path=np.zeros((size, 2), np.int64),
            places=np.zeros(size, np.int64),
            heads=np.zeros(_FAILURES, np.int32),
            failures=np.empty((_FAILURES, TERMS + terms + 2), np.int64),
            taken=np.zeros(len(run.database.items) * disjoint, np.int32),
            tally=np.zeros(3, np.int64),
        )


def _build(run: Run) -> Terms:
    database, reach = run.database, Reach.of(run)
    assert database.rows is not None
    terms = [term for condition in run.conditions for term in condition.terms]
    run.check((40 + 24 * len(terms)) * len(database.rows.entry_rows))
    entries = np.argsort(database.items, kind="stable")  # by place
    picked, picks = gather(database.rows.entry_starts, entries)
    rows = database.rows.entry_rows[picked]
    values = np.stack([term.values[rows] for term in terms], axis=1)

    lists = database.items[entries].astype(np.int64) << 32
    lists |= database.sequence_of[database.event_of[entries]]
    best = np.empty((len(entries), len(terms)), np.int64)
    _find_best(picks, values, lists, best)
    return Terms(
        picks=picks,
        values=values,
        best=best,
        folds=np.array([_FOLDS[term.fold] for term in terms], np.int64),
        starts=offsets(np.array([len(condition.terms) for condition in run.conditions])),
        least=np.array([condition.least for condition in run.conditions], np.int64),
        reach=np.stack([reach.after, reach.gap_end, reach.span_end, reach.window_end], axis=1),
    )


@bare_kernel
def _find_best(picks: Counts, values: Counts, lists: Counts, best: Counts) -> None:
    """`lists` has one number for all the places of one item in one sequence."""
    for place in range(len(best) - 1, -1, -1):
        is_last = place + 1 == len(best) or lists[place + 1] != lists[place]
        for term in range(best.shape[1]):
            most = -HUGE if is_last else best[place + 1, term]
            for pick in range(u64(picks[place]), u64(picks[place + 1])):
                most = max(most, values[pick, term])
            best[place, term] = most
