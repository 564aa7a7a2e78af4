"""From a table to its sequence, time and item columns, and from those to a database."""

from __future__ import annotations

from typing import Unpack

import attrs
import numpy as np
import polars as pl

from seqframe.arrays import Array
from seqframe.database import NO_EVENT, Database, Item, Ties
from seqframe.errors import InputError
from seqframe.reading.kept import KEPT, to_column
from seqframe.reading.keywords import ReadKeywords
from seqframe.reading.labels import ABSENT, Labels
from seqframe.reading.layout import EVENT, SET, Layout, Roles
from seqframe.reading.logs import event_numbers, finished_log
from seqframe.reading.settling import OnePart, Settled, settle
from seqframe.reading.sources import Data, log_hints, open_table
from seqframe.reading.table import Table
from seqframe.reading.times import SAMPLE, to_ticks
from seqframe.registry.keywords import takes
from seqframe.registry.options import PartSpec


@takes(ReadKeywords)
def read_events(
    source: Data, *, format: PartSpec = None, **options: Unpack[ReadKeywords]
) -> pl.DataFrame:
    """A table's clean columns `sequence`, `time` and `item`, in the order of its rows.

    The columns in `keep` follow. `read` gives the same database for its result as for the table.

    Parameters
    ----------
    source, format
        As for `read`.

    Examples
    --------
    >>> seqframe.reading.read_events("examples/shop.csv").columns
    ['sequence', 'time', 'item']
    """
    events = Events.of(*open_table(source, format, options))
    log_hints(events)
    return finished_log(events.to_frame())


@attrs.frozen(eq=False)
class Events:
    """One row per item. An absent item is an empty event, and a null time an empty sequence."""

    sequence: Labels
    time: pl.Series
    item: Labels
    sets: pl.Series | None = None  # each row's singleton set
    roles: Roles = attrs.Factory(dict)  # the table's columns
    dropped: int = 0
    rows: Array | None = None  # if the table's rows held lists, which of them each came from
    ties: Ties = "together"
    numbers: pl.Series | None = None  # each row's event, if the table numbers them
    hints: tuple[str, ...] = ()
    singletons: tuple[tuple[Item, ...], ...] = ()
    columns: dict[str, Labels] = attrs.Factory(dict)  # the kept ones

    @classmethod
    def of(cls, table: Table, layout: Layout, wanted: pl.Series | None = None) -> Events:
        """The events of a table's rows, or of the `wanted` ones."""
        return cls.from_columns(table, layout, None, wanted)

    @classmethod
    def from_columns(
        cls, table: Table, layout: Layout, roles: Roles | None, wanted: pl.Series | None
    ) -> Events:
        """As `of`, with the roles settled. With no item column, each row's number is its item."""
        part = OnePart(table)
        settled = settle(part, table, layout, roles, wanted)
        events = cls.from_coded(part.state, settled)
        _refuse_repeated_header(table, events.roles, events.sequence, events.item)
        return events

    @classmethod
    def from_coded(cls, rows: pl.DataFrame, settled: Settled) -> Events:
        """From what `settle` left of the table, or from all that it left of some sequences."""
        return cls(
            sequence=Labels(settled.ids, rows["sequence"].to_numpy()),
            time=rows["time"] if "time" in rows else _positions(rows),
            item=Labels(settled.names, rows["item"].to_numpy()),
            sets=rows.get_column(SET, default=None),
            roles=settled.roles,
            dropped=settled.dropped,
            rows=rows["row"].to_numpy() if "row" in rows else None,
            ties=settled.ties,
            numbers=event_numbers(rows) if EVENT in rows else None,
            hints=settled.hints,
            singletons=settled.singletons,
            columns={
                name: Labels(values, rows[KEPT + name].to_numpy())
                for name, values in settled.columns.items()
            },
        )

    def to_frame(self) -> pl.DataFrame:
        """The rows as `finished_log` takes them."""
        frame = pl.DataFrame(
            {
                "sequence": self.sequence.to_series(),
                "time": self.time,
                "item": self.item.to_series(),
            }
        )
        if self.sets is not None:
            frame = frame.with_columns(self.sets.cast(pl.String).alias(SET))
        if self.ties == "order":
            numbers = self._event_numbers()
            numbers = np.arange(len(frame)) if numbers is None else numbers
            frame = frame.with_columns(pl.Series(EVENT, numbers, pl.Int64))
        return frame.with_columns(
            labels.to_series().alias(KEPT + name) for name, labels in self.columns.items()
        )

    def _event_numbers(self) -> Array | None:
        """What tells the events of one time apart, or None if each item stands alone."""
        return self.rows if self.numbers is None else self.numbers.fill_null(0).to_numpy()

    def to_database(self) -> Database:
        clock, ticks = to_ticks(self.time)
        sequence, item, numbers = self.sequence.codes, self.item.codes, self._event_numbers()
        columns = {name: to_column(labels) for name, labels in self.columns.items()}
        if self.time.has_nulls() and columns:  # An empty sequence has values too.
            item = np.where(self.time.is_null().to_numpy(), NO_EVENT, item)
        elif self.time.has_nulls():
            timed = self.time.is_not_null().to_numpy()
            sequence, ticks, item = sequence[timed], ticks[timed], item[timed]
            numbers = None if numbers is None else numbers[timed]
        if numbers is None and self.ties == "together" and not columns:
            sequence, ticks, item = _ordered(sequence, ticks, item)
        else:
            places = np.arange(len(item), dtype=np.int32)
            sequence, ticks, places = _ordered(sequence, ticks, places)
            item, numbers = item[places], None if numbers is None else numbers[places]
            columns = {name: column[places] for name, column in columns.items()}
        names, ids = self.item.values.to_list(), self.sequence.values.to_list()
        return Database.from_rows(
            sequence,
            ticks,
            item,
            names,
            len(ids),
            ties=self.ties,
            row=numbers,
            columns=columns,
            clock=clock,
            ids=ids,
            singletons=self.singletons,
            hints=self.hints,
        )


