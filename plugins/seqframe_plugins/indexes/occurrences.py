"""The occurrence index, over a database whose every "item" is a whole element."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import attrs
import numpy as np

from seqframe import Batch, Database, Run
from seqframe.arrays import Array, Codes, Counts, offsets
from seqframe.reach import Reach
from seqframe_plugins.indexes import occurrence_kernels as kernels
from seqframe_plugins.indexes.timetable import Timetable, timetable
from seqframe_plugins.indexes.vertical import (
    EVERYWHERE,
    Lists,
    Sweep,
    by_prefix,
    id_lists,
    unsigned,
)

if TYPE_CHECKING:
    from seqframe_plugins.algorithms.itemsets import Itemsets

_SMALL_TABLE = 1 << 22  # cells


@attrs.frozen(eq=False)
class Elements:
    """Where each element occurs, and from that where patterns of them do.

    Under max_gap a pattern's list holds every end event. Otherwise the earliest end is enough, and
    an entry is `sequence << 32 | the first event that may follow`.
    """

    database: Database

    @staticmethod
    def of_items(run: Run) -> Elements:
        return run.memo(Elements, lambda: Elements(run.database))

    @staticmethod
    def of_itemsets(run: Run, itemsets: Itemsets) -> Elements:
        return run.memo(itemsets, lambda: Elements(_holding(run, itemsets)))

    def count(self, run: Run, parents: Lists, prefix: Codes, element: Codes) -> Counts:
        """How many sequences hold each prefix followed by its element."""
        if run.timing.max_gap is not None:
            return Sweep(run, self.database, parents, prefix, element).count()[0]
        counts = np.zeros(len(prefix), np.int64)
        self._look_up(run, parents, prefix, element, counts, np.empty(0, np.uint64))
        return counts

    def grow(
        self, run: Run, parents: Lists | None, batch: Batch, notes: Mapping[str, Array]
    ) -> Lists:
        """For `Kept.derive`: the occurrence lists of patterns of elements."""
        if run.timing.max_gap is not None:
            if parents is None:
                return EVERYWHERE
            return Sweep(run, self.database, parents, batch.prefix, batch.step).lists()
        if parents is None:
            first = self.database.sequence_starts[:-1].astype(np.uint64)
            entries = np.arange(len(first), dtype=np.uint64) << 32 | first
            return Lists(np.zeros(1, np.int64), np.array([len(first)], np.int64), entries)
        lists = Lists.empty(run, self.count(run, parents, batch.prefix, batch.step), np.uint64)
        if len(lists.entries):
            self._look_up(run, parents, batch.prefix, batch.step, lists.low.copy(), lists.entries)
        return lists

    def _look_up(
        self, run: Run, parents: Lists, prefix: Codes, element: Codes, cursor: Counts, out: Array
    ) -> None:
        table, line_of = run.memo(self, lambda: self._tables(run))
        owner, wanted, after = unsigned(prefix, element, Reach.of(run).after)

        def look_up(rows: slice) -> None:
            kernels.look_up(
                parents.low, parents.high, parents.entries, owner[rows], wanted[rows],
                *table, line_of, after, len(self.database.names), cursor[rows], out,
            )  # fmt: skip

        per_entry = 1 + int(table.lines[-1]) // max(1, len(self.database))
        by_prefix(run, prefix, parents.sizes * per_entry, look_up)

    def _tables(self, run: Run) -> tuple[Timetable, Array]:
        """The timetable and, if it takes little room, the line of each (sequence, element)."""
        table = timetable(run, self.database)
        shape, lines = (len(self.database), len(self.database.names)), int(table.lines[-1])
        if shape[0] * shape[1] > max(_SMALL_TABLE, 8 * lines):
            return table, np.empty((0, 0), np.uint32)
        run.check(4 * shape[0] * shape[1] + 16 * lines)
        line_of = np.full(shape, lines, np.uint32)  # a spare line, whose last event is 0
        sequence = np.repeat(np.arange(shape[0]), np.diff(table.lines))
        line_of[sequence, table.item[:lines]] = np.arange(lines)
        return table, line_of


def _holding(run: Run, itemsets: Itemsets) -> Database:
    """The run's events, each holding the numbers of the frequent itemsets in it."""
    by_size = [kept.derive(run, id_lists) for kept in itemsets.by_size]
    sizes = np.concatenate([lists.sizes for lists in by_size])
    run.check(32 * sizes.sum())
    events = np.concatenate([lists.entries for lists in by_size], dtype=np.int64)
    pairs = np.sort(events << 32 | np.repeat(np.arange(len(sizes)), sizes))
    starts: Array = offsets(np.bincount(events, minlength=len(run.database.times)))
    items: Array = pairs & 0xFFFFFFFF
    return attrs.evolve(run.database, names=itemsets.names, items=items, event_starts=starts)
