"""The occurrence index, over a database whose every "item" is a whole element."""

from __future__ import annotations

from collections.abc import Callable, Mapping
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
    siblings,
    unsigned,
)

if TYPE_CHECKING:
    from seqframe_plugins.algorithms.itemsets import Itemsets

# A sequence and its end events, `first` to `last`. They start at `Timetable.events[place]`.
ENTRY = np.dtype([(name, np.uint32) for name in ("sequence", "last", "first", "place")], align=True)
_SMALL_TABLE = 1 << 22  # cells


@attrs.frozen(eq=False)
class Elements:
    """Where each element occurs, and from that where patterns of them do.

    Under max_gap a pattern's list holds every end event. Otherwise it has one `ENTRY` for each
    sequence, however long that is.
    """

    database: Database

    @staticmethod
    def of_items(run: Run) -> Elements:
        return run.memo(Elements, lambda: Elements(run.database))

    @staticmethod
    def of_itemsets(run: Run, itemsets: Itemsets) -> Elements:
        return run.memo(itemsets, lambda: Elements(_holding(run, itemsets)))

    def count(
        self, run: Run, prefixes: Batch, lists: Lists, prefix: Codes, element: Codes,
        rows: Array | None = None,
    ) -> Counts:  # fmt: skip
        """How many sequences hold each prefix and then its element. `prefix` counts in `rows`."""
        if run.timing.max_gap is not None:
            chosen = lists if rows is None else lists[rows]
            return Sweep(run, self.database, chosen, prefix, element).count()[0]
        counts = np.zeros(len(prefix), np.int64)
        self._join(run, prefixes, lists, prefix, element, rows)(counts, np.empty(0, ENTRY))
        return counts

    def grow(
        self, run: Run, parents: Lists | None, batch: Batch, notes: Mapping[str, Array]
    ) -> Lists:
        """For `Kept.derive`: the occurrence lists of patterns of elements."""
        gapped = run.timing.max_gap is not None
        if parents is None or batch.prefixes is None:
            return EVERYWHERE if gapped else self._root(run)
        if gapped:
            return Sweep(run, self.database, parents, batch.prefix, batch.step).lists()
        join = self._join(run, batch.prefixes, parents, batch.prefix, batch.step, None)
        sizes = np.zeros(len(batch), np.int64)
        join(sizes, np.empty(0, ENTRY))
        lists = Lists.empty(run, sizes, ENTRY, spare=1)
        join(lists.low.copy(), lists.entries)
        return lists

    def _root(self, run: Run) -> Lists:
        lists = Lists.empty(run, np.array([len(self.database)]), ENTRY)
        lists.entries["sequence"] = np.arange(len(self.database))
        lists.entries["first"] = self.database.sequence_starts[:-1]
        return lists

    def _join(
        self, run: Run, prefixes: Batch, lists: Lists, prefix: Codes, element: Codes,
        rows: Array | None,
    ) -> Callable[[Counts, Array], None]:  # fmt: skip
        """Joins with the siblings' lists if all have one, and else with the elements' own."""
        table, line_of = run.memo(self, lambda: self._tables(run))
        owner, wanted, after = unsigned(
            prefix if rows is None else rows.astype(np.int32)[prefix],
            element,
            Reach.of(run).after if prefixes.size else np.empty(0, np.int32),
        )
        found = siblings(prefixes, lists, owner, wanted) if prefixes.size > 1 else None
        per_entry = 1 + int(table.lines[-1]) // max(1, len(self.database))
        work = found[1] if found else lists.sizes * per_entry

        def call(cursor: Counts, out: Array) -> None:
            def join(part: slice) -> None:
                common = lists.low, lists.high, lists.entries, owner[part], wanted[part], after
                if found:
                    more = found[0][part], table.events, len(self.database)
                    kernels.join(*common, *more, cursor[part], out)
                else:
                    scratch = np.zeros((2, len(self.database.names)), np.uint32)
                    kernels.look_up(*common, *table, line_of, *scratch, cursor[part], out)

            by_prefix(run, prefix, work if rows is None else work[rows], join)

        return call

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
