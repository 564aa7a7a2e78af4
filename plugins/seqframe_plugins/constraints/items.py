"""Constraints on which items a pattern holds, and where."""

from __future__ import annotations

import csv
from collections.abc import Collection
from functools import reduce
from operator import or_
from typing import Any

import attrs
import numpy as np

from seqframe import CODE, JOIN, Batch, Constraint, Item, Run, hookimpl
from seqframe.arrays import Array, Codes, Mask, totals
from seqframe.constraint import elements_can_grow, fold, look_back
from seqframe.database import is_wildcard
from seqframe_plugins.constraints.naming import codes_of, named, several
from seqframe_plugins.constraints.narrowing import Narrowing


@attrs.frozen
class _Items(Constraint):
    items: Collection[Item] = attrs.field(converter=several)
    thread_safe = True

    @hookimpl
    def start_run(self, run: Run) -> None:
        self._named(run)  # an unknown name is an error even if nothing is frequent
        super().start_run(run)

    def _named(self, run: Run) -> Mask:
        return run.memo(id(self), lambda: named(run.database, self.items))


class Only(_Items):
    """A pattern holds nothing but these `items`."""

    kind = "succinct"

    def holds_for(self, run: Run, batch: Batch) -> Mask:
        return np.all(self._named(run)[batch.items], axis=1)


class Excludes(_Items):
    """A pattern holds none of these `items`."""

    kind = "succinct"

    def holds_for(self, run: Run, batch: Batch) -> Mask:
        return np.all(~self._named(run)[batch.items], axis=1)


class Contains(_Items, Narrowing):
    """A pattern holds all of these `items`, and for a wildcard one of its matches."""

    kind = "monotone"

    def holds_for(self, run: Run, batch: Batch) -> Mask:
        return fold(run, batch, self._missing) == 0

    def usable_events(self, run: Run) -> Array:
        database = run.database
        entry_starts = database.event_starts[database.sequence_starts]
        events = np.diff(database.sequence_starts)
        for name in self.items:
            found = totals(entry_starts, named(database, [name]).take(database.items))
            events[found == 0] = 0
        return events

    def _missing(self, run: Run, before: Array | None, batch: Batch, notes: object) -> Array:
        """One bit for each name that the pattern lacks."""
        left = run.memo((id(self), "bits"), lambda: self._left_by_item(run))
        if before is None:
            return left[-1:]
        return before.take(batch.prefix) & left.take(batch.step & CODE)

    def _left_by_item(self, run: Run) -> Array:
        """The bits that each item leaves missing, and last those that no item does."""
        every = (1 << len(self.items)) - 1
        left = np.full(len(run.database.names) + 1, every, np.min_scalar_type(every))
        for bit, name in enumerate(self.items):
            left[codes_of(run.database, name)] &= every ^ (1 << bit)
        return left


_OPEN, _FOUND, _MISSED = range(3)  # the first element may still grow, holds an item, or never will


class StartsWith(_Items):
    """The first element holds one of these `items`."""

    kind = "prefix-anti-monotone"

    def holds_for(self, run: Run, batch: Batch) -> Mask:
        return fold(run, batch, self._starts) == _FOUND

    def may_grow(self, run: Run, batch: Batch, holds: Mask | bool) -> Mask | bool:
        if not elements_can_grow(run) or np.all(holds):
            return holds
        return fold(run, batch, self._starts) != _MISSED

    def _starts(self, run: Run, before: Array | None, batch: Batch, notes: object) -> Array:
        if before is None:
            return np.full(1, _OPEN, np.int8)
        states = before.take(batch.prefix)
        if not states.all():
            rows = np.flatnonzero(states == _OPEN)
            steps, wanted = batch.step[rows], self._named(run)
            last = np.flatnonzero(wanted).max(initial=-1)  # an element's items ascend
            fates = np.select([wanted[steps & CODE], steps & CODE < last], [_FOUND, _OPEN], _MISSED)
            states[rows] = np.where((steps >= JOIN) | (batch.size == 1), fates, _MISSED)
        return states


