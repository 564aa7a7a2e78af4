"""Multilevel patterns, and the R-interesting filter (Srikant and Agrawal, 1996)."""

from __future__ import annotations

import logging
from typing import Any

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
from seqframe_plugins.constraints.hierarchy import PAIRS, Hierarchy, read_parents
from seqframe_plugins.constraints.items import Pairwise
from seqframe_plugins.constraints.naming import several

_ITEM_BITS = 32  # A sort key holds the number of an element above the code of an item.


def _pairs(given: Any) -> Any:
    return PAIRS.as_option(given)


@attrs.frozen
class Taxonomy(Pairwise):
    """Events also hold their items' ancestors, from (child, parent) `pairs`."""

    pairs: Any = attrs.field(default=None, converter=_pairs)
    levels: tuple[int, ...] = attrs.field(default=(), converter=several)
    interest: float | None = None
    kind = "anti-monotone"

    def __attrs_post_init__(self) -> None:
        if self.pairs is None:
            raise ValueError("it needs (child, parent) pairs. Give them with --taxonomy FILE.")
        if self.interest is not None and not 0 <= self.interest < np.inf:
            raise ValueError(f"interest is {self.interest}. Give a ratio of 0 or more, as 1.1.")

    @hookimpl
    def rewrite_database(self, run: Run, database: Database) -> Database:
        parents = self._parents(run, database)
        if parents and not any(name in parents for name in database.names):
            run.note(self, "no item of the data has a parent in it")
        if isinstance(self.pairs, str):
            _mention_slips(self.pairs, parents, database)
        hierarchy = Hierarchy.of(run, database.names, parents, self.levels)
        run.memo((id(self), len(hierarchy.names)), lambda: hierarchy)
        return hierarchy.added_to(run, database)

    @hookimpl
    def start_run(self, run: Run) -> None:
        run.note(self, "an element that holds an item with its ancestor is dropped uncounted")
        if self.levels:
            run.exclude(~np.isin(self._hierarchy(run).levels, self.levels))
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
        parents = self._parents(run, run.database)
        pairs = [(child, p) for child, own in parents.items() for p in sorted(own, key=item_order)]
        return attrs.evolve(self, pairs=pairs)

    def _parents(self, run: Run, database: Database) -> dict[Item, set[Item]]:
        return run.memo((id(self), "parents"), lambda: read_parents(self.pairs, database))

    def _hierarchy(self, run: Run) -> Hierarchy:
        """Made again only in a fork of the run, or if a later part has added items."""

        def again() -> Hierarchy:
            parents, held = dict(self._parents(run, run.database)), run.database.codes.keys()
            parents.update({child: parents[child] & held for child in parents.keys() & held})
            return Hierarchy.of(run, run.database.names, parents, self.levels)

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


def _mention_slips(path: str, parents: dict[Item, set[Item]], database: Database) -> None:
    """Items may well lack parents, but not for swapped columns or another letter case."""
    log = logging.getLogger("seqframe")
    orphans = [name for name in database.names if name not in parents]
    unused = {str(child).casefold(): child for child in parents if child not in database.codes}
    if slip := next((name for name in orphans if str(name).casefold() in unused), None):
        child = unused[str(slip).casefold()]
        log.warning("%r has no parent, since %s spells it %r.", slip, path, child)
    elif len(orphans) == len(database.names):
        log.warning("No item has a parent in %s. Name its columns child and parent.", path)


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
    steps, rows = np.unique(steps, axis=0, return_inverse=True)
    candidates = Candidates.of(Batch.of_steps(run.database.names, steps))
    return run.count(candidates).counts[rows.ravel()].astype(object)
