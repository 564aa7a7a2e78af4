"""A database as a table, so that the steps of `prepare` serve the formats that have no columns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from seqframe.arrays import owners
from seqframe.database import Column, Database
from seqframe.errors import InputError
from seqframe.reading import EMPTY, EVENT, SET, Layout, Table, mixed_column
from seqframe.reading.labels import Labels
from seqframe.reading.layout import NAMES
from seqframe.toolbox.preparation.timeline import Log, free_name


def as_table(database: Database, name: str) -> tuple[Table, Layout]:
    """A table that reads as this database, with all its columns kept."""
    places = _places(database)
    sequence, event, item = places["sequence"], places["event"], places["item"]
    times = Log(pl.DataFrame({"tick": database.times}), database.clock).times()
    columns = {
        "sequence": _distinct(database.ids, "sequences", name).gather(sequence),
        "time": times.gather(event),
        "item": _distinct(database.names, "items", name).gather(item),
        EMPTY: item.is_null(),
    }
    if database.ties == "order":
        columns[EVENT] = event
    if database.singletons:
        columns[SET] = _sets(database, name).gather(item)
    kept: list[str] = []
    for own, values in database.columns.items():
        kept.append(free_name(own, [*NAMES, *kept]))
        columns[kept[-1]] = _values(values).gather(places["row"])
    table = Table(pl.LazyFrame(columns), name, ties=database.ties, hints=database.hints)
    time_format = None if database.clock.datetimes else "number"
    return table, Layout("sequence", "time", "item", time_format=time_format, keep=kept)


def _places(database: Database) -> pl.DataFrame:
    """For each row of the table, the numbers of its sequence, event, item and source row."""
    event = database.event_of
    items = pl.DataFrame(
        {"sequence": database.sequence_of[event], "event": event, "item": database.items}
    )
    event = np.flatnonzero(np.diff(database.event_starts) == 0).astype(np.int32)
    empty_events = pl.DataFrame({"sequence": database.sequence_of[event], "event": event})
    empty_sequences = np.flatnonzero(np.diff(database.sequence_starts) == 0).astype(np.int32)
    timeless = pl.DataFrame({"sequence": empty_sequences})
    if (rows := database.rows) is not None:
        items = items[owners(rows.entry_starts)].with_columns(row=rows.entry_rows)
        # The rows without an item may still hold values of their sequences.
        is_spare = np.ones(len(rows), np.bool_)
        is_spare[rows.entry_rows] = False
        spare = pl.DataFrame({"sequence": owners(rows.sequence_starts)})
        spare = spare.with_columns(row=pl.int_range(pl.len(), dtype=pl.Int32)).filter(is_spare)
        firsts = spare.unique("sequence", keep="first")
        empty_events = empty_events.join(firsts, on="sequence", how="left")
        spare = spare.join(empty_events, on="row", how="anti")
        timeless = timeless.join(spare, on="sequence", how="full", coalesce=True)
    places = pl.concat([items, empty_events, timeless], how="diagonal")
    return places.sort("sequence", "event", maintain_order=True)


def _distinct(names: Sequence[Any], kind: str, source: str) -> pl.Series:
    """Ids or items as one column. Numbers beside text become text."""
    if isinstance(names, range):
        return pl.int_range(names.start, names.stop, names.step, eager=True)
    column = mixed_column(kind, list(names))
    for name in column.filter(column.is_duplicated())[:1]:
        raise InputError(f"Two {kind} of {source} are spelt {name!r}. Rename one of them.")
    if column.dtype == pl.Int128 and not column.cast(pl.Int64, strict=False).has_nulls():
        return column.cast(pl.Int64)
    return column


def _sets(database: Database, source: str) -> pl.Series:
    """The number of each item's singleton set."""
    numbers: list[int | None] = [None] * len(database.names)
    for number, members in enumerate(database.singletons):
        for name in database.codes.keys() & members:
            if numbers[database.codes[name]] is not None:
                raise InputError(
                    f"{name!r} is in two singleton sets of {source}, which a log cannot hold. "
                    "Give the sets when you mine, with singletons."
                )
            numbers[database.codes[name]] = number
    return pl.Series(numbers, dtype=pl.Int64)


def _values(column: Column) -> pl.Series:
    return Labels(pl.Series(column.labels.tolist()), column.codes).to_series()
