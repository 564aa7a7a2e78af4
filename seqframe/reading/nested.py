"""Columns of lists: a whole sequence in each cell, as Spark has it, or an event's items."""

from __future__ import annotations

import re
from typing import Any

import attrs
import numpy as np
import polars as pl

from seqframe.arrays import Array
from seqframe.errors import InputError, OptionError
from seqframe.reading.foreign import plain_columns
from seqframe.reading.labels import Labels
from seqframe.reading.layout import EMPTY, NAMES, Layout, Roles, plain
from seqframe.reading.table import Table, column
from seqframe.reading.times.parsing import SAMPLE, may_be_times

FLAT_ROLES: Roles = {"sequence": ["sequence"], "time": ["time"], "item": ["item"]}


def sequence_roles(table: Table, layout: Layout) -> Roles | None:
    """The roles, if each row holds a whole sequence in a list, and perhaps its times in another."""
    depths = {name: list_depth(dtype) for name, dtype in table.schema.items()}
    lists = [name for name, depth in depths.items() if depth]
    if not lists:
        return None
    given = layout.given(list(depths), table.name)
    named, _ = layout.match(list(depths), table.name)
    times = given.get("time", [name for name in lists if _named_as_times(name)])
    ids = given.get("sequence", [])
    candidates = named.get("item") if "item" in given else None
    candidates = candidates or [name for name in lists if name not in times]

    found = [name for name in ids if depths[name]]
    if not found and "item" not in given:
        found = [name for name in candidates if plain(name) == "sequence"]
    if not found:
        found = [name for name in candidates if depths[name] >= 2]
        if found and "item" not in given and named.get("item", found) != found:
            raise InputError(
                f"The items of {table.name} may be in {named['item'][0]!r} or in the lists of "
                f"{found[0]!r}. Add --item COL."
            )
    if not found and any(depths[name] for name in times):
        found = [name for name in named.get("item", candidates) if depths[name]]
        ids = named.get("sequence", [])
    if len(found) != 1:
        return None

    items = found[0]
    if layout.sequence is False or given.get("item", found) != found:
        raise OptionError(
            f"Each row of {items!r} holds a whole sequence, so it takes no --one-stream and no "
            "other item column."
        )
    if "time" not in given and len(times) != 1:
        others = [name for name in lists if name != items]
        if any(name in times or may_hold_times(table, name) for name in others):
            layout.require({"sequence": ids, "item": found}, list(depths), table.name)
    if len(times) > 1 or any(depths[name] != 1 for name in times):
        raise OptionError(
            f"Each row of {items!r} holds a whole sequence, so the time must be one column of "
            "lists, with a time for each event."
        )
    return {"sequence": [name for name in ids if name != items], "time": times, "item": found}


def _named_as_times(name: str) -> bool:
    singular = plain(name).removesuffix("s")
    return any(re.fullmatch(tier, singular) for tier in NAMES["time"])


def may_hold_times(table: Table, name: str) -> bool:
    """Whether a column's name or its first value suggests times, in lists or not."""
    if re.search("time|date", plain(name)):
        return True
    return may_be_times(leaves(table.select(column(name), rows=SAMPLE).to_series()))


def flatten(
    table: Table, roles: Roles, kept: dict[str, str], wanted: pl.Series | None
) -> tuple[Table, Array, int]:
    """A row for each event, the row that each came from, and how many rows held no list.

    The new table has the columns of `FLAT_ROLES`. Without a column of ids the rows are numbered,
    and without times the events are.
    A kept column has one value for a whole sequence, or a list with one for each event.
    """
    origin = pl.int_range(pl.len())
    columns = {"origin": origin, "sequence": origin + table.start}
    for role, names in roles.items():
        for name in names:
            columns[role] = column(name) if role == "sequence" else _as_list(table, name)
    # The columns of lists that go along with the events, each with its name in the table.
    beside = {"time": roles["time"][0]} if roles["time"] else {}
    for key, source in kept.items():
        columns[key] = column(source)
        if list_depth(table.schema[source]):
            columns[key], beside[key] = _as_list(table, source), source
    frame = table.select(*(cells.alias(role) for role, cells in columns.items()))
    frame = frame if wanted is None else frame.filter(wanted)

    events = pl.col("item").list.len().fill_null(0)
    for key, source in beside.items():
        sizes = pl.col(key).list.len().fill_null(0)
        unequal = frame.select("origin", events, sizes).filter(pl.col("item") != pl.col(key))
        for row, event_count, size in unequal.head(1).rows():
            kind = "time" if key == "time" else "value"
            raise InputError(
                f"In {table.place(row)}, {roles['item'][0]!r} lists {event_count:,} events but "
                f"{source!r} lists {size:,} {kind}s. Give each event one {kind}."
            )
        frame = frame.with_columns(pl.col(key).fill_null([]))
    if not roles["time"]:
        frame = frame.with_columns(time=pl.int_ranges(1, events + 1))

    rows = frame.drop_nulls("item").with_columns((events == 0).alias(EMPTY))
    rows = rows.explode(list({"time", "item", *beside}), empty_as_null=True)
    origins = rows.drop_in_place("origin").to_numpy()
    flat = attrs.evolve(table, frame=rows.lazy(), parts=(), faults={}, first_row=1, unit="event")
    return flat, origins, frame["item"].null_count()


def _as_list(table: Table, name: str) -> pl.Expr:
    dtype: Any = table.schema[name]
    return column(name).cast(pl.List(dtype.inner))


def members(itemsets: pl.Series, table: Table) -> tuple[Array, Labels]:
    """The items of all lists and the row of each. An empty list gives one absent item."""
    sizes = itemsets.list.len().fill_null(0).to_numpy()
    items = itemsets.explode(empty_as_null=True, keep_nulls=True)
    items = plain_columns(items.to_frame().lazy()).collect().to_series()
    if items.dtype.is_nested():
        raise InputError(f"The lists of {table.name} hold {items.dtype}, not text or numbers.")
    items = items.to_frame("item").select(Labels.compact(pl.col("item"), items.dtype)).to_series()
    owners = np.repeat(np.arange(len(sizes)), np.maximum(sizes, 1))
    return owners, Labels.as_written(items)


def leaves(cells: pl.Series) -> pl.Series:
    """The values in lists of any depth."""
    while list_depth(cells.dtype):
        cells = cells.explode(empty_as_null=True)
    return cells


def list_depth(dtype: Any) -> int:
    return 1 + list_depth(dtype.inner) if isinstance(dtype, pl.List | pl.Array) else 0
