"""The three steps that read one part of a table: `read_piece`, `check_piece` and `code_piece`.

Each returns the part's new state and a report. A step decides nothing that depends on other
parts: `settling` does that from the reports, and tells the next step.
"""

from __future__ import annotations

from functools import reduce
from typing import Any

import attrs
import numpy as np
import polars as pl

from seqframe.arrays import Array, Codes, Mask
from seqframe.errors import InputError
from seqframe.reading import nested
from seqframe.reading.kept import KEPT
from seqframe.reading.labels import ABSENT, Labels, recoded
from seqframe.reading.layout import EMPTY, EVENT, SET, Layout, Roles
from seqframe.reading.period import extremes, in_period
from seqframe.reading.schemas import converted
from seqframe.reading.steps.columns import read_columns, unjoined_items
from seqframe.reading.steps.witnesses import choose_witnesses, parse_among
from seqframe.reading.table import Table
from seqframe.reading.times.parsing import parse_times, to_ticks


@attrs.frozen(eq=False)
class Piece:
    """A part of a table while it is read."""

    table: Table
    layout: Layout
    sequence: Labels
    item: Labels  # for each row, or for each member of the rows' lists
    columns: dict[str, Labels]  # the kept ones, each as long as `item`
    cells: pl.DataFrame  # the time and the optional columns, where the table has them
    owners: Array | None  # the row of each member
    sizes: pl.Series | None  # of the rows' lists
    origins: Array | None  # where whole sequences were flattened, the row that each came from
    keep: Mask | None  # None stands for all rows


@attrs.frozen(eq=False)
class Found:
    """What `read_piece` reports."""

    rows: int
    skipped: int
    values: dict[str, pl.Series]  # the distinct ids, items and kept values, as written
    witnesses: pl.DataFrame | None
    unjoined: pl.DataFrame | None  # items of several columns, beside the cells that made them


@attrs.frozen(eq=False)
class Checked:
    """What `check_piece` reports."""

    dropped: int  # rows that hold something, but not all that an event needs
    lacking: dict[str, int]  # how many of them lack each role
    first_dropped: str | None
    kept: int  # rows, of the table as it was given
    longest_list: int
    used: dict[str, Mask]  # which of the written values the kept rows hold
    time_type: pl.DataType | None
    reading: list[Any]  # of the witnesses
    extremes: list[Any]  # under a period: the first and last time, in it or not


def read_piece(
    table: Table,
    *,
    layout: Layout,
    roles: Roles,
    kept: dict[str, str],
    whole_sequences: bool,
    wanted: pl.Series | None,
    alone: bool,
) -> tuple[Piece, Found]:
    """Read the cells. If the part is not `alone`, its first rows say nothing about the rest."""
    origins, skipped = None, 0
    if whole_sequences:
        table, origins, skipped = nested.flatten(table, roles, kept, wanted)
        layout = layout if roles["time"] else Layout(time_format="number", ties=layout.ties)
        roles, kept, wanted = nested.FLAT_ROLES, {key: key for key in kept}, None
    cells = read_columns(table, layout, roles, kept, shortcuts=alone)
    rows = len(cells)

    sequence = Labels(pl.Series([1] if rows else [], dtype=pl.Int64), np.zeros(rows, np.int32))
    if roles["sequence"]:
        sequence = Labels.as_written(cells.drop_in_place("sequence"))
    owners = sizes = None
    if cells["item"].dtype == pl.List:
        sizes = cells["item"].list.len()
        owners, item = nested.members(cells.drop_in_place("item"), table)
    else:
        item = Labels.as_written(cells.drop_in_place("item"))
    columns = {
        key: _by_item(cells.drop_in_place(key), table, owners, sizes, wanted) for key in kept
    }
    if wanted is not None and roles["time"]:
        cells = cells.with_columns(pl.when(wanted).then(pl.col("time")).alias("time"))

    witnesses = None
    if not alone:
        # A cluster may run this step again, and the values must then have the same codes.
        sequence, item = sequence.in_order(), item.in_order()
        columns = {key: labels.in_order() for key, labels in columns.items()}
        if roles["time"]:
            witnesses = choose_witnesses(cells.select("time", row=pl.int_range(pl.len())))
    keep = None if wanted is None else wanted.to_numpy()
    piece = Piece(table, layout, sequence, item, columns, cells, owners, sizes, origins, keep)
    values = {"sequence": sequence.values, "item": item.values}
    values |= {key: labels.values for key, labels in columns.items()}
    unjoined = unjoined_items(table, roles["item"], item.values)
    return piece, Found(rows, skipped, values, witnesses, unjoined)