def _positions(rows: pl.DataFrame) -> pl.Series:
    """The times 1, 2, 3 in each sequence. One whose only row is marked as empty has no events."""
    if "row" in rows:
        position = pl.col("row").rle_id().cast(pl.Int64) + 1
        return rows.select(position.over("sequence")).to_series()
    position = pl.int_range(1, pl.len() + 1).over("sequence")
    if (rows["item"] == ABSENT).any():
        is_event = (pl.col("item") != ABSENT) | (pl.len().over("sequence") > 1)
        position = pl.when(is_event).then(position)
    return rows.select(position).to_series()


def _refuse_repeated_header(table: Table, roles: Roles, sequence: Labels, item: Labels) -> None:
    """Files that were joined end to end hold their header as a row."""
    if not (table.untyped and roles["sequence"] and roles["item"]):
        return
    rows = np.True_
    for labels, name in (sequence, roles["sequence"][0]), (item, roles["item"][0]):
        code = labels.values.index_of(name) if labels.values.dtype == pl.String else None
        if code is None:
            return
        rows = rows & (labels.codes == code)
    if rows.any():
        raise InputError(f"The header of {table.name} occurs again among its rows. Remove it.")


def _ordered(sequence: Array, time: Array, item: Array) -> tuple[Array, Array, Array]:
    """The rows by sequence and time. One packed key sorts several times faster than two columns."""
    ahead = sequence[1:] > sequence[:-1]
    if (ahead | ((sequence[1:] == sequence[:-1]) & (time[1:] >= time[:-1]))).all():
        return sequence, time, item
    first = int(time.min())
    key = time - first
    step = int(np.gcd.reduce(key[:SAMPLE])) or 1
    if step > 1:
        coarse = key // step
        key, step = (coarse, step) if np.array_equal(coarse * step, key) else (key, 1)
        del coarse
    time_bits, item_bits = int(key.max()).bit_length(), (int(item.max()) + 1).bit_length()
    if int(sequence.max()).bit_length() + time_bits + item_bits > 63:
        rows = pl.DataFrame({"s": sequence, "t": time, "i": item}).sort("s", "t", "i")
        return rows["s"].to_numpy(), rows["t"].to_numpy(), rows["i"].to_numpy()
    key |= sequence.astype(np.int64) << time_bits
    key <<= item_bits
    key += item
    key -= ABSENT
    key.sort()
    item = key.astype(np.int32) & np.int32((1 << item_bits) - 1)
    item += ABSENT
    key >>= item_bits
    sequence = (key >> time_bits).astype(np.int32)
    key &= (1 << time_bits) - 1
    key *= step
    key += first
    return sequence, key, item
