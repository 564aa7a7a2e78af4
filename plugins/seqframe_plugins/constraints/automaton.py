"""An expression's automaton over a pattern's steps, made deterministic only where it is visited.

A *position* is one element of the expression, with its repeats written out (Glushkov, 1961). A
state is the set of ways in which the pattern so far fits the expression.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from threading import Lock
from typing import NamedTuple

import numpy as np

from seqframe import CODE, JOIN, Item, OptionError, Run
from seqframe.arrays import Array, Codes, Mask
from seqframe_plugins.constraints.expression import Choice, Element, Node, Repeat, Series

MAX_POSITIONS = 500
MAX_STATES = 50_000
DEAD, START = 0, 1
_UNKNOWN = -1


class _Way(NamedTuple):
    """The pattern's last element lies at this position."""

    position: int
    named: int  # a bit for each of the position's names that has its item
    others: int  # the further items, up to as many as the position asks for


class Positions:
    """The elements of an expression, and which may follow which. Position 0 is the start."""

    def __init__(self, tree: Node) -> None:
        self.elements = [Element((), 0)]
        self.following: list[set[int]] = [set()]
        self.last = self._add(tree, {0})

    def _add(self, node: Node, before: set[int]) -> set[int]:
        """Let the node follow these positions, and return those at which it can end."""
        if isinstance(node, Element):
            return self._add_element(node, before)
        if isinstance(node, Choice):
            return set().union(*(self._add(part, before) for part in node.parts))
        if isinstance(node, Series):
            for part in node.parts:
                before = self._add(part, before)
            return before
        return self._add_repeat(node, before)

    def _add_element(self, element: Element, before: set[int]) -> set[int]:
        position = len(self.elements)
        if position > MAX_POSITIONS:
            raise OptionError(
                f"matches has more than {MAX_POSITIONS} elements once its repeats are written out. "
                "Use * or glob: in it, or limit the length with max_length."
            )
        self.elements.append(element)
        self.following.append(set())
        for earlier in before:
            self.following[earlier].add(position)
        return {position}

    def _add_repeat(self, repeat: Repeat, before: set[int]) -> set[int]:
        ends = set() if repeat.least else set(before)
        entry, first_new = before, len(self.elements)
        for copy in range(1, (repeat.most or repeat.least or 1) + 1):
            entry, first_new = before, len(self.elements)
            before = self._add(repeat.part, entry)
            if copy >= repeat.least:
                ends |= before
        if repeat.most is None:
            # The last copy may follow itself.
            firsts = {position for position in self.following[min(entry)] if position >= first_new}
            for position in before:
                self.following[position] |= firsts
        return ends


class Automaton:
    """Items that no name tells apart share a *class*, and so a column of the table of moves."""

    def __init__(self, positions: Positions, items_of: Mapping[Item, Mask], items: int) -> None:
        self._positions = positions
        self._class_of = np.zeros(items, np.int64)
        examples = np.zeros(min(items, 1), np.int64)
        for mask in items_of.values():
            keys = 2 * self._class_of + mask
            _, examples, self._class_of = np.unique(keys, return_index=True, return_inverse=True)
        self._classes = len(examples)
        self._fits = {name: mask[examples].tolist() for name, mask in items_of.items()}

        self._ways: list[frozenset[_Way]] = []
        self._numbers: dict[frozenset[_Way], int] = {}
        self._moves = np.full((1, 2 * self._classes), _UNKNOWN, np.int32)
        self.accepts = np.zeros(1, np.bool_)  # by state
        self.grows = np.zeros(1, np.bool_)  # by state: whether a further step may lead to a match
        self._lock = Lock()
        self._state(frozenset())
        self._state(frozenset({_Way(0, 0, 0)}))

    def after(self, run: Run, states: Array, steps: Codes) -> Codes:
        """Where each step leads from its state."""
        width = 2 * self._classes
        columns = self._class_of.take(steps & CODE) + self._classes * (steps >= JOIN)
        cells = states.astype(np.int64) * width + columns
        reached = self._moves.take(cells)
        if reached.min(initial=DEAD) == _UNKNOWN:
            with self._lock:
                for cell in np.unique(cells[reached == _UNKNOWN]).tolist():
                    run.check(self._moves.nbytes)
                    state, column = divmod(cell, width)
                    target = self._state(frozenset(self._move(state, column)))
                    self._moves[state, column] = target
                reached = self._moves.take(cells)
        return reached

    def _move(self, state: int, column: int) -> Iterator[_Way]:
        joins, item_class = divmod(column, self._classes)
        ways = self._ways[state]
        if not joins:
            ended = {way.position for way in ways if self._is_whole(way)}
            following = set().union(*(self._positions.following[position] for position in ended))
            ways = frozenset(_Way(position, 0, 0) for position in following)
        for way in ways:
            element = self._positions.elements[way.position]
            for bit, name in enumerate(element.names):
                if self._fits[name.item][item_class] and not way.named >> bit & 1:
                    yield way._replace(named=way.named | 1 << bit)
            if element.others:
                yield way._replace(others=min(way.others + 1, element.others))

    def _is_whole(self, way: _Way) -> bool:
        element = self._positions.elements[way.position]
        return way.named.bit_count() == len(element.names) and way.others == element.others

    def _goes_on(self, way: _Way) -> bool:
        takes_more = self._positions.elements[way.position].others or not self._is_whole(way)
        return bool(takes_more or self._positions.following[way.position])

    def _state(self, ways: frozenset[_Way]) -> int:
        """The number of a state, which is made if it is new."""
        if ways in self._numbers:
            return self._numbers[ways]
        state = len(self._ways)
        if state == MAX_STATES:
            raise OptionError(
                f"matches needs more than {MAX_STATES:,} states on this data. "
                "Use fewer counted repeats after a *, or raise min_support."
            )
        if state == len(self._moves):
            self.accepts = np.concatenate([self.accepts, self.accepts])
            self.grows = np.concatenate([self.grows, self.grows])
            self._moves = np.concatenate([self._moves, np.full_like(self._moves, _UNKNOWN)])
        last = self._positions.last
        self.accepts[state] = any(way.position in last and self._is_whole(way) for way in ways)
        self.grows[state] = any(map(self._goes_on, ways))
        self._ways.append(ways)
        self._numbers[ways] = state
        return state
