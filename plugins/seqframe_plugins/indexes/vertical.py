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
from seqframe_plugins.indexes import vertical_kernels as kernels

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
        return Lists(self.low[rows], self.high[rows], self.entries)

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


# The empty pattern's id-list: one event, from which the whole database is within reach.
EVERYWHERE = Lists(np.zeros(1, np.int64), np.ones(1, np.int64), np.zeros(1, np.uint32))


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
        events = np.zeros(len(self.step), np.int64)
        return self._call(events, np.empty(0, np.uint32)), events

    def lists(self) -> Lists:
        lists = Lists.empty(self.run, self.count()[1])
        if len(lists.entries):
            self._call(lists.low.copy(), lists.entries)
        return lists

    def _call(self, cursor: Counts, entries: Array) -> Counts:
        database, parents, reach = self.database, self.parents, Reach.of(self.run)
        sequences = np.zeros(len(self.step), np.int64)
        if not len(database.items):
            return sequences
        if parents.entries is EVERYWHERE.entries:
            after, gap_end = np.zeros(1, np.int32), np.array([len(database.times)], np.int32)
        else:
            after, gap_end = reach.after, reach.gap_end
        tables = unsigned(
            database.event_starts, database.items, database.event_of,
            self.run.database.sequence_of, after, gap_end,
        )  # fmt: skip
        prefix, step = unsigned(self.prefix, self.step)

        def sweep(rows: slice) -> None:
            kernels.sweep(
                parents.low, parents.high, parents.entries, prefix[rows], step[rows], *tables,
                len(database.names), sequences[rows], cursor[rows], entries,
            )  # fmt: skip

        per_entry = 1 + len(database.items) // len(database)
        by_prefix(self.run, self.prefix, parents.sizes * per_entry, sweep)
        return sequences
