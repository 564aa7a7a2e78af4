"""`Generator`: propose candidates by a plain rule."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from seqframe.authoring.plain import Plain
from seqframe.batch import Batch, Candidates, Elements, Kept, encode
from seqframe.database import Database, Item
from seqframe.engine.contracts import Breach
from seqframe.engine.records import Closure
from seqframe.engine.run import Run
from seqframe.hookspecs import Proposals, hookimpl


class Generator(Plain):
    """Proposes candidates level by level, starting from the single items.

    Define `grow(pattern, items, kept)`, which yields patterns of one item more. `items` are those
    that a frequent pattern may hold, in order, and `kept` is the set of this level's patterns.
    """

    @property
    def relies_on(self) -> Closure:
        """The sub-patterns of a frequent pattern that `grow` expects to have been kept."""
        alone = hasattr(self, "grow") and "kept" not in self._takes("grow")
        return Closure.PREFIX if alone else Closure.ALL

    @property
    def joins(self) -> str | None:
        return None if self.relies_on == Closure.PREFIX else "level"

    @hookimpl
    def generate_candidates(self, run: Run, kept: Kept) -> Proposals:
        items = run.memo(Generator, lambda: _possible_items(run))
        grow = self._bind(run, "grow", "pattern", "items", "kept")
        size, level = kept.patterns.size + 1, frozenset(kept.patterns)
        growing = kept.extend
        if size == 1:
            grow = _single_items
        elif self.joins and growing.any():
            # A pattern that is not to be extended may still lead to the partner of one that is.
            growing = kept.bounds >= run.threshold
        proposed = set()
        for pattern in kept.patterns[growing]:
            run.check()
            grown = grow(pattern, items, level)
            if grown is None:
                raise Breach("None from grow, which must yield patterns")
            proposed |= {_steps(each, size, run.database) for each in grown}
        if proposed:
            survivors = yield _candidates(kept, sorted(proposed))
            yield survivors


def _possible_items(run: Run) -> tuple[Item, ...]:
    held = run.database.sequences_holding >= run.min_sequences
    return tuple(run.database.names[code] for code in np.flatnonzero(held))


def _single_items(pattern: Elements, items: tuple[Item, ...], kept: Any) -> Iterator[Elements]:
    return (((item,),) for item in items)


def _steps(pattern: Any, size: int, database: Database) -> tuple[int, ...]:
    try:
        steps = encode(pattern, database)
    except (TypeError, ValueError) as error:
        raise Breach(f"{pattern!r} from grow, which is no pattern: {error}".rstrip(".")) from None
    if len(steps) != size:
        raise Breach(f"{pattern!r} from grow, but each must have {size} items, one more")
    return tuple(steps)


def _candidates(kept: Kept, rows: list[tuple[int, ...]]) -> Candidates:
    """Where possible as extensions of the kept patterns, which indexes count fastest."""
    places = {tuple(steps): place for place, steps in enumerate(kept.patterns.steps.tolist())}
    prefixes, steps = np.array([places.get(row[:-1], -1) for row in rows]), np.array(rows)
    if prefixes.min() < 0:
        return kept.propose(Batch.of_steps(kept.patterns.names, steps))
    return kept.extended(prefixes, steps[:, -1])
