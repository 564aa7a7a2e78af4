"""Multilevel patterns, and the R-interesting filter (Srikant and Agrawal, 1996)."""

from __future__ import annotations

import logging
from typing import Any, TypeAlias

import attrs
import numpy as np

from seqframe import (
    CODE,
    JOIN,
    Batch,
    Candidates,
    Database,
    Item,
    Run,
    Support,
    Verdict,
    hookimpl,
)
from seqframe.arrays import Array, Codes, Counts, Mask
from seqframe.database import exact, item_order
from seqframe_plugins.constraints.hierarchy import PAIRS, Hierarchy, parents_in, read_pairs
from seqframe_plugins.constraints.items import Pairwise
from seqframe_plugins.constraints.level_table import refuse_other_items
from seqframe_plugins.constraints.naming import several

_Source: TypeAlias = tuple[dict[Item, set[Item]], tuple[str, ...]]  # parents, and levels' names

_ITEM_BITS = 32  # A sort key holds the number of an element above the code of an item.


def _pairs(given: Any) -> Any:
    """A DataFrame waits, since its meaning depends on `hierarchy`."""
    return given if hasattr(given, "columns") else PAIRS.as_option(given)


def _levels(given: Any) -> tuple[int | str, ...]:
    """A command line gives a number as text."""
    return tuple(int(level) if str(level).isdecimal() else level for level in several(given))


def _level_names(given: Any) -> tuple[str, ...] | None:
    return None if given is None else tuple(map(str, several(given))) or None


@attrs.frozen
class Taxonomy(Pairwise):
    """Events also hold their items' ancestors, from (child, parent) `pairs` or levels."""

    pairs: Any = attrs.field(default=None, converter=_pairs)
    levels: tuple[int | str, ...] = attrs.field(default=(), converter=_levels)
    interest: float | None = None
    hierarchy: Any = attrs.field(default=None, converter=_level_names)  # from the items upwards
    kind = "anti-monotone"

    def __attrs_post_init__(self) -> None:
        if self.pairs is None:
            raise ValueError("it needs (child, parent) pairs. Give them with --taxonomy FILE.")
        if self.interest is not None and not 0 <= self.interest < np.inf:
            raise ValueError(f"interest is {self.interest}. Give a ratio of 0 or more, as 1.1.")
        if hasattr(self.pairs, "columns"):  # A configuration can hold pairs, but no DataFrame.
            pairs, level_names = read_pairs(self.pairs, self.hierarchy or ())
            object.__setattr__(self, "pairs", tuple(pairs.rows))
            object.__setattr__(self, "hierarchy", level_names or None)

    @hookimpl
    def rewrite_database(self, run: Run, database: Database) -> Database:
        parents, level_names = self._source(run, database)
        if parents and not any(name in parents for name in database.names):
            if level_names:
                refuse_other_items(database.names, set().union(*parents.values()), level_names)
            run.note(self, "no item of the data has a parent in it")
        if isinstance(self.pairs, str):
            _mention_slips(self.pairs, parents, level_names, database)
        hierarchy = Hierarchy.of(run, database.names, parents, self.levels, level_names)
        run.memo((id(self), len(hierarchy.names)), lambda: hierarchy)
        return hierarchy.added_to(run, database)

    @hookimpl
    def start_run(self, run: Run) -> None:
        run.note(self, "an element that holds an item with its ancestor is dropped uncounted")
        if self.levels:
            run.exclude(~self._hierarchy(run).is_chosen)
        if self.interest:
            run.note(self, "interest filters what is reported, by counting generalisations")

    @hookimpl
    def check_constraints(
        self, run: Run, candidates: Candidates, support: Support
    ) -> Verdict | None:
        frequent = support.counts >= run.threshold
        if not self.interest or candidates.size == 1 or not frequent.any():
            return None
        frequent[frequent] = self._interesting(run, candidates[frequent], support.counts[frequent])
        return Verdict(report=frequent)

    def clash(self, run: Run, earlier: Codes, later: Codes) -> Mask:
        return self._hierarchy(run).related(earlier, later)

    def settled(self, run: Run) -> Taxonomy:
        """A copy that holds the pairs of its file, as this run read them."""
        if not isinstance(self.pairs, str):
            return self
        parents, level_names = self._source(run, run.database)
        pairs = [(child, p) for child, own in parents.items() for p in sorted(own, key=item_order)]
        return attrs.evolve(self, pairs=pairs, hierarchy=level_names)

    def _source(self, run: Run, database: Database) -> _Source:
        def read() -> _Source:
            pairs, level_names = read_pairs(self.pairs, self.hierarchy or ())
            return parents_in(pairs, database), level_names

        return run.memo((id(self), "source"), read)

    def _hierarchy(self, run: Run) -> Hierarchy:
        """Made again only in a fork of the run, or if a later part has added items."""

        def again() -> Hierarchy:
            parents, level_names = self._source(run, run.database)
            parents, held = dict(parents), run.database.codes.keys()
            parents.update({child: parents[child] & held for child in parents.keys() & held})
            return Hierarchy.of(run, run.database.names, parents, self.levels, level_names)

        return run.memo((id(self), len(run.database.names)), again)

    def _interesting(self, run: Run, batch: Batch, counts: Counts) -> Mask:
        """Which counts are at least `interest` times what each generalisation predicts."""
        rows, child, parent, general = _generalisations(self._hierarchy(run), batch)
        interesting = np.ones(len(batch), np.bool_)
        if len(rows):
            whole = run.memo((id(self), "whole"), lambda: run.fork(database=run.whole, threshold=1))
            items = np.arange(len(batch.names))[:, None]
            singles = run.memo((id(self), "singles"), lambda: _count(whole, items))
            ratio = exact(self.interest)
            found = counts[rows].astype(object) * singles[parent] * ratio.denominator
            predicted = _count(whole, general) * singles[child] * ratio.numerator
            interesting[rows[found < predicted]] = False
        return interesting


