"""From a table to its sequence, time and item columns, and from those to a database."""

from __future__ import annotations

import logging
from functools import reduce
from typing import Any

import attrs
import numpy as np
import polars as pl

from seqframe.arrays import Array, Mask
from seqframe.database import Database, Ties
from seqframe.errors import InputError, OptionError
from seqframe.reading import nested
from seqframe.reading.columns import read_columns
from seqframe.reading.labels import ABSENT, Labels
from seqframe.reading.layout import EMPTY, EVENT, SET, Layout, Roles
from seqframe.reading.sources import open_table
from seqframe.reading.table import Table, column
from seqframe.reading.times import SAMPLE, may_be_times, to_ticks

log = logging.getLogger("seqframe")


def read_events(source: Any, *, format: Any = None, **options: Any) -> pl.DataFrame:
    """A table's clean columns `sequence`, `time` and `item`, in the order of its rows.

    It takes the keywords of `read`, and `read` gives the same database for its result.
    """
    return Events.of(*open_table(source, format, options)).to_frame()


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

    @classmethod
    def of(cls, table: Table, layout: Layout, wanted: pl.Series | None = None) -> Events:
        """The events of a table's rows, or of the `wanted` ones."""
        if lists := nested.sequence_column(table, layout):
            flat, roles = nested.flatten(table, lists, layout, wanted)
            plain = Layout("sequence", "time", "item", layout.missing, time_format="number")
            plain = attrs.evolve(plain, ties=layout.ties)
            return attrs.evolve(cls.of(flat, plain), roles=roles)
        roles = layout.roles(
            list(table.schema),
            table.name,
            lambda name: may_be_times(table.select(column(name), rows=SAMPLE).to_series()),
        )
        if not roles["item"]:
            raise OptionError("item must name a column.")
        return cls.from_columns(table, layout, roles, wanted)

    @classmethod
    def from_columns(
        cls, table: Table, layout: Layout, roles: Roles, wanted: pl.Series | None
    ) -> Events:
        """As `of`, with the roles settled. With no item column, each row's number is its item."""
        table = attrs.evolve(table, na_is_name=table.na_is_name or layout.missing == "name")
        cells = read_columns(table, layout, roles, wanted)
        rows = len(cells)
        sequence = Labels(pl.Series([1] if rows else [], dtype=pl.Int64), np.zeros(rows, np.int32))
        if roles["sequence"]:
            sequence = Labels.of(cells.drop_in_place("sequence"), table)
        time = cells["time"] if roles["time"] else None
        sets = cells.get_column(SET, default=None)
        ties = layout.ties or ("order" if EVENT in cells else table.ties)
        numbers = cells.get_column(EVENT, default=None) if ties == "order" else None
        empty = cells[EMPTY].to_numpy() if EMPTY in cells else np.zeros(rows, np.bool_)
        itemsets = cells["item"] if cells["item"].dtype == pl.List else None
        item = Labels.of(cells["item"], table) if itemsets is None else nested.stand_in(itemsets)
        del cells

        absent = {
            "sequence": sequence.codes == ABSENT,
            "time": ~empty & (time is not None and time.is_null().to_numpy()),
            "item": ~empty & (item.codes == ABSENT),
        }
        if numbers is not None and time is not None:
            absent["event number"] = (numbers.is_null() & time.is_not_null()).to_numpy()
        keep, dropped = _complete_rows(
            table, layout, roles, absent, wanted, sequence.marker or item.marker
        )
        if keep is not None:
            sequence, item = sequence.keep(keep), item.keep(keep)
            time, sets, itemsets, numbers = (
                c if c is None else c.filter(keep) for c in (time, sets, itemsets, numbers)
            )
        _refuse_repeated_header(table, roles, sequence, item)
        if time is None:
            places = pl.int_range(1, pl.len() + 1).over("s")
            time = pl.DataFrame({"s": sequence.codes}).select(places).to_series()
            numbers = None
        owners = None
        if itemsets is not None:
            owners, item = nested.members(itemsets, table)
            sequence, time = Labels(sequence.values, sequence.codes[owners]), time.gather(owners)
            sets, numbers = None, None if numbers is None else numbers.gather(owners)
        sequence, item = sequence.typed(table), item.typed(table)
        return cls(sequence, time, item, sets, roles, dropped, owners, ties, numbers, table.hints)

    def to_frame(self) -> pl.DataFrame:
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
        return mark_empty(frame)

    def _event_numbers(self) -> Array | None:
        """What tells the events of one time apart, or None if each item stands alone."""
        return self.rows if self.numbers is None else self.numbers.fill_null(0).to_numpy()

    def to_database(self) -> Database:
        clock, ticks = to_ticks(self.time)
        sequence, item, numbers = self.sequence.codes, self.item.codes, self._event_numbers()
        if self.time.has_nulls():
            timed = self.time.is_not_null().to_numpy()
            sequence, ticks, item = sequence[timed], ticks[timed], item[timed]
            numbers = None if numbers is None else numbers[timed]
        if numbers is None and self.ties == "together":
            sequence, ticks, item = _ordered(sequence, ticks, item)
        else:
            places = np.arange(len(item), dtype=np.int32)
            sequence, ticks, places = _ordered(sequence, ticks, places)
            item, numbers = item[places], None if numbers is None else numbers[places]
        names, ids = self.item.values.to_list(), self.sequence.values.to_list()
        singletons = []
        if self.sets is not None:
            pairs = pl.DataFrame({"set": self.sets.cast(pl.String), "code": self.item.codes})
            pairs = pairs.filter(pl.col("code") != ABSENT, pl.col("set") != "").unique()
            sets = pairs.sort("code").group_by("set", maintain_order=True).agg("code")["code"]
            singletons = [tuple(names[code] for code in codes) for codes in sets.to_list()]
        return Database.from_rows(
            sequence,
            ticks,
            item,
            names,
            len(ids),
            ties=self.ties,
            row=numbers,
            clock=clock,
            ids=ids,
            singletons=tuple(singletons),
            hints=self.hints,
        )


