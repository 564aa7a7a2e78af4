"""Users' DataFrames, and columns of Python values, as Polars has them."""

from __future__ import annotations

import math
import sys
from typing import Any

import numpy as np
import polars as pl

from seqframe.reading.header import name_columns

_LISTS = (list, tuple, set, frozenset, np.ndarray)


def to_polars(data: Any) -> pl.DataFrame | None:
    """Any library's frame, or None if this is no frame."""
    import narwhals as nw

    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        return _from_pandas(data)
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

    kinds: set[type] = set()
    for cell in cells:
        even(cell, depth, lambda leaf: kinds.add(type(_native(leaf))))
    dtype: Any = pl.Int128 if kinds == {int} else pl.Float64 if kinds <= {int, float} else pl.String
    leaf: Any = {pl.Int128: int, pl.Float64: float, pl.String: str}[dtype]
    for _ in range(depth):
        dtype = pl.List(dtype)
    return pl.Series(name, [even(cell, depth, leaf) for cell in cells], dtype)


def _native(leaf: Any) -> Any:
    return leaf.item() if isinstance(leaf, np.number) else leaf


def _depth(cell: Any) -> int:
    return 1 + max(map(_depth, cell), default=0) if isinstance(cell, _LISTS) else 0


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Column by column: pandas allows repeated names, mixed types and data in the index."""
    if frame.index.name is None and frame.index.dtype.kind == "M":
        frame = frame.rename_axis("time")
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    columns = []
    for number, name in enumerate(name_columns(map(str, frame.columns))):
        values = frame.iloc[:, number]
        if str(values.dtype).startswith("period"):
            values = values.dt.start_time
        if values.dtype != object:
            try:
                columns.append(pl.Series(name, values))
                continue
            except (TypeError, ValueError, NotImplementedError, ImportError):  # not for PyArrow
                pass
        cells = values.astype(object).where(values.notna(), None).tolist()
        plain = set(map(type, cells)) <= {str, type(None)}
        columns.append(pl.Series(name, cells, pl.String) if plain else mixed_column(name, cells))
    return pl.DataFrame(columns)
