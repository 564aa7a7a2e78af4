"""Id-lists. Events are numbered through the whole database, so one number is a (sid, eid) pair."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property

import attrs
import numpy as np
from numpy.typing import DTypeLike

from seqframe import JOIN, Batch, Candidates, Database, Run
from seqframe.arrays import Array, Codes, Counts, offsets, pieces
from seqframe.reach import Reach
from seqframe_plugins.shared import vertical_kernels as kernels
from seqframe_plugins.shared.vertical_kernels import Families, Marks, Reachable

_WORK = 1 << 24  # One kernel call visits about this many entries.
_REACH_BYTES = 24  # Building the table of reach takes this much for each event.


@attrs.frozen(eq=False, slots=False)
class EndLists:
    """Where each pattern's occurrences end. Row `r` has the ascending `entries[low[r]:high[r]]`."""

    low: Counts
    high: Counts
    entries: Array

    @staticmethod
    def empty(run: Run, sizes: Counts, dtype: DTypeLike = np.uint32, spare: int = 0) -> EndLists:
        """With this many entries a row, and room for `spare` more."""
        starts = offsets(sizes + spare)
        run.check(starts[-1] * np.dtype(dtype).itemsize)
        return EndLists(starts[:-1], starts[1:] - spare, np.empty(starts[-1], dtype))

    def __getitem__(self, rows: slice | Array) -> EndLists:
        if self is EVERYWHERE:
            return self
        return EndLists(self.low[rows], self.high[rows], self.entries)

    def families(self, prefix: Codes, step: Codes) -> Families:
        """For a kernel, the candidates that add these steps to these rows."""
        return Families(self.low, self.high, self.entries, *unsigned(prefix, step))

    @cached_property
    def sizes(self) -> Counts:
        return self.high - self.low


def unsigned(*arrays: Codes) -> tuple[Array, ...]:
    """Kernels index faster with numbers that cannot be negative."""
    return tuple(np.ascontiguousarray(array).view(np.uint32) for array in arrays)


def by_prefix(run: Run, prefix: Codes, work: Array, function: Callable[[slice], None]) -> None:
    """Call `function` on slices of the candidates. `work` is each prefix's cost.

    Candidates of one prefix are neighbours, and stay in one slice.
    """
    if not len(prefix):
        return
    if work.sum() <= _WORK:
        function(slice(None))
        return
    changes = np.flatnonzero(prefix[1:] != prefix[:-1]) + 1
    starts = np.concatenate([[0], changes, [len(prefix)]])
    costs = offsets(work[prefix[starts[:-1]]])
    run.map(function, [slice(starts[low], starts[high]) for low, high in pieces(costs, _WORK)])


def siblings(
    prefixes: Batch, lists: EndLists, prefix: Codes, step: Codes
) -> tuple[Array, Counts] | None:
    """Each candidate's join partner among the prefixes, and each prefix's work, if all have one."""
    partner, work = np.empty(len(prefix), np.uint32), np.zeros(len(prefixes), np.int64)
    pairs = unsigned(prefixes.prefix, prefixes.step, prefix, step)
    return (partner, work) if kernels.find_siblings(*pairs, lists.sizes, partner, work) else None


def count_by_id_lists(run: Run, candidates: Candidates) -> Counts:
    """How many sequences hold each candidate."""
    return _extension(run, candidates.prefix_state(run, id_lists), candidates).count()


def id_lists(
    run: Run, lists: EndLists | None, batch: Batch, notes: Mapping[str, Array]
) -> EndLists:
    """For `Kept.derive`: every event at which an occurrence ends."""
    return EVERYWHERE if lists is None else _extension(run, lists, batch).lists()


def _extension(run: Run, parents: EndLists, batch: Batch) -> _Join | Sweep:
    """A sweep serves for pairs, which are many, and where a sibling is absent or lacks events."""
    assert batch.prefixes is not None
    may_join = batch.size > 2 and (run.timing.max_gap is None or (batch.step >= JOIN).all())
    if may_join and (found := siblings(batch.prefixes, parents, batch.prefix, batch.step)):
        return _Join(run, parents, batch, *found)
    return Sweep(run, run.database, parents, batch.prefix, batch.step)