def mark_empty(frame: pl.DataFrame) -> pl.DataFrame:
    """Say that the rows without an item are meant, if there are any."""
    if not frame["item"].has_nulls():
        return frame.drop(EMPTY, strict=False)
    return frame.with_columns(pl.col("item").is_null().alias(EMPTY))


def _complete_rows(
    table: Table,
    layout: Layout,
    roles: Roles,
    absent: dict[str, Mask],
    wanted: pl.Series | None,
    marker: str | None,
) -> tuple[Mask | None, int]:
    """The rows to keep (None for all), and how many that held something are dropped."""
    lacking = reduce(np.logical_or, absent.values())
    chosen = np.True_ if wanted is None else wanted.to_numpy()
    if not (lacking & chosen).any():
        return None if wanted is None else wanted.to_numpy(), 0
    faulty = lacking & chosen & ~table.blank_rows().to_numpy()
    counts = {role: np.count_nonzero(rows & faulty) for role, rows in absent.items()}
    causes = " and ".join(
        f"{count:,} with no {role} ({' '.join(roles.get(role, [EVENT]))})"
        for role, count in counts.items()
        if count
    )
    dropped = int(np.count_nonzero(faulty))
    if dropped and layout.missing != "drop":
        raise InputError(
            f"Some of the {len(faulty):,} rows are incomplete: {causes}. The first is in "
            f"{table.place(int(faulty.argmax()))}. Fill them in, or add --missing drop."
            + f" If {marker} is a real name, add --missing name."
            * bool(marker)
        )
    if dropped:
        log.warning("Dropped %s of %s rows: %s.", f"{dropped:,}", f"{len(faulty):,}", causes)
    return ~lacking & chosen, dropped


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
