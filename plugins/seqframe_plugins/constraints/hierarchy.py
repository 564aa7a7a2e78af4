"""A taxonomy as a graph: its ancestors and levels, and the database that holds them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from typing import Any

import attrs
import numpy as np

from seqframe import Database, InputError, Item, OptionError, Run
from seqframe.arrays import Array, Codes, Counts, offsets
from seqframe.database import item_order
from seqframe_plugins.constraints.two_columns import TwoColumns

PAIRS = TwoColumns("taxonomy", "child", "parent")


def read_parents(source: Any, database: Database) -> dict[Item, set[Item]]:
    """Each child's parents. A name that is spelt like one of the data's items is that item."""
    rows, place, header = PAIRS.read(source)
    spelt: dict[str, Item] = {str(name): name for name in database.names}
    if header and not {*spelt, *map(str, chain.from_iterable(rows))}.isdisjoint(header):
        rows.insert(0, (header[0], header[1]))

    def item(name: Any) -> Item:
        name = name.item() if isinstance(name, np.generic) else name
        if not isinstance(name, Item):
            raise InputError(f"{place} holds {name!r}. An item must be text or a number.")
        if name in database.codes:
            return database.names[database.codes[name]]
        return spelt.setdefault(str(name), name)

    parents: dict[Item, set[Item]] = defaultdict(set)
    for child, parent in rows:
        parents[item(child)].add(item(parent))
    return dict(parents)


@attrs.frozen(eq=False)
class Relation:
    """For each item `c`, the ascending codes `codes[starts[c]:starts[c + 1]]`."""

    starts: Counts
    codes: Codes

    @staticmethod
    def of(names: tuple[Item, ...], related: Mapping[Item, Collection[Item]]) -> Relation:
        code = {name: number for number, name in enumerate(names)}
        lists = [sorted(code[other] for other in related.get(name, ())) for name in names]
        sizes = np.array([len(each) for each in lists], np.int64)
        return Relation(offsets(sizes), np.fromiter(chain.from_iterable(lists), np.int32))

    def pairs(self, items: Array) -> tuple[Array, Codes]:
        """Every (place in `items`, code related to that item)."""
        sizes = self.starts[items + 1] - self.starts[items]
        places = np.repeat(np.arange(len(items)), sizes)
        shift = self.starts[items] - offsets(sizes)[:-1]
        return places, self.codes[np.arange(len(places)) + shift[places]]


@attrs.frozen(eq=False)
class Hierarchy:
    """The data's items and their ancestors, under the codes of the rewritten database."""

    names: tuple[Item, ...]
    levels: Array  # the longest chain of children below each
    ancestors: Relation
    parents: Relation  # the nearest ancestors among the chosen levels
    kin: Counts  # ascending `low << 32 | high` for each item and ancestor, then a sentinel

    @staticmethod
    def of(
        run: Run,
        items: Collection[Item],
        parents: Mapping[Item, set[Item]],
        chosen: Collection[int],
    ) -> Hierarchy:
        order = _parents_first(parents)
        level, needed = defaultdict[Item, int](int), set(items)
        for child in reversed(order):
            for parent in parents.get(child, ()):
                level[parent] = max(level[parent], level[child] + 1)
                if child in needed:
                    needed.add(parent)
        top = max(level.values(), default=0)
        for number in chosen:
            if number not in range(top + 1):
                raise OptionError(f"The taxonomy has no level {number!r}. Choose from 0 to {top}.")
        above: dict[Item, set[Item]] = {}
        nearest: dict[Item, set[Item]] = {}
        eldest: dict[frozenset[Item], Item] = {}  # the first child of each set of parents
        for child in filter(needed.__contains__, order):
            own = parents.get(child, set())
            sibling = eldest.setdefault(frozenset(own), child)
            if sibling is not child:
                above[child], nearest[child] = above[sibling], nearest[sibling]
                continue
            above[child] = own.union(*(above[parent] for parent in own))
            near = set().union(
                *({p} if not chosen or level[p] in chosen else nearest[p] for p in own)
            )
            nearest[child] = {p for p in near if not any(p in above[other] for other in near)}
            if not len(eldest) % 1024:
                run.check()
        names = tuple(sorted(needed, key=item_order))
        ancestors = Relation.of(names, above)
        kin = np.append(np.sort(_key(*ancestors.pairs(np.arange(len(names))))), 2**62)
        levels = np.array([level[name] for name in names], np.int64)
        return Hierarchy(names, levels, ancestors, Relation.of(names, nearest), kin)

    def related(self, some: Array, others: Array) -> Array:
        """Which pairs are an item and its ancestor, in either order."""
        keys = _key(some, others)
        return self.kin[np.searchsorted(self.kin, keys)] == keys

    def added_to(self, run: Run, database: Database) -> Database:
        """The database with each event's ancestors in it. Events and times stay as they are."""
        code = {name: number for number, name in enumerate(self.names)}
        items = np.array([code[name] for name in database.names], np.int32)[database.items]
        run.check(48 * (len(items) + np.diff(self.ancestors.starts)[items].sum()))
        places, ancestors = self.ancestors.pairs(items)
        entries = np.concatenate([np.arange(len(items)), places])
        return database.with_entries(self.names, entries, np.concatenate([items, ancestors]))


def _key(some: Array, others: Array) -> Counts:
    return np.minimum(some, others).astype(np.int64) << 32 | np.maximum(some, others)


def _parents_first(parents: Mapping[Item, set[Item]]) -> list[Item]:
    """Most names are leaves, which come last and need no sorting."""
    inner = sorted(set().union(*parents.values()), key=item_order)
    graph = {name: sorted(parents.get(name, ()), key=item_order) for name in inner}
    try:
        inner = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        cycle = " → ".join(map(repr, reversed(error.args[1])))
        raise InputError(f"The taxonomy has a cycle: {cycle}. Remove one of its pairs.") from None
    return [*inner, *(child for child in parents if child not in graph)]
