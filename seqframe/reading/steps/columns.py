"""Read a table's sequence, time and item cells in one pass, without holding their text."""

from __future__ import annotations

import polars as pl

from seqframe.errors import InputError
from seqframe.reading.foreign import plain_cells
from seqframe.reading.labels import Labels
from seqframe.reading.layout import EMPTY, EVENT, SET, Layout, Roles
from seqframe.reading.table import Table, column
from seqframe.reading.times.parsing import SAMPLE, join_times, shortcut

_TO_KEEP = "value to keep"  # the role of a kept column, as errors name it


def read_columns(
    table: Table, layout: Layout, roles: Roles, kept: dict[str, str], shortcuts: bool
) -> pl.DataFrame:
    """The roles' and the kept columns, with labels compact and times ready for `parse_times`.

    With `shortcuts`, one that the first rows suggest is tried. If a later cell defeats it, that
    column is read again the general way.
    """
    schema = table.schema
    raw = {role: _joined(table, role, names) for role, names in roles.items() if names}
    raw |= {key: _joined(table, _TO_KEEP, [source]) for key, source in kept.items()}
    sample = _select(table, raw, SAMPLE)
    general = {"item": pl.int_range(pl.len(), dtype=pl.UInt32)}
    quick = {}
    for role, cells in raw.items():
        dtype = sample[role].dtype
        general[role] = (
            cells if role == "time" or dtype == pl.List else Labels.compact(cells, dtype)
        )
        if not shortcuts or role in kept:
            continue
        if role == "time":
            quick[role] = shortcut(cells, sample[role], table, layout)
        elif table.untyped and dtype == pl.String:
            numbers = sample.select(Labels.shortcut(pl.col(role))).to_series()
            if 0 < numbers.count() == sample[role].count():
                quick[role] = Labels.shortcut(cells)
    if EMPTY in schema:
        marks = column(EMPTY).cast(pl.String).str.strip_chars().str.to_lowercase()
        general[EMPTY] = marks.is_in(["true", "1"]).fill_null(False)
    if EVENT in schema and layout.ties == "order" and roles["time"]:
        general[EVENT] = _whole_numbers(column(EVENT), schema[EVENT])
    if SET in schema:
        general[SET] = Labels.compact(column(SET), pl.String())

    tried = {role: cells for role, cells in quick.items() if cells is not None}
    written = {f"{role} written": raw[role].is_not_null() for role in tried}
    found = _select(table, general | tried | written)
    failed = [r for r in tried if found.drop_in_place(f"{r} written").sum() > found[r].count()]
    if failed:
        found = found.with_columns(_select(table, {role: general[role] for role in failed}))
    return found


def unjoined_items(table: Table, names: list[str], items: pl.Series) -> pl.DataFrame | None:
    """Each joined item beside its cells, if some of those hold a + themselves."""
    if len(names) < 2 or not (items.str.count_matches("+", literal=True) >= len(names)).any():
        return None
    words = {
        f"cell {number}": _joined(table, "item", [name]).cast(pl.String).str.strip_chars()
        for number, name in enumerate(names)
    }
    return _select(table, {"item": _joined(table, "item", names), **words}).unique()


def _whole_numbers(cells: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    """Null for whatever is none. pandas writes 2.0 for 2 in a column that has gaps."""
    if not dtype.is_integer():
        cells = cells.cast(pl.String).str.strip_chars().str.strip_suffix(".0")
    return cells.cast(pl.Int64, strict=False)


def _select(table: Table, columns: dict[str, pl.Expr], rows: int | None = None) -> pl.DataFrame:
    return table.select(*(cells.alias(name) for name, cells in columns.items()), rows=rows)


def _joined(table: Table, role: str, names: list[str]) -> pl.Expr:
    parts = []
    for name in names:
        dtype = table.schema[name]
        if role in ("item", _TO_KEEP) and len(names) == 1 and isinstance(dtype, pl.List | pl.Array):
            return column(name).cast(pl.List(dtype.inner))
        if role != "time" and len(names) == 1 and dtype == pl.Binary:
            return column(name)  # `Labels.cleaned` spells them, as it sees all parts
        if dtype.is_nested() and not isinstance(dtype, pl.BaseExtension):
            raise InputError(
                f"The column {name!r} of {table.name} holds {dtype}, which is no {role}."
            )
        parts.append((plain_cells(column(name), dtype), dtype))
    if len(parts) == 1:
        return parts[0][0]
    if role == "time":
        return join_times(parts)
    words = [cells.cast(pl.String).str.strip_chars() for cells, _ in parts]
    return pl.concat_str(words, separator="+")
