"""A table whose parts lie on the workers. It runs the steps of reading there, and moves rows."""

from __future__ import annotations

import math
import os
from collections import defaultdict
from collections.abc import Sequence
from operator import getitem
from typing import Any

import attrs
import numpy as np
import polars as pl

from seqframe.arrays import Array, offsets
from seqframe.cluster.tasks import gather, place
from seqframe.database import Database
from seqframe.errors import SeqframeError
from seqframe.reading.events import Events
from seqframe.reading.foreign import accept_arrow_types
from seqframe.reading.layout import Layout
from seqframe.reading.nested import leaves, list_depth
from seqframe.reading.schemas import Schema, common_schema, conform
from seqframe.reading.settling import Settled, Step
from seqframe.reading.sources import open_table, split_options
from seqframe.reading.table import Table, column
from seqframe.reading.times import SAMPLE

_ROWS_PER_DATABASE = 5_000_000


@attrs.define
class Spread:
    """The `Parts` of a table on a cluster. `states` are futures."""

    client: Any
    states: list[Any]
    rows: int = 0

    @classmethod
    def open(
        cls, client: Any, source: Any, options: dict[str, Any]
    ) -> tuple[Spread, Table, Layout]:
        """The parts of a folder or a Dask DataFrame, a table of its first rows, and the layout."""
        options = dict(options)
        format = options.pop("format", None)
        if isinstance(source, str | os.PathLike):
            whole, layout = open_table(source, format, options)
            frames = whole.parts or [whole.frame]
            tables = (attrs.evolve(whole, frame=frame, parts=()) for frame in frames)
            parts = cls(client, [place(client, table) for table in tables])
            shapes = parts.apply(_measure, [{}] * len(parts))
        else:
            layout, _ = split_options(options)
            parts = cls(client, client.compute(source.to_delayed()))
            shapes = parts.apply(_open_frame, [{"format": format, "options": options}] * len(parts))

        schema = common_schema(schema for schema, _ in shapes)
        *starts, parts.rows = offsets(np.array([rows for _, rows in shapes])).tolist()
        heads = parts.apply(_line_up, [{"schema": schema, "start": start} for start in starts])
        first_rows = attrs.evolve(heads[0], frame=pl.concat(head.frame for head in heads))
        return parts, first_rows, layout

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

    def to_databases(self, settled: Settled, threads: int) -> list[Any]:
        """Bring each sequence's coded rows together. A database gets a range of the ids."""
        sequences = len(settled.ids)
        count = min(sequences, max(threads, math.ceil(self.rows / _ROWS_PER_DATABASE)))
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


def _measure(table: Table) -> tuple[Table, tuple[Schema, int]]:
    return table, (table.schema, table.select(pl.len()).item())


def _open_frame(
    rows: Any, *, format: Any, options: dict[str, Any]
) -> tuple[Table, tuple[Schema, int]]:
    """pandas columns get their types from their values, so one without any has no say."""
    table, _ = open_table(rows, format, options)
    schema = table.schema
    for cells in table.select(*map(column, schema)):
        if not leaves(cells).count():
            schema[cells.name] = pl.Null()
            for _ in range(list_depth(cells.dtype)):
                schema[cells.name] = pl.List(schema[cells.name])
    return table, (schema, len(rows))


def _line_up(table: Table, *, schema: Schema, start: int) -> tuple[Table, Table]:
    """Give a part its place in the table. It reports those of the first rows that it holds."""
    frame = conform(table.frame, table.schema, schema, f"a part of {table.name}")
    table = attrs.evolve(table, frame=frame, start=start)
    head = pl.DataFrame(schema=schema)
    if start < SAMPLE:
        head = table.select(*map(column, schema), rows=SAMPLE - start)
    return table, attrs.evolve(table, frame=head.lazy())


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
