"""Runs the contenders, checks their answers, and remembers what it has measured."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import attrs

from benchmarks import commands, peers, tasks, workloads
from benchmarks.results import Result
from benchmarks.workloads import SCRATCH, Workload, flags
from seqframe import SeqframeError
from seqframe.toolbox.comparison.stopwatch import Stopwatch, Task

THREADS = 2
_LIMIT = 60  # seconds, for a run that should finish
_REPEATS, _ENOUGH = 5, 3.0  # the best of this many calls, or of fewer that take these seconds


@attrs.define
class Bench:
    """`only` holds the names or wildcards of the rows to run, and `limit` replaces all others."""

    only: tuple[str, ...] = ()
    limit: float | None = None
    held_out: bool = False
    stopwatch: Stopwatch = attrs.Factory(Stopwatch)
    _loaded: Path | None = None
    _known: dict[str, Result] = attrs.Factory(dict)

    def wants(self, name: str) -> bool:
        return not self.only or any(fnmatch(name, pattern) for pattern in self.only)

    def each(self, names: Iterable[str]) -> Iterator[Workload]:
        """The listed workloads of these names, if they are wanted."""
        return (workloads.listed()[name] for name in names if self.wants(name))

    def groups(self, *groups: str) -> list[Workload]:
        """The wanted workloads of these groups."""
        every = workloads.listed() | (workloads.held_out() if self.held_out else {})
        return [w for w in every.values() if w.group in groups and self.wants(w.name)]

    def mine(self, workload: Workload, limit: float = _LIMIT, **keywords: object) -> Result:
        """`seqframe.mine`, with more keywords that must not change the answer."""
        return self.task(tasks.mine, workload.using(**{"threads": THREADS} | keywords), limit)

    def checked(self, workload: Workload) -> Result:
        """Our result, which must be SPADE's or, where that is slow, that of the index `scan`."""
        other = self.mine(workload, 5, algorithm="spade")
        if other.late:
            other = self.mine(workload, 30, algorithm="prefixspan", use=["scan"])
        return self.mine(workload).checked(other.answer)

    def floor(self, workload: Workload, threads: int = THREADS) -> Result:
        return self.task(tasks.floor, workload.using(threads=threads))

    def task(
        self, prepare: Callable[[Workload], Task], workload: Workload, limit: float = _LIMIT
    ) -> Result:
        """Time a task in the process that holds the workload's file."""

        def measure(limit: float) -> Result:
            if self._loaded != workload.path:
                self.stopwatch.close()
                self._loaded = workload.path
            try:
                found = self.stopwatch.measure(partial(prepare, workload), _REPEATS, limit, _ENOUGH)
            except SeqframeError as error:
                return Result("failed", message=str(error))
            if found.memory is None:
                seconds = limit if found.status == "time-out" else math.nan
                return Result(found.status, seconds, message=found.message)
            answer = found.summary.pop("answer")
            return Result("ok", min(found.seconds), found.memory / 1e6, answer, "", found.summary)

        return self._once(prepare, workload, limit, measure)

    def command(self, workload: Workload, limit: float = _LIMIT, suffix: str = ".spmf") -> Result:
        """`seqframe mine`, from start to written file."""
        output = SCRATCH / f"ours{suffix}"
        question = flags({"threads": THREADS} | workload.read | workload.mine)
        command = [commands.SEQFRAME, "mine", workload.path, *question, "-o", output]
        return self._once(
            suffix,
            workload,
            limit,
            lambda t: commands.with_answer(commands.run(command, t), output),
        )

    def peer(self, name: str, workload: Workload, limit: float) -> Result:
        return self._once(name, workload, limit, partial(peers.run, name, workload))

    def race(self, names: Iterable[str], workload: Workload, limit: float) -> dict[str, Result]:
        """Each peer gets as long as the fastest before it took to give the right answer."""
        results = {}
        for name in names:
            results[name] = result = self.peer(name, workload, limit)
            limit = min(limit, result.seconds) if result.status == "ok" else limit
        return results

    def _once(
        self, contender: object, workload: Workload, limit: float, run: Callable[[float], Result]
    ) -> Result:
        """The checked result. A run is repeated only to give it longer than it timed out at."""
        key = repr((contender, workload.path, workload.read, sorted(workload.mine.items())))
        known, limit = self._known.get(key), self.limit or limit
        if known is None or (known.late and known.seconds < limit):
            known = self._known[key] = run(limit)
        return known.checked(workload.answer)
