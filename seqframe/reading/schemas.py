"""Give the parts of a table the same columns and types, without changing a value."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, TypeAlias

import polars as pl

from seqframe.errors import InputError
from seqframe.reading.foreign import bytes_as_text
from seqframe.reading.nested import list_depth
from seqframe.reading.table import column

Schema: TypeAlias = Mapping[str, pl.DataType]

_TIME_UNITS = ("ms", "us", "ns")  # from coarse to fine
_TEXT = (pl.String, pl.Categorical, pl.Enum)


def common_schema(schemas: Iterable[Schema]) -> Schema:
    """Every column that some part has, with a type that can hold it in all."""
    types = defaultdict(list)
    for schema in schemas:
        for name, dtype in schema.items():
            types[name].append(dtype)
    return {name: common_type(each) for name, each in types.items()}


def common_type(types: list[Any]) -> Any:
    """A type for values of all these types. Where there is none, `converted` refuses the values."""
    types = [dtype for dtype in dict.fromkeys(types) if dtype != pl.Null]
    if len(types) <= 1:
        return types[0] if types else pl.Null()
    if any(map(list_depth, types)):
        return pl.List(
            common_type([dtype.inner if list_depth(dtype) else dtype for dtype in types])
        )
    if all(dtype.is_integer() for dtype in types):
        wide = any(dtype in (pl.UInt64, pl.Int128, pl.UInt128) for dtype in types)
        return pl.Int128() if wide else pl.Int64()
    if all(dtype.is_integer() or dtype.is_decimal() for dtype in types):
        return pl.Decimal(38, max(getattr(dtype, "scale", 0) for dtype in types))
    if all(dtype.is_numeric() for dtype in types):
        return pl.Float64()
    unit: Any = max((getattr(dtype, "time_unit", "us") for dtype in types), key=_TIME_UNITS.index)
    if all(dtype in (pl.Date, pl.Datetime) for dtype in types):
        return pl.Datetime(unit, "UTC" if any(map(_is_zoned, types)) else None)
    if all(dtype == pl.Duration for dtype in types):
        return pl.Duration(unit)
    return pl.String() if any(dtype in _TEXT for dtype in types) else types[0]


def conform(frame: pl.LazyFrame, own: Schema, common: Schema, place: str) -> pl.LazyFrame:
    """A part with the common schema. A column that does not fit is an error only if it is read."""
    changes = []
    for name, dtype in common.items():
        if name not in own:
            changes.append(pl.lit(None, dtype).alias(name))
        elif own[name] != dtype:
            convert = partial(converted, dtype=dtype, place=place, name=name)
            changes.append(column(name).map_batches(convert, dtype, is_elementwise=True))
    if not changes and list(own) == list(common):
        return frame
    return frame.with_columns(changes).select(map(column, common))


def converted(cells: pl.Series, dtype: Any, place: str, name: str = "time") -> pl.Series:
    """The same values in another type. Beside text, 7 is `"7"`, and beside lists it is `[7]`."""
    if cells.dtype == dtype:
        return cells
    try:
        changed = _cast(cells, dtype)
    except pl.exceptions.PolarsError:
        changed = None
    if changed is None:
        raise InputError(
            f"The column {name!r} holds {cells.dtype} in {place}, which does not fit the {dtype} "
            "that other parts need. Save all parts with one type."
        )
    return changed.alias(cells.name)


def _cast(cells: pl.Series, dtype: Any) -> pl.Series | None:
    """None if that would change a value or its meaning."""
    own: Any = cells.dtype
    if cells.null_count() == len(cells):
        return pl.Series(dtype=dtype).clear(len(cells))
    if list_depth(dtype):
        return _cast_lists(cells, dtype)
    if own.is_float():
        cells = cells.fill_nan(None)
    if dtype == pl.String and own == pl.Binary:
        return bytes_as_text(cells)
    if dtype == pl.String:
        return cells.cast(dtype) if own in _TEXT or own.is_numeric() or own == pl.Date else None
    if own.is_numeric() and dtype.is_numeric():
        # By way of text, a number keeps the digits that it is written with.
        changed = cells.cast(pl.String).cast(dtype)
        restored = (changed.cast(pl.String) if own.is_decimal() else changed).cast(own)
    elif own.base_type() == dtype.base_type() or (own == pl.Date and dtype == pl.Datetime):
        if _is_zoned(own) != _is_zoned(dtype):
            return None
        changed = cells.cast(dtype)
        restored = changed.cast(own)
    else:
        return None
    return changed if restored.eq_missing(cells).all() else None


def _cast_lists(cells: pl.Series, dtype: Any) -> pl.Series | None:
    own: Any = cells.dtype
    lists = (
        cells.cast(pl.List(own.inner)) if list_depth(own) else cells.reshape((-1, 1)).arr.to_list()
    )
    if _cast(lists.explode(empty_as_null=False, keep_nulls=False), dtype.inner) is None:
        return None
    cast = pl.element().map_batches(
        partial(_cast, dtype=dtype.inner), dtype.inner, is_elementwise=True
    )
    return pl.select(pl.when(cells.is_not_null()).then(lists.list.eval(cast))).to_series()


def _is_zoned(dtype: Any) -> bool:
    return getattr(dtype, "time_zone", None) is not None
