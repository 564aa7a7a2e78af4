"""A batch of patterns with their ends, their suffixes and the tally of their extensions."""

from __future__ import annotations

import attrs
import numpy as np

from seqframe import CODE, Batch, Run
from seqframe.arrays import Array, Codes, Counts, offsets, owners
from seqframe.database import NO_ITEM
from seqframe.reach import Reach
from seqframe_utility import ends as recurrence
from seqframe_utility import narrowing
from seqframe_utility.amounts import Amounts
from seqframe_utility.layout import END, EVENT_SHIFT, TALLY, Ends, Entries, Rules, Wanted

EVERYTHING = Wanted(utility=0, sequences=1)

_STEP_BITS = 32
_MOST_PLACES = 2**32 - 1
_ENTRY_BYTES = 16
_LONG_SEQUENCE = 512  # entries; to copy more costs too much if a limit keeps most out of reach


@attrs.frozen(eq=False)
class Projection:
    """The state of a batch. Row `r` has the extensions `tally[starts[r]:starts[r + 1]]`."""

    entries: Entries
    ends: Ends
    tally: Array
    starts: Counts
    tallied: int  # the extensions that were tried, with those that are not wanted

    @staticmethod
    def of_database(run: Run, amounts: Amounts, wanted: Wanted) -> Projection:
        """That of the empty pattern, which ends before each sequence."""
        database = run.database
        events = database.sequence_starts
        places = database.event_starts[events]
        filled = np.flatnonzero(np.diff(places))
        records = np.zeros(len(filled), END)
        records["first"], records["stop"] = places[filled], places[filled + 1]
        records["next_from"] = events[filled]
        records["next_to"] = records["deadline"] = events[filled + 1]
        starts = np.array([0, len(filled)], np.int64)
        ends = Ends(records, starts, starts[1:].copy(), np.array([NO_ITEM], np.int32))
        keys = database.event_of.astype(np.int64) << EVENT_SHIFT | database.items
        return _project(run, Entries(keys, amounts.sums), ends, wanted, narrows=True)

    def __getitem__(self, rows: slice) -> Projection:
        low, high, _ = rows.indices(len(self.starts) - 1)
        records, starts, stops, last_items = self.ends
        ends = Ends(records, starts[low : high + 1], stops[rows], last_items[rows])
        return attrs.evolve(self, ends=ends, starts=self.starts[low : high + 1])

    def extensions(self) -> tuple[Array, Array]:
        """Each wanted extension's row, and its tally."""
        return owners(self.starts), self.tally[self.starts[0] : self.starts[-1]]

    def look_up(self, batch: Batch) -> Array:
        """The tally of a batch that extends these patterns. It is 0 for what was not found."""
        found = np.zeros(len(batch), TALLY)
        if not len(batch):
            return found
        lowest = batch.prefix[0]
        rows, tally = self[lowest : batch.prefix[-1] + 1].extensions()
        if len(tally):
            known, asked = _keys(rows + lowest, tally["step"]), _keys(batch.prefix, batch.step)
            places = np.minimum(known.searchsorted(asked), len(known) - 1)
            listed = known[places] == asked
            found[listed] = tally[places[listed]]
        return found

    def extended(self, run: Run, batch: Batch, wanted: Wanted) -> Projection:
        """The projection of a batch that extends these patterns."""
        starts = offsets(self.look_up(batch)["ends"])
        run.check(starts[-1] * END.itemsize)
        records = np.empty(starts[-1] + 1, END)  # Sorting needs a spare one.
        ends = Ends(records, starts, starts[:-1].copy(), batch.step & CODE)
        rules = run.memo(Rules, lambda: _rules(run))
        rows = np.full(2 * len(batch.names), -1, np.int32)
        recurrence.extend(self.entries, self.ends, rules, batch.prefix, batch.step, rows, ends)
        narrows = run.memo(_copies_pay, lambda: _copies_pay(run))
        return _project(run, self.entries, ends, wanted, narrows)


def _project(run: Run, entries: Entries, ends: Ends, wanted: Wanted, narrows: bool) -> Projection:
    """Narrow the suffixes, and tally the extensions."""
    patterns, slots = len(ends.stops), 2 * len(run.database.names)
    has_window = bool(run.timing.window)
    met = np.empty(slots + 1, np.int32)
    if narrows and wanted != EVERYTHING:
        entries = _narrowed(run, entries, ends, wanted, met)

    reach = np.zeros(patterns, np.int64)
    recurrence.aim(entries, ends, has_window, reach)
    most = np.minimum(reach, slots).sum()
    run.check(most * TALLY.itemsize)
    found, starts = np.empty(most, TALLY), np.zeros(patterns + 1, np.int64)
    counters = np.zeros(slots, recurrence.COUNTER)
    tallied = recurrence.tally(entries, ends, has_window, wanted, counters, met, found, starts)

    order = np.argsort(_keys(owners(starts), found["step"][: starts[-1]]))
    return Projection(entries, ends, found.take(order), starts, tallied)


def _narrowed(run: Run, old: Entries, ends: Ends, wanted: Wanted, met: Codes) -> Entries:
    most = narrowing.count_entries(ends) + len(ends.stops)  # A total follows each pattern's.
    if most > _MOST_PLACES:
        return old
    run.check(most * _ENTRY_BYTES)
    new = Entries(np.empty(most, np.int64), np.empty(most, np.int64))
    prospects = np.zeros(len(run.database.names), narrowing.PROSPECT)
    promising = np.zeros(len(prospects), np.bool_)
    narrowing.narrow(old, ends, wanted, prospects, promising, met, new)
    return new


def _keys(rows: Array, steps: Array) -> Counts:
    return rows.astype(np.int64) << _STEP_BITS | steps


def _copies_pay(run: Run) -> bool:
    if not run.timing.limits & {"max_gap", "max_span"}:
        return True
    database = run.database
    sizes = np.diff(database.event_starts[database.sequence_starts]).astype(float)
    return bool((sizes**2).sum() <= _LONG_SEQUENCE * sizes.sum())


def _rules(run: Run) -> Rules:
    reach = Reach.of(run)
    mates_to = np.minimum(reach.window_end, reach.span_end)
    mates_from = mates_to.searchsorted(np.arange(len(mates_to)), "right").astype(np.int32)
    has_window = bool(run.timing.window)
    return Rules(mates_from, mates_to, reach.after, reach.gap_end, reach.span_end, has_window)
