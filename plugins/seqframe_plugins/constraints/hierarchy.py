"""A taxonomy as a graph: its ancestors and levels, and the database that holds them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from typing import Any

import attrs
import numpy as np

from seqframe import Database, InputError, Item, OptionError, Run
from seqframe.arrays import Array, Codes, Counts, Mask, gather, offsets, owners, pair_keys
from seqframe.database import item_order
from seqframe.errors import suggest
from seqframe_plugins.constraints.level_table import level_columns, level_of, level_pairs
from seqframe_plugins.constraints.two_columns import Pairs, TwoColumns

PAIRS = TwoColumns("taxonomy", "child", "parent")


def read_pairs(source: Any, level_names: Sequence[str]) -> tuple[Pairs, tuple[str, ...]]:
    """The pairs of a path, a DataFrame or a tuple, and the names of the levels if they have any."""
    if isinstance(source, tuple):
        return PAIRS.read(source), tuple(level_names)
    from seqframe.reading import read_table

    table = read_table(source)
    if not level_names and (table.width <= 2 or PAIRS.are_named_in(table)):
        return PAIRS.in_table(table, source), ()
    place = source if isinstance(source, str) else "the taxonomy"
    levels = level_columns(table, level_names, place)
    return Pairs(level_pairs(table, levels, place), place), levels


def parents_in(pairs: Pairs, database: Database) -> dict[Item, set[Item]]:
    """Each child's parents. A name that is spelt like one of the data's items is that item."""
    rows, place, header = pairs
    spelt: dict[str, Item] = {str(name): name for name in database.names}
    if header and not {*spelt, *map(str, chain.from_iterable(rows))}.isdisjoint(header):
        rows = [(header[0], header[1]), *rows]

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
        entries, starts = gather(self.starts, items)
        return owners(starts), self.codes[entries]


@attrs.frozen(eq=False)
class Hierarchy:
    """The data's items and their ancestors, under the codes of the rewritten database."""

    names: tuple[Item, ...]
    is_chosen: Mask  # whether each is in one of the chosen levels
    ancestors: Relation
    parents: Relation  # the nearest ancestors among the chosen levels
    kin: Counts  # ascending `low << 32 | high` for each item and ancestor, then a sentinel

    @staticmethod
    def of(
        run: Run,
        items: Collection[Item],
        parents: Mapping[Item, set[Item]],
        levels: Collection[int | str],
        level_names: Sequence[str],
    ) -> Hierarchy:
        order = _parents_first(parents)
        level, needed = defaultdict[Item, int](int), set(items)
        for child in reversed(order):
            for parent in parents.get(child, ()):
                level[parent] = max(level[parent], level[child] + 1)
                if child in needed:
                    needed.add(parent)
        if level_names:  # Blank cells shorten some chains, but an ancestor stays in its column.
            ancestors_only = [name for name, height in level.items() if height]
            level.update({name: level_of(name, level_names) for name in ancestors_only})
        top = max([len(level_names) - 1, 0, *level.values()])
        chosen = {_level_number(wanted, level_names, top) for wanted in levels}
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
        is_chosen = np.array([not chosen or level[name] in chosen for name in names], np.bool_)
        return Hierarchy(names, is_chosen, ancestors, Relation.of(names, nearest), kin)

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


def _level_number(wanted: int | str, names: Sequence[str], top: int) -> int:
    """A level is named by its column, in any letter case, or by its number."""
    if wanted in names:
        return names.index(wanted)
    if str(wanted) in map(str, range(top + 1)):
        return int(wanted)
    spelt = [name.casefold() for name in names]
    if isinstance(wanted, str) and wanted.casefold() in spelt:
        return spelt.index(wanted.casefold())
    choices = ", ".join(map(repr, names)) or f"0 to {top}"
    if not names and not str(wanted).lstrip("-").isdigit():
        choices += ", or name a table's columns with --hierarchy"
    raise OptionError(
        f"The taxonomy has no level {wanted!r}.{suggest(wanted, names)} Choose from {choices}."
    )


def _key(some: Array, others: Array) -> Counts:
    return pair_keys(np.minimum(some, others), np.maximum(some, others))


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