def check_piece(
    piece: Piece, *, start: int, codes: dict[str, Codes], witnesses: pl.DataFrame | None
) -> tuple[Piece, Checked]:
    """Parse the times and find the incomplete rows. The `codes` tell which values are blank."""
    table, cells = attrs.evolve(piece.table, start=start), piece.cells
    reading: list[Any] = []
    if "time" in cells:
        if witnesses is None:
            times = parse_times(cells["time"], table, piece.layout)
        else:
            times, reading = parse_among(cells["time"], witnesses, table, piece.layout)
        cells = cells.with_columns(times.rechunk().alias("time"))
    piece = attrs.evolve(piece, table=table, cells=cells)
    bounds: list[Any] = []
    if piece.layout.has_period:
        piece, bounds = _in_period(piece)

    absent = _absent_cells(piece, codes)
    incomplete = reduce(np.logical_or, absent.values())
    if piece.keep is not None:
        incomplete = incomplete & piece.keep
    dropped, lacking, first_dropped = 0, {}, None
    if incomplete.any():
        faulty = incomplete & ~table.blank_rows().to_numpy()
        dropped = int(np.count_nonzero(faulty))
        lacking = {role: int(np.count_nonzero(rows & faulty)) for role, rows in absent.items()}
        first_dropped = table.place(int(faulty.argmax())) if dropped else None
        keep = ~incomplete if piece.keep is None else piece.keep & ~incomplete
        piece = attrs.evolve(piece, keep=keep)
    _refuse_blank_members(piece, codes["item"])

    used = {"sequence": piece.sequence.used(piece.keep), "item": piece.item.used(_kept(piece))}
    used |= {key: labels.used(_kept(piece)) for key, labels in piece.columns.items()}
    longest: Any = 0 if piece.sizes is None else piece.sizes.max() or 0
    time_type = cells.schema.get("time")
    kept = _count_kept(piece)
    report = Checked(
        dropped, lacking, first_dropped, kept, longest, used, time_type, reading, bounds
    )
    return piece, report


def _in_period(piece: Piece) -> tuple[Piece, list[Any]]:
    """Without the rows of other times and of empty sequences, and the first and last time."""
    cells = piece.cells
    timed = cells["time"].is_not_null().to_numpy()
    keep = ~timed  # These are reported as incomplete.
    if EMPTY in cells:
        keep &= ~cells[EMPTY].to_numpy()
    clock, ticks = to_ticks(cells["time"])
    if timed.any():
        keep[timed] = in_period(clock, ticks[timed], piece.layout)
    if piece.keep is not None:
        keep &= piece.keep
    return attrs.evolve(piece, keep=keep), extremes(clock, ticks[timed])


def code_piece(
    piece: Piece, *, codes: dict[str, Codes], time_type: pl.DataType | None
) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    """A row for each item, with the whole table's `codes`. It reports the members of sets.

    Where the table's rows held lists, the column `row` says which of them each item came from.
    """
    sequence = pl.Series("sequence", recoded(piece.sequence.codes, codes["sequence"]))
    rows = pl.DataFrame([sequence, *piece.cells.drop(EMPTY, strict=False)])
    if time_type is not None:
        rows = rows.with_columns(converted(rows["time"], time_type, piece.table.name))
    if piece.owners is not None:
        rows = rows[piece.owners].with_columns(row=piece.owners + piece.table.start)
    rows = rows.with_columns(item=recoded(piece.item.codes, codes["item"]))
    for key, labels in piece.columns.items():
        rows = rows.with_columns(pl.Series(key, recoded(labels.codes, codes[key])))
    if (kept := _kept(piece)) is not None:
        rows = rows.filter(kept)
    if SET not in rows:
        return rows, None
    rows = rows.with_columns(pl.col(SET).cast(pl.String))
    return rows, rows.select(SET, "item").unique()


