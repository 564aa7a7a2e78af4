"""Split by prefix: every task runs the whole engine, constrained to its share of the pairs."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from time import monotonic, sleep
from typing import Any

import attrs
import numpy as np

from seqframe import Batch, Candidates, Database, Engine, Run, Stopped, Verdict, hookimpl
from seqframe.arrays import Array, Codes
from seqframe_plugins.cluster.tasks import distributed, place, results

_POLL = 0.25  # seconds between a task's looks at the signal to stop
_SCRAMBLE = np.uint32(0x9E3779B1)  # 2^32 divided by the golden ratio


@attrs.frozen
class Question:
    """What every task needs to plan the same run as the client."""

    parts: Sequence[Any]
    without: Sequence[str]
    min_support: Any
    max_patterns: int | None


def search(
    client: Any,
    threads: list[dict[str, Any]],
    run: Run,
    database: Database,
    question: Question,
    sink: Callable[..., None],
) -> None:
    """Search on the cluster, and pass what the tasks report to the sink."""
    halt = distributed.Event(client=client)
    placed = place(client, database)
    shares = len(threads)
    futures = []
    for number, where in enumerate(threads):
        share = Share(number, shares, halt)
        futures.append(client.submit(_search_share, placed, question, share, pure=False, **where))
    waiting = set(range(shares))

    def take(number: int, log: _Log) -> None:
        waiting.remove(number)
        log.replay(run, sink)

    try:
        for number, log in results(futures, run):
            take(number, log)
            if log.stop is not None:
                raise log.stop
    except BaseException:
        halt.set()
        deadline = monotonic() + 3 * _POLL
        while monotonic() < deadline and not all(future.done() for future in futures):
            sleep(0.01)
        for number in [each for each in waiting if futures[each].status == "finished"]:
            take(number, futures[number].result())
        raise
    run.check()


@attrs.frozen
class Share:
    """Reports and extends only the patterns whose first two items fall to this share."""

    number: int
    shares: int
    halt: Any
    monotone = True  # The shares together reject nothing.

    @hookimpl
    def check_constraints(self, run: Run, candidates: Candidates) -> Verdict:
        looked = run.memo(id(self), lambda: [monotonic()])
        if monotonic() - looked[0] > _POLL:
            looked[0] = monotonic()
            if self.halt.is_set():
                raise Stopped("The client stopped the run.")
        if candidates.size == 1:
            return Verdict(report=self.number == 0)
        hashes = _hash(run, candidates.prefix_state(run, _hash), candidates, {})
        own = hashes % self.shares == self.number
        return Verdict(report=own, extend=own)


def _hash(run: Run, prefixes: Array | None, batch: Batch, notes: Mapping[str, Array]) -> Array:
    """For `Kept.derive`: a hash of each pattern's first two steps."""
    if prefixes is None:
        return np.zeros(1, np.uint32)
    hashes = prefixes.take(batch.prefix)
    if batch.size <= 2:
        hashes = (hashes + batch.step.view(np.uint32)) * _SCRAMBLE
        hashes ^= hashes >> 16
    return hashes


@attrs.define
class _Log:
    """What a task reported: its batches, each after that of its prefixes, and their reports."""

    statistics: Any
    batches: list[tuple[int, Codes, Codes]] = attrs.Factory(list)
    reports: list[tuple[int, tuple[Any, ...]]] = attrs.Factory(list)
    stop: Stopped | None = None

    def replay(self, run: Run, sink: Callable[..., None]) -> None:
        run.statistics.add(self.statistics)
        batches = [Batch.root(run.database.names)]
        for prefixes, prefix, step in self.batches:
            batches.append(batches[prefixes].followed_by(prefix, step))
        for number, report in self.reports:
            sink(batches[number], *report)


def _search_share(database: Database, question: Question, share: Share) -> _Log:
    engine = Engine([*question.parts, share], question.without)
    plan = engine.plan(
        database, question.min_support, threads=1, max_patterns=question.max_patterns
    )
    log = _Log(plan.run.statistics)
    numbers: dict[Batch, int] = {}

    def record(batch: Batch, *report: Any) -> None:
        chain, ancestor = [], batch
        while ancestor.prefixes is not None and ancestor not in numbers:
            chain.append((ancestor, ancestor.prefixes))
            ancestor = ancestor.prefixes
        for new, prefixes in reversed(chain):
            log.batches.append((numbers.get(prefixes, 0), new.prefix, new.step))
            numbers[new] = len(log.batches)
        log.reports.append((numbers[batch], report))

    try:
        with plan.ending():
            plan.search(record)
    except Stopped as stop:
        log.stop = stop
    return log
