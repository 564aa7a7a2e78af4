"""Users' DataFrames, and columns of Python values, as Polars has them."""

from __future__ import annotations

import math
import re
import sys
from contextlib import suppress
from datetime import date, time, timedelta
from typing import Any

import numpy as np
import polars as pl

from seqframe.reading.files.header import name_columns
from seqframe.reading.foreign import accept_arrow_types, with_pandas_index

_Column = tuple[str, Any]  # a name and a Series of pandas

_LISTS = (list, tuple, set, frozenset, np.ndarray)
_NO_CONVERSION = (
    TypeError,
    ValueError,
    NotImplementedError,
    ImportError,
    pl.exceptions.PolarsError,
)


def to_polars(data: Any) -> pl.DataFrame | None:
    """Any library's frame, or None if this is no frame."""
    import narwhals as nw

    pandas, arrow = sys.modules.get("pandas"), sys.modules.get("pyarrow")
    dask = sys.modules.get("dask.dataframe")
    if dask and isinstance(data, dask.DataFrame):
        data = data.compute()
    if pandas and isinstance(data, pandas.Series) and _is_timed_series(data):
        data = data.to_frame("item")
    if pandas and isinstance(data, pandas.DataFrame):
        return _from_pandas(data)
    if arrow and isinstance(data, arrow.Table | arrow.RecordBatch):
        return _from_arrow(data)
    frame = nw.from_native(data, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        return to_polars(frame.collect().to_native())
    return frame.to_polars() if isinstance(frame, nw.DataFrame) else None


def mixed_column(name: str, cells: list[Any]) -> pl.Series:
    """Cells of several types. Beside lists, `"a"` is `["a"]`, and beside text, 7 is `"7"`."""
    depth = max(map(_depth, cells), default=0)

    def even(cell: Any, depth: int, leaf: Any) -> Any:
        if cell is None or (isinstance(cell, float) and math.isnan(cell)):
            return None
        if not depth:
            return leaf(cell)
        return [even(each, depth - 1, leaf) for each in (cell if _depth(cell) else [cell])]

    kinds: set[str] = set()
    for cell in cells:
        even(cell, depth, lambda leaf: kinds.add(_kind(leaf)))
    dtype: Any = pl.Float64 if kinds <= {"int", "float"} else pl.String
    if kinds and kinds <= {"int", "long"}:
        dtype = pl.Int128
    leaf: Any = {pl.Int128: int, pl.Float64: float, pl.String: str}[dtype]
    for _ in range(depth):
        dtype = pl.List(dtype)
    return pl.Series(name, [even(cell, depth, leaf) for cell in cells], dtype)


def _kind(leaf: Any) -> str:
    """A value's type. A float would round a "long" integer, and Polars holds no "huge" one."""
    leaf = leaf.item() if isinstance(leaf, np.number) else leaf
    if type(leaf) is int and leaf.bit_length() > 53:
        return "huge" if leaf.bit_length() > 127 else "long"
    return type(leaf).__name__


def _depth(cell: Any) -> int:
    return 1 + max(map(_depth, cell), default=0) if isinstance(cell, _LISTS) else 0


def _from_arrow(table: Any) -> pl.DataFrame:
    """Column by column, so that one which Polars has no type for stops no other."""
    names = name_columns(table.column_names)
    columns = [_arrow_column(*each) for each in zip(names, table.columns, strict=True)]
    return with_pandas_index(pl.LazyFrame(columns), table.schema.pandas_metadata or {}).collect()


def _arrow_column(name: str, cells: Any) -> pl.Series:
    accept_arrow_types()
    if not re.search("decimal256|union|run_end|list_view", str(cells.type)):  # Polars would panic
        with suppress(*_NO_CONVERSION, pl.exceptions.PanicException):
            return pl.Series(name, cells)
    return mixed_column(name, cells.to_pylist())


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Column by column: pandas allows repeated names, mixed types and data in the index."""
    columns = [(str(name), frame.iloc[:, number]) for number, name in enumerate(frame.columns)]
    named, unnamed = _index_columns(frame, columns)
    columns = named + columns + unnamed
    names = name_columns(name for name, _ in columns)
    return pl.DataFrame(
        [_pandas_column(name, cells) for name, (_, cells) in zip(names, columns, strict=True)]
    )


def _index_columns(frame: Any, columns: list[_Column]) -> tuple[list[_Column], list[_Column]]:
    """The index's levels that hold data: those with a name or with times, and the others."""
    named: list[_Column] = []
    unnamed: list[_Column] = []
    taken = {name for name, _ in columns}
    for number, name in enumerate(frame.index.names):
        level = frame.index.get_level_values(number)
        last = number == frame.index.nlevels - 1
        # Whole numbers count the rows, unless they repeat and no column could be the sequence.
        may_be_ids = frame.index.nlevels == len(columns) == 1 and not level.is_unique
        if name is None and last and level.dtype.kind in "iu" and not may_be_ids:
            continue
        values = level.to_series(index=frame.index)
        if name is None and _holds_times(level):
            if any(values.equals(cells) for _, cells in columns):
                continue
            name = "time"
        if name is None:
            unnamed.append(("index", values))
        elif str(name) not in taken:
            named.append((str(name), values))
        elif not any(values.equals(cells) for other, cells in columns if other == str(name)):
            named.append((f"[{name}]", values))  # it fits the same role, so the user has to choose
    return named, unnamed


def _holds_times(level: Any) -> bool:
    kinds = (date, time, timedelta, np.datetime64, sys.modules["pandas"].Period)
    return any(isinstance(value, kinds) for value in level.dropna()[:1])


def _is_timed_series(series: Any) -> bool:
    """Whether a Series holds single items under an index with times."""
    levels = map(series.index.get_level_values, range(series.index.nlevels))
    return any(map(_holds_times, levels)) and not any(map(_depth, series))


def _pandas_column(name: str, values: Any) -> pl.Series:
    if values.dtype == "category" and values.cat.categories.inferred_type != "string":
        codes = pl.Series(values.cat.codes.to_numpy()).replace(-1, None)
        return _pandas_column(name, values.cat.categories.to_series()).gather(codes)
    if values.dtype == object and _holds_times(values.array):
        values = values.infer_objects()
    kind = str(values.dtype)
    if kind.startswith("period"):
        values = values.dt.start_time
    if getattr(values.dtype, "tz", None):
        values = values.dt.tz_convert("UTC")
    if kind.endswith("[pyarrow]"):
        return _arrow_column(name, values.array.__arrow_array__())
    if values.dtype != object and not kind.startswith(("interval", "complex")):
        with suppress(*_NO_CONVERSION):  # such as without PyArrow
            return pl.Series(name, values)
    cells = values.astype(object).where(values.notna(), None).tolist()
    types = set(map(type, cells)) - {type(None)}
    if types <= {str}:
        return pl.Series(name, cells, pl.String)
    if types in ({date}, {time}, {bytes}):
        return pl.Series(name, cells)
    return mixed_column(name, cells)