def _mention_slips(
    path: str, parents: dict[Item, set[Item]], level_names: tuple[str, ...], database: Database
) -> None:
    """Items may well lack parents, but not for swapped columns or another letter case."""
    log = logging.getLogger("seqframe")
    orphans = [name for name in database.names if name not in parents]
    unused = {str(child).casefold(): child for child in parents if child not in database.codes}
    if slip := next((name for name in orphans if str(name).casefold() in unused), None):
        child = unused[str(slip).casefold()]
        log.warning("%r has no parent, since %s spells it %r.", slip, path, child)
    elif len(orphans) == len(database.names):
        remedy = "Name its columns child and parent."
        if level_names:
            remedy = f"Its column {level_names[0]!r} must hold them, or --hierarchy name another."
        log.warning("No item has a parent in %s. %s", path, remedy)


def _generalisations(hierarchy: Hierarchy, batch: Batch) -> tuple[Array, Codes, Codes, Array]:
    """Each way to replace one item by a parent: its row, the two items, and the new steps."""
    items, elements = batch.items, np.cumsum(~batch.joins, axis=1)
    places, parent = hierarchy.parents.pairs(items.ravel())
    rows, column = np.divmod(places, batch.size)
    child, items, elements = items[rows, column], items[rows], elements[rows]
    replaced = column[:, None] == np.arange(batch.size)
    items[replaced] = parent
    together = elements == elements[replaced][:, None]
    valid = ~(together & hierarchy.related(items, parent[:, None])).any(axis=1)
    ascending = np.sort(elements << _ITEM_BITS | items, axis=1) & CODE  # within each element
    steps = ascending | (batch.steps[rows] & JOIN)
    return rows[valid], child[valid], parent[valid], steps[valid]


def _count(run: Run, steps: Array) -> Array:
    """The count of each row of steps, in Python integers."""
    batch, rows = Batch.with_places(run.database.names, steps)
    return run.count(Candidates.of(batch)).counts[rows].astype(object)
