"""A regular expression as a constraint, pushed as in SPIRIT (Garofalakis, Rastogi and Shim, 1999).

Every state of the automaton but the dead one can reach a match. So a pattern is grown only while
it is alive, and a generator that joins keeps the others as partners.
"""

from __future__ import annotations

import attrs
import numpy as np

from seqframe import Batch, Candidates, Constraint, Item, OptionError, Run, hookimpl
from seqframe.arrays import Array, Mask
from seqframe.constraint import fold
from seqframe_plugins.constraints.automaton import DEAD, START, Automaton, Positions
from seqframe_plugins.constraints.expression import Name, error_at, has_arrows, parse
from seqframe_plugins.constraints.naming import named


@attrs.frozen
class Matches(Constraint):
    """The whole pattern matches this regular `expression`, such as "a -> (b | c)* -> d"."""

    expression: str
    thread_safe = True

    def __attrs_post_init__(self) -> None:
        Positions(parse(self.expression))

    @hookimpl
    def start_run(self, run: Run) -> None:
        run.note(self, "a prefix that its automaton cannot complete is not grown")
        positions = Positions(parse(self.expression))
        items_of = self._items_of(run, positions)
        if not any(element.others for element in positions.elements):
            run.exclude(~np.logical_or.reduce(list(items_of.values())))

    @hookimpl
    def prune_candidates(self, run: Run, candidates: Candidates) -> Mask | None:
        if run.joins is not None:
            return None
        return fold(run, candidates, self._states) != DEAD

    def holds_for(self, run: Run, batch: Batch) -> Mask:
        states = fold(run, batch, self._states)
        return self._automaton(run).accepts.take(states)

    def may_grow(self, run: Run, batch: Batch, holds: Mask | bool) -> Mask:
        states = fold(run, batch, self._states)
        return self._automaton(run).grows.take(states)

    def _states(self, run: Run, before: Array | None, batch: Batch, notes: object) -> Array:
        if before is None:
            return np.full(1, START, np.int32)
        return self._automaton(run).after(run, before.take(batch.prefix), batch.step)

    def _automaton(self, run: Run) -> Automaton:
        def make() -> Automaton:
            positions = Positions(parse(self.expression))
            return Automaton(positions, self._items_of(run, positions), len(run.database.names))

        return run.memo(id(self), make)

    def _items_of(self, run: Run, positions: Positions) -> dict[Item, Mask]:
        """The items that each name stands for."""
        names = dict.fromkeys(name for element in positions.elements for name in element.names)
        return {name.item: self._named(run, name) for name in names}

    def _named(self, run: Run, name: Name) -> Mask:
        try:
            return named(run.database, [name.item])
        except OptionError as error:
            hint = ""
            if has_arrows(self.expression) and " " in str(name.item):
                hint = " Where there are arrows, a blank is part of a name."
            elif any(str(item).startswith(f"{name.item} ") for item in run.database.names):
                hint = " Put a name that has blanks in double quotes."
            raise error_at(self.expression, name.place, f"{error}{hint}") from None
