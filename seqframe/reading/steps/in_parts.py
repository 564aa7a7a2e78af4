"""Read a table whose parts lie elsewhere, by the same steps as `read`."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, TypeVar

import attrs
import numpy as np
import polars as pl

from seqframe.arrays import offsets
from seqframe.reading.nested import leaves, list_depth
from seqframe.reading.schemas import Schema, common_schema, conform
from seqframe.reading.sources import open_table, require_events, split_options
from seqframe.reading.steps.settling import Parts, Settled, settle
from seqframe.reading.table import Table, column
from seqframe.reading.times.parsing import SAMPLE

P = TypeVar("P", bound=Parts)


def settle_parts(
    source: Any, options: dict[str, Any], spread: Callable[[Any], P]
) -> tuple[P, Settled, int]:
    """Return the parts, which then hold coded rows, what they share, and the number of rows.

    `spread` makes the `Parts`. It gets a list of tables for a folder, and any other source itself.
    """
    options = dict(options)
    format = options.pop("format", None)
    if isinstance(source, str | os.PathLike):
        whole, layout = open_table(source, format, options)
        frames = whole.parts or [whole.frame]
        parts = spread([attrs.evolve(whole, frame=frame, parts=()) for frame in frames])
        shapes = parts.apply(_measure, [{}] * len(parts))
    else:
        layout, _ = split_options(options)
        parts = spread(source)
        shapes = parts.apply(_open_frame, [{"format": format, "options": options}] * len(parts))

    schema = common_schema(schema for schema, _ in shapes)
    *starts, rows = offsets(np.array([rows for _, rows in shapes])).tolist()
    heads = parts.apply(_line_up, [{"schema": schema, "start": start} for start in starts])
    first_rows = attrs.evolve(heads[0], frame=pl.concat(head.frame for head in heads))
    settled = settle(parts, first_rows, layout)
    require_events(source, len(settled.ids))
    return parts, settled, rows


def _measure(table: Table) -> tuple[Table, tuple[Schema, int]]:
    return table, (table.schema, table.select(pl.len()).item())


def _open_frame(
    rows: Any, *, format: Any, options: dict[str, Any]
) -> tuple[Table, tuple[Schema, int]]:
    """pandas columns get their types from their values, so one without any has no say."""
    table, _ = open_table(rows, format, options, whole=False)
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
