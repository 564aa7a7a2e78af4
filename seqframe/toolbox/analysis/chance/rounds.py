"""The shuffles of one test: how many there are, their random numbers, and who works on them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import attrs
import numpy as np

from seqframe.arrays import Array
from seqframe.database import Database
from seqframe.engine.budget import to_threads
from seqframe.engine.run import Run
from seqframe.toolbox.analysis.chance.shuffles import check_shuffles
from seqframe.toolbox.analysis.finding.lookup import Lookup
from seqframe.toolbox.pace import Pace

T = TypeVar("T")
R = TypeVar("R")


_TASKS_A_THREAD = 4  # are started together, so that threads seldom wait for each other
_ENTRIES_AT_ONCE = 50_000_000  # in the copies of the data that threads work on side by side
_TIE = 1 - 1e-9  # Scores that differ only by rounding are equal.


@attrs.frozen
class Rounds:
    """A test's shuffles. Each is one thread's work, so that threads cannot change an answer."""

    shuffles: int
    seed: int
    pace: Pace
    _run: Run  # lends its threads

    @staticmethod
    def of(shuffles: int, seed: int, pace: Pace, database: Database, threads: int | None) -> Rounds:
        """From the options as users give them."""
        check_shuffles(shuffles, seed)
        copies = max(1, _ENTRIES_AT_ONCE // max(1, len(database.items)))
        run = Run(database, [], min(to_threads(threads), copies), pace)
        return Rounds(int(shuffles), int(seed), pace, run)

    @property
    def numbers(self) -> range:
        """The real data's number, and then each shuffle's."""
        return range(self.shuffles + 1)

    def each(self, work: Callable[[T], R], tasks: Sequence[T], called: str = "") -> Iterator[R]:
        """What the work gives for each task, in order. Tasks that are `called` show progress."""
        at_once = 1 if self._run.threads == 1 else _TASKS_A_THREAD * self._run.threads
        shares = (tasks[low : low + at_once] for low in range(0, len(tasks), at_once))
        results = (result for share in shares for result in self._run.map(work, share))
        for _ in self.pace.through(tasks, called) if called else tasks:
            yield next(results)


def p_values(scores: Array, maxima: Array) -> Array:
    """For each score, the share of the data sets whose best score is as high.

    `maxima` has the best of each shuffle. The real data counts as one more that is as high.
    """
    lower = np.sort(maxima).searchsorted(scores * _TIE)
    return (len(maxima) - lower + 1) / (len(maxima) + 1)


def p_values_for(lookup: Lookup, known: Array | None) -> Array:
    """One for each pattern: 1 if the data lacks one of its items, and NaN if none is known."""
    return np.full(len(lookup.patterns), np.nan) if known is None else lookup.spread(known, 1)
