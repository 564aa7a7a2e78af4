"""A table whose parts lie on the workers. It runs the steps of reading there, and moves rows."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from operator import getitem
from typing import Any

import attrs
import numpy as np
import polars as pl

from seqframe import Database, SeqframeError
from seqframe.arrays import Array
from seqframe.reading import Events, Settled, Step, accept_arrow_types
from seqframe_plugins.cluster.tasks import gather, place

_ROWS_PER_DATABASE = 5_000_000


@attrs.define
class Spread:
    """The `Parts` of a table on a cluster. `states` are futures."""

    client: Any
    states: list[Any]

    @classmethod
    def of(cls, client: Any, parts: Any) -> Spread:
        """From a list of tables or a Dask DataFrame."""
        if isinstance(parts, list):
            return cls(client, [place(client, table) for table in parts])
        return cls(client, client.compute(parts.to_delayed()))

    def __len__(self) -> int:
        return len(self.states)

    def apply(self, step: Step, keywords: Sequence[dict[str, Any]]) -> list[Any]:
        """Of several parts' errors, the earliest part's is raised."""
        calls = [place(self.client, _Call(step, each)) for each in keywords]
        outcomes = self.client.map(_Call.run, calls, self.states, pure=False)
        self.states = self.client.map(getitem, outcomes, [0] * len(self))
        reports = gather(self.client.map(getitem, outcomes, [1] * len(self)))
        for report in reports:
            if isinstance(report, SeqframeError):
                raise report
        return reports

    def to_databases(self, settled: Settled, rows: int, threads: int) -> list[Any]:
        """Bring each sequence's coded rows together. A database gets a range of the ids."""
        sequences = len(settled.ids)
        count = min(sequences, max(threads, math.ceil(rows / _ROWS_PER_DATABASE)))
        bounds = np.arange(count + 1) * sequences // max(count, 1)
        held = self.apply(_split, [{"bounds": bounds}] * len(self))
        shares = defaultdict(list)
        for state, numbers in zip(self.states, held, strict=True):
            for number in numbers:
                shares[number].append(self.client.submit(getitem, state, number))
        databases = []
        for number in range(count):
            ids = settled.ids[int(bounds[number]) : int(bounds[number + 1])]
            own = place(self.client, attrs.evolve(settled, ids=ids))
            databases.append(self.client.submit(_to_database, shares[number], own, pure=False))
        return databases


@attrs.frozen(eq=False)
class _Call:
    """A step with its keywords, which Dask then does not search for tasks."""

    step: Step
    keywords: dict[str, Any]

    def run(self, state: Any) -> tuple[Any, Any]:
        accept_arrow_types()
        try:
            return self.step(state, **self.keywords)
        except SeqframeError as error:
            return None, error


def _split(rows: pl.DataFrame, *, bounds: Array) -> tuple[dict[int, pl.DataFrame], list[int]]:
    """The rows for each database, whose sequences count from zero."""
    sequence = rows["sequence"].to_numpy()
    share = bounds.searchsorted(sequence, side="right") - 1
    rows = rows.with_columns(sequence=(sequence - bounds[share]).astype(np.int32), share=share)
    groups = rows.partition_by("share", as_dict=True, include_key=False)
    shares = {number: group for (number,), group in groups.items()}
    return shares, list(shares)


def _to_database(shares: list[pl.DataFrame], settled: Settled) -> Database:
    return Events.from_coded(pl.concat(shares, rechunk=True), settled).to_database()
