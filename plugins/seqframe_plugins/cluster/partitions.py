"""Count on a cluster: counts and bounds add over sequences, and so over parts of a database."""

from __future__ import annotations

from threading import Lock
from typing import Any

import attrs
import numpy as np

from seqframe import (
    LIMITS,
    Batch,
    Candidates,
    Counting,
    Database,
    Engine,
    Holders,
    Kept,
    Occurrences,
    OptionError,
    Run,
    Support,
    Timing,
    counting_run,
    hookimpl,
)
from seqframe.arrays import Codes, Counts, offsets, pieces
from seqframe_plugins.counting.count_limits import SATURATED, refuse_overflow

_CANDIDATES_AT_ONCE = 1 << 16  # in one task


@attrs.frozen(eq=False, kw_only=True)
class _Summed(Occurrences):
    """The occurrences stay on the workers, so each part's scheme has counted them there."""

    support: Support


@attrs.frozen(eq=False)
class Partitions:
    """Send each batch to the parts of a database on a Dask cluster, and add up their counts.

    `mine(..., client=client)` adds it. `parts` are the scheme and what else changes a count.
    """

    client: Any
    databases: Any
    parts: Any
    thread_safe = True
    honours = LIMITS

    # seqframe reaches a cluster through these three. They import Dask only when they are called.

    @staticmethod
    def connect(address: str) -> Any:
        """The client for `--scheduler`."""
        from seqframe_plugins.cluster.tasks import connect

        return connect(address)

    @staticmethod
    def read(source: Any, client: Any, options: dict[str, Any]) -> Any:
        """The data for `seqframe.read_partitioned`."""
        from seqframe_plugins.cluster.partitioned import read_partitioned

        return read_partitioned(source, client, options)

    @staticmethod
    def plan(client: Any, engine: Engine, data: Any, min_support: Any, limits: Any) -> Any:
        """The plan of `mine(..., client=client)`, and the function that carries it out."""
        from seqframe_plugins.cluster.dispatch import plan_on

        return plan_on(client, engine, data, min_support, limits)

    @hookimpl
    def declare_counting(self, run: Run) -> Counting:
        each: list[Counting] = self._ask(run, _Counter.declare)
        baselines = [counting.baseline for counting in each]
        most = [counting.per_sequence for counting in each]
        return Counting(
            baseline=None if None in baselines else sum(filter(None, baselines)),
            unit=each[0].unit,
            closure=min(counting.closure for counting in each),
            needs="sequences",
            per_sequence=None if None in most else max(filter(None, most), default=None),
            counts_sequences=each[0].counts_sequences,
            scale=each[0].scale,
            sums_weights=each[0].sums_weights,
        )

    @hookimpl
    def locate_occurrences(self, run: Run, candidates: Candidates) -> Occurrences:
        totals = np.zeros((3, len(candidates)), np.int64)
        for low, high in pieces(np.arange(len(candidates) + 1), _CANDIDATES_AT_ONCE):
            own = totals[:, low:high]
            for found in self._ask(run, _Counter.count, candidates[low:high].steps):
                own += np.minimum(found, SATURATED - own)
        sequences, counts, bounds = totals
        return _Summed(sequences, support=Support(counts, bounds))

    @hookimpl
    def count_support(self, candidates: Candidates, occurrences: _Summed) -> Support:
        support = occurrences.support
        refuse_overflow(candidates, support.counts, "Set max_span, max_gap or max_length.")
        return support

    @hookimpl
    def list_holders(self, run: Run, kept: Kept) -> Holders:
        """The sequences are numbered through the parts in turn."""
        rows, sequences, before = [], [], 0
        for holders, size in self._ask(run, _Counter.holders, kept.patterns.steps):
            rows.append(np.repeat(np.arange(len(kept)), np.diff(holders.starts)))
            sequences.append(holders.sequences + before)
            before += size
        owners = np.concatenate(rows)
        starts = offsets(np.bincount(owners, minlength=len(kept)))
        return Holders(starts, np.concatenate(sequences)[np.argsort(owners, kind="stable")])

    def _ask(self, run: Run, question: Any, *arguments: Any) -> list[Any]:
        from seqframe_plugins.cluster.tasks import gather

        submit = self.client.submit
        counters = run.memo(
            (id(self), _Counter),
            lambda: [
                submit(_Counter, part, self.parts, run.timing, len(run.database.names), pure=False)
                for part in self.databases or [Database.from_sequences([])]
            ],
        )
        return gather([submit(question, each, *arguments, pure=False) for each in counters], run)


class _Counter:
    """One part on its worker. Dask may move it, so its run is made where it is first needed."""

    def __init__(self, database: Database, parts: Any, timing: Timing, alphabet: int) -> None:
        self._arguments = database, parts, timing, alphabet
        self._run: Run | None = None
        self._lock = Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Counter, self._arguments

    def _started(self) -> Run:
        database, parts, timing, alphabet = self._arguments
        with self._lock:
            self._run = self._run or counting_run(parts, database, timing=timing)
        if len(self._run.database.names) != alphabet:
            raise OptionError("A plugin gives each part other items. Mine without splitting.")
        return self._run

    def declare(self) -> Counting:
        return self._started().counting

    def count(self, steps: Codes) -> Counts:
        run = self._started()
        candidates = Candidates.of(Batch.of_steps(run.database.names, steps))
        with self._lock:
            found = run.locate(candidates)
            support = run.count(candidates, occurrences=found)
        return np.stack([found.sequences, support.counts, support.bounds])

    def holders(self, steps: Codes) -> tuple[Holders, int]:
        """Which of this part's sequences hold each pattern, and how many sequences it has."""
        run = self._started()
        with self._lock:
            return run.holders(Batch.of_steps(run.database.names, steps)), len(run.database)
