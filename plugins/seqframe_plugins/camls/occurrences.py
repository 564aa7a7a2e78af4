"""The occurrence index, over a database whose every "item" is a whole itemset."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import attrs
import numpy as np

from seqframe import Batch, Database, Run
from seqframe.arrays import Array, Codes, Counts, offsets, pair_keys
from seqframe.reach import Reach
from seqframe_plugins.camls import kernels
from seqframe_plugins.camls.levels import Itemsets
from seqframe_plugins.camls.non_generator import UNGAPPED
from seqframe_plugins.shared.joining import unpair_keys
from seqframe_plugins.shared.timetable import Timetable, timetable
from seqframe_plugins.shared.vertical import (
    EVERYWHERE,
    EndLists,
    Sweep,
    by_prefix,
    id_lists,
    siblings,
    unsigned,
)
from seqframe_plugins.shared.vertical_kernels import NEVER

_SMALL_TABLE = 1 << 22  # A grid of this many cells is built, however few of them are filled.
_CELLS_PER_LINE = 4  # A larger grid may have this many cells for each one that is filled.
_SEQUENCE_COST = 8  # Reaching a sequence's lines takes as long as reading this many.
_NOWHERE = np.empty(0, kernels.ENTRY)


@attrs.frozen(eq=False)
class ItemsetTimes:
    """Where each itemset occurs, and from that where patterns of them do."""

    database: Database
    starts: Counts | None = None  # Where the numbers of each width start, if there are several.

    @staticmethod
    def of_items(run: Run) -> ItemsetTimes:
        return run.memo(ItemsetTimes, lambda: ItemsetTimes(run.database))

    @staticmethod
    def of_itemsets(run: Run, itemsets: Itemsets) -> ItemsetTimes:
        return run.memo(itemsets, lambda: ItemsetTimes(_holding(run, itemsets), itemsets.starts))

    def of_width(self, run: Run, itemset: int) -> Database:
        """The database with only the itemsets that are as wide as this one."""
        if self.starts is None:
            return self.database
        width = int(np.searchsorted(self.starts, itemset, "right"))
        low, high = self.starts[width - 1 : width + 1]

        def select() -> Database:
            items = self.database.items
            run.check(16 * len(items))
            kept = (low <= items) & (items < high)
            starts: Array = offsets(kept)[self.database.event_starts]
            return attrs.evolve(self.database, items=items[kept], event_starts=starts)

        return run.memo((self, width), select)

    def every_end(self, run: Run, parents: EndLists | None, batch: Batch, _: object) -> EndLists:
        """For `Kept.derive`: every event at which an occurrence ends. max_gap needs them all."""
        if parents is None:
            return EVERYWHERE
        return Sweep(run, self.database, parents, batch.prefix, batch.step).lists()

    def earliest_ends(
        self, run: Run, parents: EndLists | None, batch: Batch, notes: Mapping[str, Array]
    ) -> EndLists:
        """For `Kept.derive`: one `ENTRY` for each sequence, however long. It ignores max_gap."""
        if parents is None or batch.prefixes is None:
            lists = EndLists.empty(run, np.array([len(self.database)]), kernels.ENTRY)
            lists.entries["sequence"] = np.arange(len(self.database))
            lists.entries["first"] = self.database.sequence_starts[:-1]
            return lists
        extension = Extension(run, self, batch.prefixes, batch.prefix, batch.step)
        counts = notes[UNGAPPED] if UNGAPPED in notes else extension.count(parents)
        return extension.lists(parents, counts)

    def tables(self, run: Run) -> tuple[Timetable, kernels.Grid | None]:
        """The timetable and, if that is small or full enough, the same as a grid."""
        return run.memo(self, lambda: self._tables(run))

    def _tables(self, run: Run) -> tuple[Timetable, kernels.Grid | None]:
        table = timetable(run, self.database)
        itemsets, sequences = len(self.database.names), len(self.database)
        lines = int(table.lines[-1])
        if itemsets * sequences > max(_SMALL_TABLE, _CELLS_PER_LINE * lines):
            return table, None
        run.check(8 * itemsets * sequences + 24 * lines)
        grid = kernels.Grid(*np.zeros((2, itemsets, sequences), np.uint32))
        cells = table.item[:lines], np.repeat(np.arange(sequences), np.diff(table.lines))
        grid.line[cells] = np.arange(lines)
        grid.past[cells] = table.last[:lines] + 1
        return table, grid


class _Way(NamedTuple):
    """A kernel that can extend some lists."""

    work: Counts  # Each prefix's cost.
    kernel: Callable[..., None]
    arguments: Callable[[slice], tuple[Any, ...]]  # Its own and its scratch, for some candidates.


@attrs.frozen(eq=False)
class Extension:
    """Patterns that each add `itemset` to the row `prefix` of `prefixes`."""

    run: Run
    times: ItemsetTimes
    prefixes: Batch
    prefix: Codes
    itemset: Codes

    def count_within_gap(self, parents: EndLists) -> Counts:
        """How many sequences hold each, given the prefixes' `every_end`. All add one width."""
        database = self.times.of_width(self.run, self.itemset.max(initial=0))
        return Sweep(self.run, database, parents, self.prefix, self.itemset).count()

    def count(self, parents: EndLists) -> Counts:
        """How many sequences hold each without max_gap, given the prefixes' `earliest_ends`."""
        counts = np.zeros(len(self.prefix), np.int64)
        self._advance(parents, counts, _NOWHERE)
        return counts

    def lists(self, parents: EndLists, counts: Counts) -> EndLists:
        """Their own `earliest_ends`, given their `count`."""
        lists = EndLists.empty(self.run, counts, kernels.ENTRY, spare=1)
        self._advance(parents, lists.low.copy(), lists.entries)
        return lists

    def _advance(self, parents: EndLists, cursor: Counts, out: Array) -> None:
        """Advance each cursor over the pattern's sequences, and write them if `out` has room."""
        table, _ = self.times.tables(self.run)
        (after,) = unsigned(Reach.of(self.run).after)
        if not self.prefixes.size:
            after = after[:0]
        ways = self._ways(parents, writing=len(out) > 0)
        way = min(ways, key=lambda each: each.work.sum())

        def call(rows: slice) -> None:
            families = parents.families(self.prefix[rows], self.itemset[rows])
            way.kernel(families, after, table, *way.arguments(rows), cursor[rows], out)

        by_prefix(self.run, self.prefix, way.work, call)

    def _ways(self, parents: EndLists, writing: bool) -> Iterator[_Way]:
        """The kernels that can answer. All give the same lists."""
        table, grid = self.times.tables(self.run)
        sequences, itemsets = len(self.times.database), len(self.times.database.names)
        sizes = parents.sizes
        children = np.bincount(self.prefix, minlength=len(self.prefixes))

        per_entry = _SEQUENCE_COST + int(table.lines[-1]) // max(1, sequences)
        work = sizes * (children > 0) * per_entry
        yield _Way(work, kernels.look_up, lambda _: (np.zeros(itemsets, np.uint32),))
        if grid is not None:
            cells = 2 * sizes if writing else np.minimum(sizes, sequences // kernels.LANES)
            yield _Way(
                children * cells, kernels.compare, lambda _: (grid, np.full(sequences, NEVER))
            )
        may_join = self.prefixes.size > 1
        if may_join and (found := siblings(self.prefixes, parents, self.prefix, self.itemset)):
            partner, work = found
            yield _Way(work, kernels.join, lambda rows: (partner[rows], np.full(sequences, NEVER)))


def _holding(run: Run, itemsets: Itemsets) -> Database:
    """The run's events, each holding the numbers of the frequent itemsets in it."""
    by_width = [kept.derive(run, id_lists) for kept in itemsets.by_width]
    sizes = np.concatenate([lists.sizes for lists in by_width])
    run.check(32 * sizes.sum())
    events = np.concatenate([lists.entries for lists in by_width], dtype=np.int64)
    numbers = np.repeat(np.arange(len(sizes)), sizes)
    _, items = unpair_keys(np.sort(pair_keys(events, numbers)))
    starts: Array = offsets(np.bincount(events, minlength=len(run.database.times)))
    bare = attrs.evolve(run.database, columns={}, rows=None)
    return attrs.evolve(bare, names=itemsets.names, items=items, event_starts=starts)
