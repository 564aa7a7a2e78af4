"""One part of a database on its worker, which answers what `partitions` asks."""

from __future__ import annotations

from collections.abc import Sequence
from threading import RLock
from typing import Any, Literal, TypeAlias

import attrs
import numpy as np

from seqframe import (
    Batch,
    Candidates,
    Counting,
    Database,
    Engine,
    Holders,
    Measured,
    OptionError,
    Run,
    Timing,
    counting_run,
    hookimpl,
)
from seqframe.arrays import Codes, Counts, Mask
from seqframe.database import Numbers
from seqframe_plugins.measures.weight import Weight

Obeys: TypeAlias = Literal["all", "lasting", "none"]  # which conditions on occurrences

OTHER_SEQUENCES = (
    "A plugin adds, drops or reorders sequences, so weights and measures cannot follow them into "
    "the parts. Change the data beforehand, or mine without splitting."
)


@attrs.frozen(eq=False)
class Setting:
    """What the client has settled for one part."""

    parts: Sequence[Any]  # the scheme and what else changes a count
    timing: Timing
    obeys: Obeys
    alphabet: int
    weights: Numbers | None  # of this part's sequences, on the scale of the whole database


class Counter:
    """Dask may move it, so its runs are made where they are first needed."""

    def __init__(self, database: Database, setting: Setting) -> None:
        self._database, self._setting = database, setting
        self._run: Run | None = None
        self._lock = RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Counter, (self._database, self._setting)

    def declare(self) -> Counting:
        return self._started().counting

    def lasting(self) -> list[bool]:
        """For each condition, whether it lasts in this part."""
        return [condition.lasting for condition in self._started().conditions]

    def count(self, steps: Codes) -> Counts:
        """Three rows: how many sequences hold each pattern, its count and its bound."""
        run, candidates = self._started(), self._candidates(steps)
        with self._lock:
            found = run.locate(candidates)
            support = run.count(candidates, occurrences=found)
        return np.stack([found.sequences, support.counts, support.bounds])

    def holders(self, steps: Codes) -> tuple[Holders, int]:
        """Which of this part's sequences hold each pattern, and how many sequences it has."""
        run = self._started()
        with self._lock:
            return run.holders(self._candidates(steps)), len(run.database)

    def sum_weights(self, steps: Codes, weights: Counts) -> Counts:
        with self._lock:
            return self._started().sum_weights(self._candidates(steps), weights)

    def check_sequences(self) -> None:
        """Refuse if a sequence no longer has the number that it has on the client."""
        _require_same(self._started().database, self._database.ids)

    def measure(self, steps: Codes, part: Any, wanted: Mask) -> Measured:
        run, candidates = self._measuring(part, wanted), self._candidates(steps)
        with self._lock:
            return run.measure(candidates, run.count(candidates)).measures[part.measure]

    def _measuring(self, part: Any, wanted: Mask) -> Run:
        """A run of this measure alone. With no threshold and no minimum, it skips nothing."""
        counting = self._started()

        def start() -> Run:
            others = [each for each in self._parts() if each.name != part.name]
            parts = [*others, part, _as_part("scan")]
            run = counting.fork(parts=parts, measures=(part.measure,), threshold=0)
            run.exclude(~wanted)
            run.start()
            return run

        with self._lock:
            return counting.memo((Counter, part.measure), start)

    def _candidates(self, steps: Codes) -> Candidates:
        return Candidates.of(Batch.of_steps(self._started().database.names, steps))

    def _started(self) -> Run:
        with self._lock:
            if self._run is None:
                run = counting_run(self._parts(), self._database, timing=self._setting.timing)
                obeys = self._setting.obeys
                self._run = run.relaxed(obeys) if run.conditions and obeys != "all" else run
        if len(self._run.database.names) != self._setting.alphabet:
            raise OptionError("A plugin gives each part other items. Mine without splitting.")
        return self._run

    def _parts(self) -> list[Any]:
        """The client's weights take the place of any that a plugin would find here."""
        parts, weights = self._setting.parts, self._setting.weights
        if weights is None:
            return list(parts)
        others = [part for part in parts if not isinstance(part.plugin, Weight)]
        if len(others) < len(parts) and not weights.values.all():
            others.insert(0, _as_part(Weight(weights.values)))  # It empties those of weight 0.
        return [_as_part(_Given(weights, self._database.ids)), *others]


@attrs.frozen(eq=False)
class _Given:
    weights: Numbers
    ids: Sequence[Any]

    @hookimpl(tryfirst=True)
    def weigh_sequences(self, run: Run) -> Numbers:
        _require_same(run.database, self.ids)
        return self.weights


def _require_same(database: Database, ids: Sequence[Any]) -> None:
    if database.ids is not ids and list(database.ids) != list(ids):
        raise OptionError(OTHER_SEQUENCES)


def _as_part(plugin: Any) -> Any:
    return Engine([plugin]).parts[0]
