"""Count on a cluster: counts and bounds add over sequences, and so over parts of a database."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from seqframe import (
    LIMITS,
    Batch,
    Candidates,
    Counting,
    Engine,
    Holders,
    Kept,
    Occurrences,
    OptionError,
    Run,
    Support,
    hookimpl,
)
from seqframe.arrays import Codes, Counts, offsets, owners
from seqframe.database import Numbers
from seqframe_plugins.cluster.counter import OTHER_SEQUENCES, Counter, Obeys, Setting
from seqframe_plugins.counting.count_limits import SATURATED, refuse_overflow

_CANDIDATES_AT_ONCE = 1 << 16  # in one task


@attrs.frozen(eq=False, kw_only=True)
class _Summed(Occurrences):
    """The occurrences stay on the workers, so each part's scheme has counted them there."""

    support: Support


@attrs.frozen(eq=False)
class Partitions:
    """Send each batch to the parts of a database on a Dask cluster, and add up their counts.

    `mine(..., client=client)` adds it. `sizes` are the numbers of sequences in the `databases`, and
    `parts` are the scheme and what else changes a count.
    """

    client: Any
    databases: Any
    sizes: Any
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
        if run.weights:
            # This refuses weights whose total overflows, although no part's does.
            run.weights.declare(run, Counting(baseline=None))
        each: list[Counting] = self.ask(run, Counter.declare)
        baselines = [counting.baseline for counting in each]
        most = [counting.per_sequence for counting in each]
        return attrs.evolve(
            each[0],
            baseline=None if None in baselines else sum(filter(None, baselines)),
            closure=min(counting.closure for counting in each),
            needs="sequences",
            per_sequence=None if None in most else max(filter(None, most), default=None),
        )

    @hookimpl
    def locate_occurrences(self, run: Run, candidates: Candidates) -> Occurrences:
        totals = [np.zeros((3, 0), np.int64)]
        for steps in slices(candidates):
            total = np.zeros((3, len(steps)), np.int64)
            for found in self.ask(run, Counter.count, steps):
                total += np.minimum(found, SATURATED - total)
            totals.append(total)
        sequences, counts, bounds = np.hstack(totals)
        return _Summed(sequences, support=Support(counts, bounds))

    @hookimpl
    def count_support(self, candidates: Candidates, occurrences: _Summed) -> Support:
        support = occurrences.support
        refuse_overflow(candidates, support.counts, "Set max_span, max_gap or max_length.")
        return support

    @hookimpl
    def list_holders(self, run: Run, kept: Kept) -> Holders:
        """The sequences are numbered through the parts in turn."""
        if run.measures:
            self._check_sequences(run)
        rows, sequences, before = [], [], 0
        for holders, size in self.ask(run, Counter.holders, kept.patterns.steps):
            rows.append(owners(holders.starts))
            sequences.append(holders.sequences + before)
            before += size
        row_of = np.concatenate(rows)
        starts = offsets(np.bincount(row_of, minlength=len(kept)))
        return Holders(starts, np.concatenate(sequences)[np.argsort(row_of, kind="stable")])

    @hookimpl
    def verify_holders(self, holders: Holders) -> Holders:
        """The parts have tested the conditions already."""
        return holders

    @hookimpl
    def sum_weights(self, run: Run, candidates: Candidates, weights: Counts) -> Counts:
        from seqframe_plugins.cluster.tasks import gather, place

        self._check_sequences(run)
        placed = [place(self.client, own) for own in self._split(weights)]
        totals = [np.zeros(0, np.int64)]
        for steps in slices(candidates):
            sums = [
                self.client.submit(Counter.sum_weights, counter, steps, own, pure=False)
                for counter, own in zip(self._counters(run, _obeyed(run)), placed, strict=True)
            ]
            totals.append(np.sum(gather(sums, run), axis=0))
        return np.concatenate(totals)

    def ask(
        self, run: Run, question: Any, *arguments: Any, obeys: Obeys | None = None
    ) -> list[Any]:
        """What each part's `Counter` returns from this method."""
        from seqframe_plugins.cluster.tasks import gather

        submit, counters = self.client.submit, self._counters(run, obeys or _obeyed(run))
        return gather([submit(question, each, *arguments, pure=False) for each in counters], run)

    def _counters(self, run: Run, obeys: Obeys) -> list[Any]:
        from seqframe_plugins.cluster.tasks import place

        def make() -> list[Any]:
            counters = []
            for database, weights in zip(self.databases, self._weights(run), strict=True):
                setting = Setting(self.parts, run.timing, obeys, len(run.database.names), weights)
                placed = place(self.client, setting) if weights else setting
                counters.append(self.client.submit(Counter, database, placed, pure=False))
            return counters

        return run.memo((id(self), Counter, obeys), make)

    def _weights(self, run: Run) -> list[Numbers | None]:
        """Each part's weights. They are found once, here, so that all parts round them alike."""
        if run.weights is None:
            return [None] * len(self.sizes)
        return [Numbers(own, run.weights.scale) for own in self._split(run.weights.values)]

    def _split(self, values: Counts) -> list[Counts]:
        """From one value for each sequence, those of each part."""
        if len(values) != sum(self.sizes):
            raise OptionError(OTHER_SEQUENCES)
        return np.split(values, np.cumsum(self.sizes)[:-1])

    def _check_sequences(self, run: Run) -> None:
        if len(run.database) != sum(self.sizes):
            raise OptionError(OTHER_SEQUENCES)
        run.memo((id(self), "sequences"), lambda: self.ask(run, Counter.check_sequences))


def _obeyed(run: Run) -> Obeys:
    """Only a side run, which finds bounds, leaves conditions out."""
    if not run.is_side_run or not run.conditions_last:
        return "all"
    return "lasting" if run.conditions else "none"


def slices(batch: Batch) -> Iterator[Codes]:
    """The steps of a batch, in as many rows as one task takes."""
    for low in range(0, len(batch), _CANDIDATES_AT_ONCE):
        yield batch[low : low + _CANDIDATES_AT_ONCE].steps