class EndsWith(_Items, Narrowing):
    """The last element holds one of these `items`."""

    def holds_for(self, run: Run, batch: Batch) -> Mask:
        wanted = self._named(run)
        holds = wanted.take(batch.step & CODE)
        for rows, codes in look_back(batch):
            holds[rows] |= wanted[codes]
        return holds

    def usable_events(self, run: Run) -> Array:
        database = run.database
        ends = database.event_of[self._named(run).take(database.items)]
        sequences, starts = database.sequence_of[ends], database.sequence_starts
        # Within a window, the last element may go on after the item.
        stops = starts[sequences + 1] if run.timing.window else ends + 1
        events = np.zeros(len(database), np.int32)
        np.maximum.at(events, sequences, stops - starts[sequences])
        return events


class Pairwise(Constraint):
    """Rejects a pattern in which an item clashes with one shortly before it."""

    __slots__ = ()
    thread_safe = True
    elements = 0  # how many elements before the item's own to look at

    def clash(self, run: Run, earlier: Codes, later: Codes) -> Mask:
        """Which of these pairs of items are forbidden."""
        raise NotImplementedError

    def holds_for(self, run: Run, batch: Batch) -> Mask:
        return fold(run, batch, self._clear)

    def _clear(self, run: Run, before: Mask | None, batch: Batch, notes: object) -> Mask:
        if before is None:
            return np.ones(1, np.bool_)
        clear = before.take(batch.prefix)
        for rows, earlier in look_back(batch, self.elements):
            clear[rows[self.clash(run, earlier, batch.step[rows] & CODE)]] = False
        return clear


@attrs.frozen
class NoRepeats(Pairwise):
    """Adjacent elements share no item."""

    kind = "prefix-anti-monotone"
    elements = 1

    def clash(self, run: Run, earlier: Codes, later: Codes) -> Mask:
        return earlier == later

    def may_grow(self, run: Run, batch: Batch, holds: Mask | bool) -> Mask | bool:
        return holds


def _sets(sets: Any) -> tuple[tuple[Item, ...], ...]:
    """Each set is a list of names, or one text that lists them between commas."""
    parsed = tuple(
        several(next(csv.reader([each], skipinitialspace=True)) if isinstance(each, str) else each)
        for each in several(sets)
    )
    for names in parsed:
        if len(names) == 1 and not is_wildcard(names[0]):
            raise ValueError(
                f"the set {names[0]!r} has one item, so it forbids nothing. "
                'Write each set as "a,b,c", as ["a", "b", "c"] or as "glob:a*".'
            )
    return parsed


@attrs.frozen
class Singletons(Pairwise):
    """An element holds at most one item of each of these `sets`, and of the database's own."""

    sets: Any = attrs.field(default=(), converter=_sets)
    kind = "anti-monotone"

    @hookimpl
    def start_run(self, run: Run) -> None:
        self._layers(run)
        super().start_run(run)

    def clash(self, run: Run, earlier: Codes, later: Codes) -> Mask:
        return reduce(or_, (sets.take(earlier) == sets.take(later) for sets in self._layers(run)))

    def monotone(self, run: Run) -> bool:
        """Yes if it rejects nothing that occurs, as with the bins of one sensor."""
        database = run.database
        events = database.event_of.astype(np.int64) << 32
        keys = (np.sort(events + layer[database.items]) for layer in self._layers(run))
        return not run.timing.window and all(np.diff(key).all() for key in keys)

    def _layers(self, run: Run) -> Array:
        return run.memo(id(self), lambda: self._make_layers(run))

    def _make_layers(self, run: Run) -> Array:
        """Rows that give each item its set's number, or a negative number of its own.

        Sets that overlap go to different rows.
        """
        database = run.database
        own = [[database.codes[n] for n in s if n in database.codes] for s in database.singletons]
        given = [[code for name in s for code in codes_of(database, name)] for s in self.sets]
        alone = ~np.arange(len(database.names), dtype=np.int32)
        layers = [alone.copy()]
        for number, codes in enumerate(own + given):
            free = next((layer for layer in layers if (layer[codes] < 0).all()), None)
            if free is None:
                layers.append(free := alone.copy())
            free[codes] = number
        return np.array(layers)
