"""Rows that are not read yet, with what it takes to point at one of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import attrs
import polars as pl

from seqframe.database import Ties
from seqframe.errors import InputError
from seqframe.reading.foreign import plain_cells, plain_columns
from seqframe.reading.frames import to_polars
from seqframe.reading.items import INTEGER, as_items
from seqframe.reading.layout import Roles

Place = Callable[[int], str]  # says where a row is, as `Table.place` does


@attrs.frozen(eq=False)
class Table:
    """What a reader returns when a bare DataFrame would say too little."""

    frame: pl.LazyFrame
    name: str = "the table"
    first_row: int = 0  # what users call the first row of data
    unit: str = "row"
    from_file: bool = False  # text then loses its surrounding spaces
    untyped: bool = False  # the format has no types, so text may stand for numbers
    na_is_name: bool = False  # even among numbers
    points_may_group: bool = False  # 1.234 may be a thousand and more
    has_date_cells: bool = False  # dates are spelt as in ISO 8601, however a sheet shows them
    faults: Mapping[str, str] = attrs.Factory(dict)  # why a column cannot be used, by its name
    ties: Ties = "together"  # how this format means rows with one time, unless the user says
    hints: tuple[str, ...] = ()  # sentences about what only the user can judge
    # More hints, which depend on the columns' roles and on the rows that a filter keeps.
    advise: Callable[[Roles, pl.Series | None], tuple[str, ...]] | None = None
    parts: tuple[pl.LazyFrame, ...] = ()  # `frame` in pieces, which a cluster may read apart
    start: int = 0  # the rows before this one, if it is itself a part of a table

    @classmethod
    def of(cls, data: Any, name: str) -> Table | None:
        """The table in a reader's result or a user's DataFrame, if it is one."""
        if isinstance(data, Table):
            return data
        with failures(name):
            frame = data if isinstance(data, pl.LazyFrame | pl.DataFrame) else to_polars(data)
            return None if frame is None else cls(plain_columns(frame.lazy()), name)

    @property
    def schema(self) -> dict[str, pl.DataType]:
        with failures(self.name):
            return dict(self.frame.collect_schema())

    def select(self, *columns: pl.Expr, rows: int | None = None) -> pl.DataFrame:
        """Read these columns, of all rows or of the first."""
        if self.faults and rows is None:
            used = {name for cells in columns for name in cells.meta.root_names()}
            if faulty := used & self.faults.keys():
                raise InputError(self.faults[min(faulty)])
        frame = self.frame if rows is None else self.frame.head(rows)
        with failures(self.name):
            return frame.select(*columns).collect(engine="streaming")

    def without_bytes(self) -> Table:
        """With bytes as text, spelt as `Labels.cleaned` spells them."""
        cells = (plain_cells(column(name), dtype) for name, dtype in self.schema.items())
        return attrs.evolve(self, frame=self.frame.select(cells))

    def blank_rows(self) -> pl.Series:
        """Which rows hold nothing at all."""
        cells = (blank(*column) for column in self.schema.items())
        return attrs.evolve(self, faults={}).select(pl.all_horizontal(cells)).to_series()

    def tidy(self) -> pl.DataFrame:
        """All columns of the rows that hold something, with text cleaned as items are."""
        frame = self.select(*map(column, self.schema))
        frame = frame.filter(~pl.all_horizontal(blank(*each) for each in frame.schema.items()))
        if self.from_file:
            frame = frame.with_columns(pl.col(pl.String).str.strip_chars().replace("", None))
        if self.untyped:
            frame = frame.with_columns(map(as_numbers, frame.select(pl.col(pl.String))))
        return frame

    def place(self, row: int) -> str:
        return f"{self.name}, {self.unit} {self.start + row + self.first_row:,}"


def column(name: str) -> pl.Expr:
    """A column by its literal name, which `pl.col` might take for a pattern."""
    if name == "*" or (name.startswith("^") and name.endswith("$")):
        return pl.col(f"^{pl.escape_regex(name)}$")
    return pl.col(name)


def blank(name: str, dtype: pl.DataType) -> pl.Expr:
    """Whether a cell is null, or text with nothing but spaces."""
    cell = column(name)
    return (cell.str.strip_chars() == "").fill_null(True) if dtype == pl.String else cell.is_null()


@contextmanager
def failures(name: str) -> Iterator[None]:
    """Turn Polars' complaints about data into one short error."""
    try:
        yield
    except InputError as error:  # Polars adds its query to one that is raised inside it.
        raise InputError(str(error).partition("\n\n")[0]) from None
    except (
        pl.exceptions.PolarsError,
        pl.exceptions.PanicException,
        OSError,
        OverflowError,
    ) as error:
        problem = str(error).strip().partition("\n")[0][:200].rstrip(".")
        raise InputError(f"Cannot read {name}: {problem}.") from None


def refuse_first(faulty: pl.Series, text: pl.Series, place: Place, problem: str) -> None:
    """Raise for the first faulty cell, if there is one. It is quoted at the {} in `problem`."""
    for row in faulty.arg_true()[:1]:
        raise InputError(f"In {place(row)}, {problem.replace('{}', repr(text[row][:60]), 1)}")


def as_numbers(text: pl.Series) -> pl.Series:
    """The column as numbers if `as_items` would make numbers of it, and else as it is."""
    numbers = text.cast(pl.Float64, strict=False)
    if not 0 < numbers.count() == text.count():
        return text
    if text.str.contains(f"^(?:{INTEGER})$").all():
        return text.cast(pl.Int64)
    items = as_items(text.drop_nulls().unique().to_list())
    return text if isinstance(items[0], str) else numbers
