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

_WORK = 1 << 24  # about how many entries one kernel call visits


@attrs.frozen(eq=False, slots=False)
class Lists:
    """Row `r` has the ascending `entries[low[r]:high[r]]`."""

    low: Counts
    high: Counts
    entries: Array

    @staticmethod
    def empty(run: Run, sizes: Counts, dtype: DTypeLike = np.uint32, spare: int = 0) -> Lists:
        """With this many entries a row, and room for `spare` more."""
        starts = offsets(sizes + spare)
        run.check(starts[-1] * np.dtype(dtype).itemsize)
        return Lists(starts[:-1], starts[1:] - spare, np.empty(starts[-1], dtype))

    def __getitem__(self, rows: slice | Array) -> Lists:
        return self if self is EVERYWHERE else Lists(self.low[rows], self.high[rows], self.entries)

    @cached_property
    def sizes(self) -> Counts:
        return self.high - self.low


def unsigned(*arrays: Codes) -> tuple[Array, ...]:
    """Kernels index faster with numbers that cannot be negative."""
    return tuple(np.ascontiguousarray(array).view(np.uint32) for array in arrays)


def by_prefix(run: Run, prefix: Codes, work: Array, function: Callable[[slice], None]) -> None:
    """Call `function` on slices of the ascending `prefix`. `work` is each prefix's cost."""
    if len(prefix):
        first = int(prefix[0])
        cuts = np.array(pieces(offsets(work[first : prefix[-1] + 1]), _WORK), np.int32) + first
        slices = [slice(*ends) for ends in np.searchsorted(prefix, cuts).tolist()]
        if len(slices) == 1:
            function(slices[0])
        else:
            run.map(function, (rows for rows in slices if rows.start < rows.stop))


def siblings(
    prefixes: Batch, lists: Lists, prefix: Codes, step: Codes
) -> tuple[Array, Counts] | None:
    """Each candidate's join partner among the prefixes, and each prefix's work, if all have one."""
    partner, work = np.empty(len(prefix), np.uint32), np.zeros(len(prefixes), np.int64)
    pairs = unsigned(prefixes.prefix, prefixes.step, prefix, step)
    return (partner, work) if kernels.find_siblings(*pairs, lists.sizes, partner, work) else None


def count_by_id_lists(run: Run, candidates: Candidates) -> Counts:
    """How many sequences hold each candidate."""
    lists = candidates.prefix_state(run, id_lists)
    join = _Join.of(run, lists, candidates)
    if join:
        return join.count()
    return Sweep(run, run.database, lists, candidates.prefix, candidates.step).count()[0]


def id_lists(run: Run, lists: Lists | None, batch: Batch, notes: Mapping[str, Array]) -> Lists:
    """For `Kept.derive`: every event at which an occurrence ends."""
    if lists is None:
        return EVERYWHERE
    join = _Join.of(run, lists, batch)
    return (join or Sweep(run, run.database, lists, batch.prefix, batch.step)).lists()


# Stands for the empty pattern's id-list: all of each sequence is within its reach.
EVERYWHERE = Lists(np.zeros(1, np.int64), np.zeros(1, np.int64), np.zeros(0, np.uint32))


@attrs.frozen(eq=False)
class _Join:
    """Each pattern of a batch as the join of its prefix's id-list with a sibling's."""

    run: Run
    parents: Lists
    batch: Batch
    partner: Array
    work: Counts

    @staticmethod
    def of(run: Run, parents: Lists, batch: Batch) -> _Join | None:
        """None for pairs, which are many, and where a sibling is absent or lacks events."""
        prefixes = batch.prefixes
        assert prefixes is not None
        if batch.size <= 2 or not len(batch):
            return None
        if run.timing.max_gap is not None and batch.step.min() < JOIN:
            return None
        found = siblings(prefixes, parents, batch.prefix, batch.step)
        return _Join(run, parents, batch, *found) if found else None

    def count(self) -> Counts:
        counts = np.zeros(len(self.batch), np.int64)
        self._call(kernels.count_joins, counts)
        return counts

    def lists(self) -> Lists:
        room = Lists.empty(self.run, self.parents.sizes[self.partner], spare=1)
        high = room.low.copy()
        self._call(kernels.make_joins, high, room.entries)
        lists = Lists.empty(self.run, high - room.low)
        kernels.pack(room.low, high, room.entries, lists.entries)
        return lists

    def _call(self, kernel: Callable[..., None], per_row: Counts, *more: Array) -> None:
        database, parents = self.run.database, self.parents
        prefix, step = unsigned(self.batch.prefix, self.batch.step)
        tables = unsigned(database.sequence_of, Reach.of(self.run).after)

        def join(rows: slice) -> None:
            kernel(
                parents.low, parents.high, parents.entries, prefix[rows], step[rows],
                self.partner[rows], *tables, len(database), database.widest_event > 1,
                per_row[rows], *more,
            )  # fmt: skip

        by_prefix(self.run, self.batch.prefix, self.work, join)


@attrs.frozen(eq=False)
class Sweep:
    """Joins each prefix's id-list with the events within its reach, for all its steps at once."""

    run: Run
    database: Database
    parents: Lists
    prefix: Codes
    step: Codes

    def count(self) -> tuple[Counts, Counts]:
        """For each step, how many sequences hold it, and how many events."""
        sequences, events = np.zeros((2, len(self.step)), np.int64)

        def tally(rows: slice, *common: Array) -> None:
            scratch = np.empty((len(self.database.names), 4), np.uint32)
            kernels.tally(*common, scratch, sequences[rows], events[rows])

        self._call(tally)
        return sequences, events

    def lists(self) -> Lists:
        lists = Lists.empty(self.run, self.count()[1])

        def deliver(rows: slice, *common: Array) -> None:
            scratch = np.zeros(len(self.database.names), np.uint64)
            event_of = self.database.event_of.view(np.uint32)
            kernels.deliver(*common, event_of, scratch, lists.low[rows], lists.entries)

        self._call(deliver)
        return lists

    def _call(self, function: Callable[..., None]) -> None:
        database, parents = self.database, self.parents
        if parents is EVERYWHERE:
            everyone = np.arange(len(database), dtype=np.uint32)
            parents = Lists(EVERYWHERE.low, np.array([len(database)], np.int64), everyone)
            starts = database.sequence_starts
            reach = _reach_table(database, starts[:-1], starts[1:], everyone)
        else:
            reach = self.run.memo((Sweep, database), self._reach)
        lists = parents.low, parents.high, parents.entries
        prefix, step, *tables = unsigned(
            self.prefix, self.step, database.event_starts, database.items
        )
        work = parents.sizes * (1 + len(database.items) // max(1, len(database)))
        by_prefix(
            self.run, self.prefix, work,
            lambda rows: function(rows, *lists, prefix[rows], step[rows], reach, *tables),
        )  # fmt: skip

    def _reach(self) -> Array:
        reach = Reach.of(self.run)
        self.run.check(24 * len(self.database.times))
        return _reach_table(self.database, reach.after, reach.gap_end, reach.database.sequence_of)


def _reach_table(database: Database, first: Array, stop: Array, sequence: Array) -> Array:
    """Rows of: the entries of `items` in the events `first:stop`, and their sequence."""
    columns = database.event_starts[first], database.event_starts[stop], sequence
    return np.stack(columns, axis=1, dtype=np.uint32, casting="unsafe")