def _by_item(
    cells: pl.Series,
    table: Table,
    owners: Array | None,
    sizes: pl.Series | None,
    wanted: pl.Series | None,
) -> Labels:
    """A kept column's value for each item. A row's items share its value, or each has its own."""
    if cells.dtype != pl.List:
        labels = Labels.as_written(cells)
        return labels if owners is None else attrs.evolve(labels, codes=labels.codes[owners])
    name = cells.name.removeprefix(KEPT)
    if owners is None or sizes is None:
        raise InputError(
            f"The column {name!r} of {table.name} holds lists, but the items are no lists. "
            "Give each row one value."
        )
    unequal = cells.list.len().fill_null(0) != sizes.fill_null(0)
    faulty = unequal & sizes.is_not_null()
    for row in (faulty if wanted is None else faulty & wanted).arg_true()[:1]:
        raise InputError(
            f"In {table.place(row)}, {name!r} does not list one value for each of the "
            f"{sizes[row]:,} items. Give each item one."
        )
    own_owners, labels = nested.members(cells, table)
    fits = ~unequal.to_numpy()
    codes = np.full(len(owners), ABSENT, np.int32)
    codes[fits[owners]] = labels.codes[fits[own_owners]]
    return attrs.evolve(labels, codes=codes)


def _absent_cells(piece: Piece, codes: dict[str, Codes]) -> dict[str, Mask]:
    """For each thing that an event needs, the rows that lack it."""
    cells = piece.cells
    needed = ~cells[EMPTY].to_numpy() if EMPTY in cells else np.True_
    absent = {"sequence": _is_blank(piece.sequence, codes["sequence"])}
    if "time" in cells:
        absent["time"] = needed & cells["time"].is_null().to_numpy()
    if piece.sizes is None:
        absent["item"] = needed & _is_blank(piece.item, codes["item"])
    else:
        absent["item"] = needed & piece.sizes.is_null().to_numpy()
    if EVENT in cells:
        absent[EVENT] = (cells[EVENT].is_null() & cells["time"].is_not_null()).to_numpy()
    return absent


def _is_blank(labels: Labels, codes: Codes) -> Mask:
    """Which rows hold nothing, or a value to which the whole table gives no code."""
    blank = codes == ABSENT
    return np.append(blank, True)[labels.codes] if blank.any() else labels.codes == ABSENT


def _refuse_blank_members(piece: Piece, codes: Codes) -> None:
    if piece.owners is None or piece.sizes is None:
        return
    filled = piece.sizes.fill_null(0).to_numpy() > 0
    if piece.keep is not None:
        filled &= piece.keep
    faulty = _is_blank(piece.item, codes) & filled[piece.owners]
    if faulty.any():
        place = piece.table.place(int(piece.owners[faulty.argmax()]))
        raise InputError(f"In {place}, a list of items holds a null or a blank. Remove it.")


def _kept(piece: Piece) -> Mask | None:
    """Which entries of `item` are kept."""
    return piece.keep if piece.keep is None or piece.owners is None else piece.keep[piece.owners]


def _count_kept(piece: Piece) -> int:
    if piece.origins is None:
        return len(piece.sequence.codes) if piece.keep is None else int(piece.keep.sum())
    origins = piece.origins if piece.keep is None else piece.origins[piece.keep]
    return int(np.count_nonzero(np.diff(origins, prepend=-1)))