# This stands for the empty pattern's id-list: all of each sequence is within its reach.
EVERYWHERE = EndLists(np.zeros(1, np.int64), np.zeros(1, np.int64), np.zeros(0, np.uint32))


@attrs.frozen(eq=False)
class _Join:
    """Each pattern of a batch as the join of its prefix's id-list with a sibling's."""

    run: Run
    parents: EndLists
    batch: Batch
    partner: Array
    work: Counts

    def count(self) -> Counts:
        counts = np.zeros(len(self.batch), np.int64)

        def count(rows: slice) -> None:
            families, partner, marks = self._arguments(rows)
            lasts = kernels.last_events(families, partner, marks.sequence_of)
            kernels.count_joins(families, partner, marks, lasts, counts[rows])

        by_prefix(self.run, self.batch.prefix, self.work, count)
        return counts

    def lists(self) -> EndLists:
        room = EndLists.empty(self.run, self.parents.sizes[self.partner], spare=1)
        high = room.low.copy()

        def make(rows: slice) -> None:
            kernels.make_joins(*self._arguments(rows), high[rows], room.entries)

        by_prefix(self.run, self.batch.prefix, self.work, make)
        lists = EndLists.empty(self.run, high - room.low)
        kernels.pack(room.low, high, room.entries, lists.entries)
        return lists

    def _arguments(self, rows: slice) -> tuple[Families, Array, Marks]:
        database = self.run.database
        sequence_of, after = unsigned(database.sequence_of, Reach.of(self.run).after)
        opens = np.full(len(database), kernels.NEVER)
        held = np.zeros(len(after) if database.widest_event > 1 else 0, np.uint8)
        families = self.parents.families(self.batch.prefix[rows], self.batch.step[rows])
        return families, self.partner[rows], Marks(sequence_of, after, opens, held)


@attrs.frozen(eq=False)
class Sweep:
    """Joins each prefix's id-list with the events within its reach, for all its steps at once."""

    run: Run
    database: Database
    parents: EndLists
    prefix: Codes
    step: Codes

    def count(self) -> Counts:
        return self._tally()[0]

    def _tally(self) -> tuple[Counts, Counts]:
        """For each step, how many sequences hold it, and how many events."""
        sequences, events = np.zeros((2, len(self.step)), np.int64)

        def tally(rows: slice, families: Families, data: Reachable) -> None:
            scratch = np.empty((len(self.database.names), kernels.TALLY_COLUMNS), np.uint32)
            kernels.tally(families, data, scratch, sequences[rows], events[rows])

        self._call(tally)
        return sequences, events

    def lists(self) -> EndLists:
        lists = EndLists.empty(self.run, self._tally()[1])

        def deliver(rows: slice, families: Families, data: Reachable) -> None:
            scratch = np.zeros(len(self.database.names), np.uint64)
            event_of = self.database.event_of.view(np.uint32)
            kernels.deliver(families, data, event_of, scratch, lists.low[rows], lists.entries)

        self._call(deliver)
        return lists

    def _call(self, function: Callable[[slice, Families, Reachable], None]) -> None:
        database, parents = self.database, self.parents
        if parents is EVERYWHERE:
            everyone = np.arange(len(database), dtype=np.uint32)
            parents = EndLists(EVERYWHERE.low, np.array([len(database)], np.int64), everyone)
            starts = database.sequence_starts
            reach = _reach_table(database, starts[:-1], starts[1:], everyone)
        else:
            reach = self.run.memo((Sweep, database), self._reach)
        data = Reachable(reach, *unsigned(database.event_starts, database.items))
        items_per_sequence = 1 + len(database.items) // max(1, len(database))

        def call(rows: slice) -> None:
            function(rows, parents.families(self.prefix[rows], self.step[rows]), data)

        by_prefix(self.run, self.prefix, parents.sizes * items_per_sequence, call)

    def _reach(self) -> Array:
        reach = Reach.of(self.run)
        self.run.check(_REACH_BYTES * len(self.database.times))
        return _reach_table(self.database, reach.after, reach.gap_end, reach.database.sequence_of)


def _reach_table(database: Database, first: Array, stop: Array, sequence: Array) -> Array:
    """Rows of: the entries of `items` in the events `first:stop`, and their sequence."""
    columns = database.event_starts[first], database.event_starts[stop], sequence
    return np.stack(columns, axis=1, dtype=np.uint32, casting="unsafe")
