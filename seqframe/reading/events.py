"""From a table to its sequence, time and item columns, and from those to a database."""

from __future__ import annotations

from typing import Unpack

import attrs
import numpy as np
import polars as pl

from seqframe.arrays import Array
from seqframe.database import NO_EVENT, Column, Database
from seqframe.errors import InputError
from seqframe.reading.kept import KEPT
from seqframe.reading.keywords import ReadKeywords
from seqframe.reading.labels import ABSENT, Labels
from seqframe.reading.layout import EVENT, SET, Layout, Roles
from seqframe.reading.logs import event_numbers, finished_log
from seqframe.reading.sources import Data, log_hints, open_table
from seqframe.reading.steps.settling import OnePart, Settled, settle
from seqframe.reading.table import Table
from seqframe.reading.times.parsing import SAMPLE, to_ticks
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

    coded: pl.DataFrame  # as `code_piece` makes them, and with times
    settled: Settled

    @classmethod
    def of(
        cls,
        table: Table,
        layout: Layout,
        wanted: pl.Series | None = None,
        roles: Roles | None = None,
    ) -> Events:
        """Of all rows or the `wanted` ones. If `roles` name no item, each row's number is one."""
        part = OnePart(table)
        settled = settle(part, table, layout, roles, wanted)
        _refuse_repeated_header(table, part.state, settled)
        return cls.from_coded(part.state, settled)

    @classmethod
    def from_coded(cls, rows: pl.DataFrame, settled: Settled) -> Events:
        """From what `settle` left of the table, or from all that it left of some sequences."""
        return cls(rows if "time" in rows else rows.with_columns(time=_positions(rows)), settled)

    @property
    def hints(self) -> tuple[str, ...]:
        return self.settled.hints

    @property
    def rows(self) -> Array | None:
        """If the table's rows held lists, which of them each item came from."""
        return self.coded["row"].to_numpy() if "row" in self.coded else None

    def to_frame(self) -> pl.DataFrame:
        """The rows as `finished_log` takes them."""
        coded, settled = self.coded, self.settled
        frame = coded.select(
            "sequence", "time", "item", pl.selectors.by_name(SET, require_all=False)
        )
        if settled.ties == "order":
            numbers = self._event_numbers()
            numbers = np.arange(len(frame)) if numbers is None else numbers
            frame = frame.with_columns(pl.Series(EVENT, numbers, pl.Int64))
        labelled = {"sequence": settled.ids, "item": settled.names}
        labelled |= {KEPT + name: values for name, values in settled.columns.items()}
        return frame.with_columns(
            Labels(values, coded[key].to_numpy()).to_series().alias(key)
            for key, values in labelled.items()
        )

    def _event_numbers(self) -> Array | None:
        """What tells the events of one time apart, or None if each item stands alone."""
        if EVENT in self.coded:
            return event_numbers(self.coded).fill_null(0).to_numpy()
        return self.rows

    def to_database(self) -> Database:
        coded, settled, time = self.coded, self.settled, self.coded["time"]
        clock, ticks = to_ticks(time)
        sequence, item = coded["sequence"].to_numpy(), coded["item"].to_numpy()
        numbers = self._event_numbers()
        columns = {
            name: Column(values.to_numpy(), coded[KEPT + name].to_numpy())
            for name, values in settled.columns.items()
        }
        if time.has_nulls() and columns:  # An empty sequence has values too.
            item = np.where(time.is_null().to_numpy(), NO_EVENT, item)
        elif time.has_nulls():
            timed = time.is_not_null().to_numpy()
            sequence, ticks, item = sequence[timed], ticks[timed], item[timed]
            numbers = None if numbers is None else numbers[timed]
        if numbers is None and settled.ties == "together" and not columns:
            sequence, ticks, item = _ordered(sequence, ticks, item)
        else:
            places = np.arange(len(item), dtype=np.int32)
            sequence, ticks, places = _ordered(sequence, ticks, places)
            item, numbers = item[places], None if numbers is None else numbers[places]
            columns = {name: column[places] for name, column in columns.items()}
        names, ids = settled.names.to_list(), settled.ids.to_list()
        return Database.from_rows(
            sequence,
            ticks,
            item,
            names,
            len(ids),
            ties=settled.ties,
            row=numbers,
            columns=columns,
            clock=clock,
            ids=ids,
            singletons=settled.singletons,
            hints=settled.hints,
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


def _refuse_repeated_header(table: Table, coded: pl.DataFrame, settled: Settled) -> None:
    """Files that were joined end to end hold their header as a row."""
    codes = {}
    for role, values in ("sequence", settled.ids), ("item", settled.names):
        if not (table.untyped and settled.roles[role] and values.dtype == pl.String):
            return
        codes[role] = values.index_of(settled.roles[role][0])
    if None not in codes.values() and len(coded.filter(**codes)):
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
