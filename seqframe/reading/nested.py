"""Columns of lists: a whole sequence in each cell, as Spark has it, or an event's items."""

from __future__ import annotations

import logging
from typing import Any

import attrs
import numpy as np
import polars as pl

from seqframe.arrays import Array
from seqframe.errors import InputError, OptionError
from seqframe.reading.labels import ABSENT, Labels
from seqframe.reading.layout import EMPTY, Layout, Roles, find_column, plain
from seqframe.reading.table import Table, column


def sequence_column(table: Table, layout: Layout) -> str | None:
    """The column whose cells are whole sequences, if the table is laid out so."""
    schema = table.schema
    depths = {name: _depth(dtype) for name, dtype in schema.items()}
    if not any(depths.values()):
        return None
    for given, least in (layout.sequence, 1), (layout.item, 2):
        if isinstance(given, str):
            name = find_column(given, list(schema), table.name)
            if depths[name] >= least:
                return name
    if layout.item is not None:
        return None
    found = [name for name in schema if depths[name] and plain(name) == "sequence"]
    found = found or [name for name in schema if depths[name] >= 2]
    return found[0] if len(found) == 1 else None


def flatten(
    table: Table, name: str, layout: Layout, wanted: pl.Series | None
) -> tuple[Table, Roles]:
    """A row for each event, and the roles of the table's own columns."""
    if layout.time:
        raise OptionError(f"The column {name!r} holds whole sequences, so it takes no time column.")
    ids = [find_column(layout.sequence, list(table.schema), table.name)] if layout.sequence else []
    ids = [each for each in ids if each != name]
    number = column(ids[0]) if ids else pl.int_range(pl.len())
    cells = column(name).cast(pl.List(table.schema[name].inner))  # type: ignore[attr-defined]
    frame = table.select(number.alias("sequence"), cells.alias("item"))
    frame = frame if wanted is None else frame.filter(wanted)
    if nulls := frame["item"].null_count():
        logging.getLogger("seqframe").warning("Skipped %d rows whose %s is null.", nulls, name)
    frame = frame.drop_nulls("item")
    if frame["sequence"].drop_nulls().is_duplicated().any():
        raise InputError(f"Two rows of {table.name} have one {ids[0]!r}, but each is a sequence.")
    events = pl.col("item").list.len()
    rows = frame.lazy().with_columns(time=pl.int_ranges(1, events + 1), **{EMPTY: events == 0})
    rows = rows.explode("time", "item", empty_as_null=True)
    flat = attrs.evolve(table, frame=rows, first_row=1, unit="event")
    return flat, {"sequence": ids or [name], "time": [], "item": [name]}


def stand_in(itemsets: pl.Series) -> Labels:
    """Labels that say only which lists are there."""
    return Labels(pl.Series([0]), np.where(itemsets.is_null().to_numpy(), ABSENT, 0))


def members(itemsets: pl.Series, table: Table) -> tuple[Array, Labels]:
    """The items of all lists and the row of each. An empty list gives one absent item."""
    sizes = itemsets.list.len().fill_null(0).to_numpy()
    items = itemsets.explode(empty_as_null=True, keep_nulls=True)
    if items.dtype.is_nested():
        raise InputError(f"The lists of {table.name} hold {items.dtype}, not text or numbers.")
    items = items.to_frame("item").select(Labels.compact(pl.col("item"), items.dtype)).to_series()
    labels = Labels.of(items, table)
    owners = np.repeat(np.arange(len(sizes)), np.maximum(sizes, 1))
    if np.count_nonzero(labels.codes == ABSENT) > np.count_nonzero(sizes == 0):
        raise InputError(f"A list of items in {table.name} holds a null or a blank. Remove it.")
    return owners, labels


def _depth(dtype: Any) -> int:
    return 1 + _depth(dtype.inner) if isinstance(dtype, pl.List | pl.Array) else 0
