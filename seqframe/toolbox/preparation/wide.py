"""A wide table: a row for each sequence and time, and a column for each thing measured."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import polars as pl

from seqframe.errors import InputError
from seqframe.reading import EVENT, Events, Layout, Table, parse_numbers
from seqframe.reading.foreign import plain_cells
from seqframe.reading.kept import kept_among
from seqframe.reading.layout import find_column
from seqframe.reading.numbers import holds_numbers, present
from seqframe.reading.table import column


@attrs.frozen(eq=False)
class Readings:
    """`rows` of sequence, time and perhaps an item, in that order, with their `numbers`."""

    name: str
    rows: pl.DataFrame
    numbers: dict[str, pl.Series]

    @classmethod
    def of(
        cls,
        table: Table,
        layout: Layout,
        columns: Sequence[str] | None,
        wanted: pl.Series | None = None,
    ) -> Readings:
        """The given numeric columns or all that are not kept, of every row or the `wanted` ones."""
        names = list(table.schema)
        chosen = {name: find_column(name, names, table.name) for name in columns or ()}
        cells = table.select(*map(column, names))
        roles, free = layout.match([n for n in names if n not in chosen.values()], table.name)
        numeric = [name for name in free if _numeric(cells[name])]
        if numeric == free:
            roles.setdefault("sequence", [])
        roles.setdefault("item", [])
        layout.require(roles, names, table.name)
        carried = layout.kept(names, table.name).values()
        chosen = chosen or {name: name for name in numeric if name not in carried}
        if not chosen:
            raise InputError(f"{table.name} has no column of numbers to discretise.")

        events = Events.of(table, layout, wanted, {**roles, "item": []})
        rows = events.to_frame().sort("sequence", "time", maintain_order=True)
        places = rows["item"]
        repeated = rows.select("sequence", "time").is_duplicated()
        if repeated.any() and not roles["sequence"] and layout.sequence is None:
            raise InputError(
                f"In {table.place(places.filter(repeated)[1])}, a time is repeated. Add --sequence "
                "COL if the table holds several sequences, and else --one-stream."
            )
        item = pl.lit(None, pl.String)
        if roles["item"]:
            parts = [_items(cells[name].gather(places)) for name in roles["item"]]
            item = pl.concat_str(parts, separator="+")
        numbers = {}
        for name, found in chosen.items():
            values = cells[found].clear(len(cells)).scatter(places, cells[found].gather(places))
            values = parse_numbers(values, layout.decimal, table.place, table.points_may_group)
            numbers[name] = values.gather(places)
        kept = [name for name in ("sequence", "time", "item", EVENT) if name in rows]
        kept += kept_among(rows.columns)
        return cls(table.name, rows.with_columns(item=item).select(kept), numbers)


def _items(cells: pl.Series) -> pl.Series:
    cells = cells.to_frame().select(plain_cells(pl.first(), cells.dtype)).to_series()
    return cells.cast(pl.String).str.strip_chars().replace("", None)


def _numeric(cells: pl.Series) -> bool:
    if cells.dtype != pl.String:
        return cells.dtype.is_numeric() or cells.dtype == pl.Null
    return holds_numbers(present(cells))
