"""The time limit and the progress of an analysis that takes many runs or many rounds."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextvars import ContextVar
from time import monotonic
from typing import TypeVar

import attrs

from seqframe.database.clock import Duration
from seqframe.engine.budget import Budget, to_seconds
from seqframe.errors import Stopped
from seqframe.results.statistics import Statistics

T = TypeVar("T")


@attrs.define
class Progress:
    """How far an analysis has come: `done` of `total` rounds, which are called `rounds`."""

    rounds: str = ""
    done: int = 0
    total: int = 0

    def begin(self, rounds: str, total: int) -> None:
        """Start to count other rounds."""
        self.rounds = rounds
        self.total = total
        self.done = 0


# A command sets this, and draws it while the analysis goes on.
WATCHED: ContextVar[Progress | None] = ContextVar("progress", default=None)


@attrs.define
class Pace(Budget):
    """One budget for all the runs of an analysis. Give it to each as `run.budget`."""

    remedy: str = "give fewer patterns"
    progress: Progress = attrs.Factory(lambda: WATCHED.get() or Progress())

    @staticmethod
    def start(time_limit: Duration | None, remedy: str = "give fewer patterns") -> Pace:
        """The clock starts now. The `remedy` says how to make the job smaller."""
        return Pace(seconds=to_seconds(time_limit), remedy=remedy)

    def through(self, tasks: Collection[T], rounds: str) -> Iterator[T]:
        """Each of the tasks, while there is time. A task is done when the next is asked for."""
        self.progress.begin(rounds, len(tasks))
        for task in tasks:
            self.check(Statistics())
            yield task
            self.progress.done += 1

    def stop(self, when: str, statistics: Statistics, limit: str | None) -> Stopped:
        """An error that says how far the analysis got and what to change."""
        progress = self.progress
        done = f", with {progress.done:,} of {progress.total:,} {progress.rounds} done"
        advice = f"Raise {limit}, or {self.remedy}" if limit else self.remedy.capitalize()
        return Stopped(
            f"Stopped {when}, after {monotonic() - self.began:.1f} s"
            f"{done if progress.total else ''}. {advice}."
        )
