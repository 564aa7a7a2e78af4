"""Columns of types that other libraries have and Polars lacks, as text or datetimes."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, partial
from typing import Any

import polars as pl

from seqframe.errors import InputError
from seqframe.reading.layout import NAMES, plain

MAX_DECIMAL_DIGITS = 38
UUID_BYTES = 16
_UUID_GROUPS = "^(.{8})(.{4})(.{4})(.{4})(.{12})$"


@cache
def accept_arrow_types() -> None:
    """Let Polars open tables with zones such as +05:30 or with intervals, at which it panics.

    It has only these switches of the whole process for that, and a lazy scan needs them later.
    """
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
    os.environ.setdefault("POLARS_IMPORT_INTERVAL_AS_STRUCT", "1")
    pl.Config.reload_env_vars()


def plain_columns(frame: pl.LazyFrame) -> pl.LazyFrame:
    """The frame with `plain_cells`. A column is converted only when it is used.

    Bytes stay bytes. The frame may be a part of a table, and only the whole settles their spelling.
    """
    dtypes = frame.collect_schema().items()
    return frame.select(
        plain_cells(pl.nth(number), dtype, keep_bytes=True).alias(name)
        for number, (name, dtype) in enumerate(dtypes)
    )


def with_pandas_index(frame: pl.LazyFrame, pandas_metadata: Mapping[str, Any]) -> pl.LazyFrame:
    """With the index that pandas stored, as its DataFrame would be read.

    One of evenly spaced integers is only a note, and one without a name has a made-up one.
    """
    for index in pandas_metadata.get("index_columns", []):
        if not isinstance(index, dict):
            frame = _with_time_named(frame, index)
            continue
        if index["name"] is None:
            continue
        name = str(index["name"])
        values = range(index["start"], index["stop"], index["step"])
        rows = frame.select(pl.len()).collect().item()
        if name not in frame.collect_schema() and len(values) == rows:
            cells = pl.int_range(pl.len()) * values.step + values.start
            frame = frame.select(cells.alias(name), pl.all())
    return frame


def _with_time_named(frame: pl.LazyFrame, index: str) -> pl.LazyFrame:
    """An unnamed index of times is the time, unless a column is named as that."""
    schema = plain_columns(frame).collect_schema()
    is_unnamed = re.fullmatch("__index_level_[0-9]+__|__null_dask_index__", index)
    if not (is_unnamed and index in schema and schema[index].is_temporal()):
        return frame
    has_time = any(re.fullmatch(tier, plain(name)) for tier in NAMES["time"] for name in schema)
    return frame if has_time else frame.rename({index: "time"})


def plain_cells(cells: pl.Expr, dtype: Any, keep_bytes: bool = False) -> pl.Expr:
    """UUIDs, bytes, ranges and Python objects as text, and periods as their first moments."""
    if dtype == pl.Binary and not keep_bytes:
        return cells.map_batches(bytes_as_text, pl.String)
    if dtype == pl.List(pl.Binary) and not keep_bytes:
        return cells.map_batches(_listed_bytes_as_text, pl.List(pl.String))
    if dtype == pl.Object:
        return cells.map_batches(_objects_as_text, pl.String)
    if isinstance(dtype, pl.Datetime) and (dtype.time_zone or "").startswith(("+", "-")):
        return cells.to_physical().cast(pl.Datetime(dtype.time_unit, "UTC"))
    if isinstance(dtype, pl.Decimal) and dtype.precision > MAX_DECIMAL_DIGITS:
        return pl.lit(None, pl.Struct({f"{dtype.precision} digits": pl.Null}))  # no role takes it
    if not isinstance(dtype, pl.BaseExtension):
        return cells
    stored = cells.ext.storage()
    if dtype.ext_name() == "pandas.interval":
        closed = json.loads(dtype.ext_metadata() or "")["closed"]
        opening = "[" if closed in ("left", "both") else "("
        closing = "]" if closed in ("right", "both") else ")"
        ends = stored.struct.field("left"), stored.struct.field("right")
        return pl.format(opening + "{}, {}" + closing, *ends)
    if dtype.ext_name() == "pandas.period":
        frequency = json.loads(dtype.ext_metadata() or "")["freq"]
        return stored.map_batches(partial(_period_starts, frequency), pl.Datetime("ns"))
    return plain_cells(stored, dtype.ext_storage(), keep_bytes)


def bytes_as_text(cells: pl.Series) -> pl.Series:
    """Polars gives a UUID as 16 bytes, and some writers store text as bytes too."""
    return cells.to_frame().select(_spelt(pl.first(), cells)).to_series()


def _listed_bytes_as_text(lists: pl.Series) -> pl.Series:
    return lists.list.eval(_spelt(pl.element(), lists.explode(empty_as_null=False)))


def _spelt(cells: pl.Expr, values: pl.Series) -> pl.Expr:
    """The cells as text, UUIDs or hexadecimal digits: the first that fits all these values."""
    with suppress(pl.exceptions.PolarsError):
        if not values.cast(pl.String).str.contains(r"[\x00-\x08]").any():
            return cells.cast(pl.String)
    digits = cells.bin.encode("hex")
    if (values.bin.size() == UUID_BYTES).all():
        return digits.str.replace(_UUID_GROUPS, "${1}-${2}-${3}-${4}-${5}")
    return digits


def _objects_as_text(cells: pl.Series) -> pl.Series:
    return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)


def _period_starts(frequency: str, ordinals: pl.Series) -> pl.Series:
    try:
        import pandas as pd
    except ImportError:
        raise InputError(
            f"The column {ordinals.name!r} holds periods of pandas. Install pandas to read them."
        ) from None
    periods = pd.PeriodIndex.from_ordinals(ordinals.fill_null(0).to_numpy(), freq=frequency)
    starts = pl.Series(periods.start_time.as_unit("ns").to_numpy())
    return starts.set(ordinals.is_null(), None)
