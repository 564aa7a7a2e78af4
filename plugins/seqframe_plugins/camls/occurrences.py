"""The occurrence index, over a database whose every "item" is a whole element."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, TypeAlias

import attrs
import numpy as np

from seqframe import Batch, Database, Run
from seqframe.arrays import Array, Codes, Counts, offsets
from seqframe.reach import Reach
from seqframe_plugins.camls import kernels
from seqframe_plugins.shared.timetable import Timetable, timetable
from seqframe_plugins.shared.vertical import (
    EVERYWHERE,
    Lists,
    Sweep,
    by_prefix,
    id_lists,
    siblings,
    unsigned,
)

if TYPE_CHECKING:
    from seqframe_plugins.camls.itemsets import Itemsets

# A sequence and its end events, `first` to `last`. They start at `Timetable.events[place]`.
ENTRY = np.dtype([(name, np.uint32) for name in ("sequence", "last", "first", "place")], align=True)
_SMALL_TABLE = 1 << 22  # cells
_NOWHERE = np.empty(0, ENTRY)

# Each prefix's cost, a kernel, its own arguments for a slice of the rows, and its scratch's size.
_Way: TypeAlias = tuple[Counts, Callable[..., None], Callable[[slice], tuple[Array, ...]], int]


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
        _Extension(run, self, prefixes, lists, prefix, element, rows).into(counts)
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
        extension = _Extension(run, self, batch.prefixes, parents, batch.prefix, batch.step)
        sizes = np.zeros(len(batch), np.int64)
        extension.into(sizes)
        lists = Lists.empty(run, sizes, ENTRY, spare=1)
        extension.into(lists.low.copy(), lists.entries)
        return lists

    def _root(self, run: Run) -> Lists:
        lists = Lists.empty(run, np.array([len(self.database)]), ENTRY)
        lists.entries["sequence"] = np.arange(len(self.database))
        lists.entries["first"] = self.database.sequence_starts[:-1]
        return lists

    def tables(self, run: Run) -> tuple[Timetable, Array]:
        """The timetable and, if they are small or full enough, its lines and ends as matrices."""
        return run.memo(self, lambda: self._tables(run))

    def _tables(self, run: Run) -> tuple[Timetable, Array]:
        table = timetable(run, self.database)
        shape, lines = (len(self.database.names), len(self.database)), int(table.lines[-1])
        if shape[0] * shape[1] > max(_SMALL_TABLE, 4 * lines):
            return table, np.empty((2, 0, 0), np.uint32)
        run.check(8 * shape[0] * shape[1] + 24 * lines)
        matrices = np.zeros((2, *shape), np.uint32)
        sequence = np.repeat(np.arange(shape[1]), np.diff(table.lines))
        matrices[:, table.item[:lines], sequence] = np.arange(lines), table.last[:lines] + 1
        return table, matrices


@attrs.frozen(eq=False)
class _Extension:
    """Patterns that each add an element to a prefix, when there is no max_gap."""

    run: Run
    elements: Elements
    prefixes: Batch
    lists: Lists
    prefix: Codes
    element: Codes
    rows: Array | None = None  # the row of `prefixes` for each value of `prefix`

    def into(self, cursor: Counts, out: Array = _NOWHERE) -> None:
        """Advance each cursor over the pattern's sequences, writing them if `out` is given."""
        lists, rows = self.lists, self.rows
        owner, element, after = unsigned(
            self.prefix if rows is None else rows.astype(np.int32)[self.prefix],
            self.element,
            Reach.of(self.run).after if self.prefixes.size else np.empty(0, np.int32),
        )
        ways = self._ways(owner, writing=len(out) > 0)
        work, kernel, more, scratch = min(ways, key=lambda way: way[0].sum())

        def call(part: slice) -> None:
            kernel(
                lists.low, lists.high, lists.entries, owner[part], element[part], after,
                *more(part), np.zeros(scratch, np.uint32), cursor[part], out,
            )  # fmt: skip

        by_prefix(self.run, self.prefix, work if rows is None else work[rows], call)

    def _ways(self, owner: Array, writing: bool) -> Iterator[_Way]:
        """The kernels that can answer. All give the same lists."""
        table, matrices = self.elements.tables(self.run)
        sequences, alphabet = len(self.elements.database), len(self.elements.database.names)
        sizes, families = self.lists.sizes, np.bincount(owner, minlength=len(self.prefixes))

        per_entry = 8 + int(table.lines[-1]) // max(1, sequences)
        yield sizes * (families > 0) * per_entry, kernels.look_up, lambda _: table, alphabet
        if matrices.size:
            cells = 2 * sizes if writing else np.minimum(sizes, sequences // kernels.LANES)
            arrays = *matrices, table.starts, table.events
            yield families * cells, kernels.compare, lambda _: arrays, sequences
        found = self.prefixes.size > 1 and siblings(self.prefixes, self.lists, owner, self.element)
        if found:
            partner, work = found
            yield work, kernels.join, lambda part: (partner[part], table.events), sequences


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
