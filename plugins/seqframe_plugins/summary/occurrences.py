"""Where a pattern occurs among the entries that are still unexplained."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from seqframe import Run
from seqframe.arrays import Array, Codes, Counts, Mask, offsets
from seqframe.reach import Reach
from seqframe_plugins.summary.kernels import EXPLAINED
from seqframe_plugins.summary.patterns import Element, Pattern

_FOLDS: dict[str, np.ufunc] = {"sum": np.add, "min": np.minimum, "max": np.maximum}


class _Placements(NamedTuple):
    """The places of one element, by ascending first event."""

    first: Codes
    last: Codes
    entries: list[Counts]  # for each of its items


class Unexplained:
    """The database's entries that no pattern has used. `items` has `EXPLAINED` for the others."""

    def __init__(self, run: Run) -> None:
        database = run.database
        self.items = database.items.copy()
        self._run = run
        self._reach = Reach.of(run)
        self._by_item = np.argsort(database.items, kind="stable")
        self._starts = offsets(np.bincount(database.items, minlength=len(database.names)))
        self._lists: dict[int, tuple[Counts, Codes]] = {}

    def remove(self, entries: Array) -> None:
        for item in np.unique(self.items[entries]).tolist():
            self._lists.pop(item, None)
        self.items[entries] = EXPLAINED

    def occurrences(self, pattern: Pattern) -> Counts:
        """From each start, the earliest occurrence if it obeys the timing: a row of entries."""
        reach = self._reach
        first, last, columns = self._placements(pattern[0])
        span_end = reach.span_end[first]
        fits = last < span_end
        for element in pattern[1:]:
            ahead = self._placements(element)
            nearest = ahead.first.searchsorted(reach.after[last])
            rows = np.flatnonzero(fits & (nearest < len(ahead.first)))
            nearest, span_end = nearest[rows], span_end[rows]
            last = ahead.last[nearest]
            fits = (last < span_end) & (last < reach.gap_end[first[rows]])
            first = ahead.first[nearest]
            columns = [column[rows] for column in columns]
            columns += [column[nearest] for column in ahead.entries]
        return np.column_stack(columns)[fits]

    def meet_conditions(self, occurrences: Counts) -> Mask:
        """Which occurrences meet the run's conditions, with the first row of each entry."""
        meets = np.ones(len(occurrences), np.bool_)
        for condition in self._run.conditions:
            source = self._run.database.rows
            assert source is not None
            rows = source.entry_rows[source.entry_starts[occurrences]]
            terms = (_FOLDS[fold].reduce(values[rows], axis=1) for fold, values in condition.terms)
            meets &= sum(terms) >= condition.least
        return meets

    def _placements(self, element: Element) -> _Placements:
        lists = [self._list(item) for item in element]
        if len(lists) == 1:
            entries, events = lists[0]
            return _Placements(events, events, [entries])
        if self._run.timing.window:
            first = np.unique(np.concatenate([events for _, events in lists]))
        else:
            first = min((events for _, events in lists), key=len)
        last = first
        columns: list[Counts] = []
        for entries, events in lists:
            nearest = events.searchsorted(first)
            rows = np.flatnonzero(nearest < len(events))
            rows = rows[events[nearest[rows]] < self._reach.window_end[first[rows]]]
            nearest = nearest[rows]
            first, last = first[rows], np.maximum(last[rows], events[nearest])
            columns = [*(column[rows] for column in columns), entries[nearest]]
        return _Placements(first, last, columns)

    def _list(self, item: int) -> tuple[Counts, Codes]:
        """An item's unexplained entries, and their events."""
        if item not in self._lists:
            entries = self._by_item[self._starts[item] : self._starts[item + 1]]
            entries = entries[self.items[entries] != EXPLAINED]
            self._lists[item] = entries, self._run.database.event_of[entries]
        return self._lists[item]
