"""A column of ids or items as codes. Text is cleaned once for each distinct value."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np
import polars as pl

from seqframe.arrays import Codes, Mask
from seqframe.errors import InputError
from seqframe.reading.table import Table
from seqframe.reading.text import INTEGER, as_items

ABSENT = -1
# How programs write a missing value. Among names, these are names.
NOT_AVAILABLE = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "NULL", "null", "None", r"\N"]


@attrs.frozen(eq=False)
class Labels:
    """Sorted distinct `values`, and each row's place among them or `ABSENT`."""

    values: pl.Series
    codes: Codes

    @staticmethod
    def compact(cells: pl.Expr, dtype: Any) -> pl.Expr:
        """The cells in a form that takes little memory, for `of`."""
        if dtype.is_numeric():
            return cells
        return cells.cast(pl.String).cast(pl.Categorical(pl.Categories.random()))

    @classmethod
    def of(cls, cells: pl.Series, table: Table) -> Labels:
        if isinstance(cells.dtype, pl.Categorical):
            values = _clean(cells.dtype.categories.to_series(), table)
            places = cells.to_physical()
        else:
            if cells.dtype.is_decimal():
                cells = cells.cast(pl.Float64 if cells.dtype.scale else pl.Int64)  # type: ignore
            if cells.dtype.is_float():
                cells = (
                    cells.cast(pl.String).cast(pl.Float64) if cells.dtype != pl.Float64 else cells
                )
                if cells.is_infinite().any():
                    raise InputError(f"The {cells.name} column of {table.name} holds infinity.")
                cells = cells.fill_nan(None)
            values = cells.drop_nulls().unique()
            places = cells.replace_strict(
                values, pl.int_range(len(values), eager=True), default=None, return_dtype=pl.UInt32
            )
        ranks = (values.rank("dense").cast(pl.Int32) - 1).fill_null(ABSENT).to_numpy()
        codes = np.append(ranks, np.int32(ABSENT))[places.fill_null(len(values)).to_numpy()]
        return cls(values.drop_nulls().unique().sort(), codes)

    def keep(self, rows: Mask) -> Labels:
        """Only these rows, and the values that they use."""
        codes = self.codes[rows]
        used = np.zeros(len(self.values) + 1, np.bool_)
        used[codes] = True
        recode = np.cumsum(used, dtype=np.int32) - 1
        recode[ABSENT] = ABSENT
        return Labels(self.values.filter(used[:-1]), recode[codes])

    def typed(self, table: Table) -> Labels:
        """As numbers, if the format has no types and every value is written as one."""
        values = self.values
        if not table.untyped or values.dtype != pl.String or values.is_empty():
            return self
        if values.str.contains(f"^(?:{INTEGER})$").all():
            values = values.cast(pl.Int64)
        elif _numeric(values) and not isinstance(as_items(values.to_list())[0], str):
            values = values.cast(pl.Float64)
        else:
            return self
        ranks = values.rank("dense").cast(pl.Int32).to_numpy() - 1
        return Labels(values.sort(), np.append(ranks, np.int32(ABSENT))[self.codes])

    def to_series(self) -> pl.Series:
        return self.values.gather(pl.Series(self.codes).replace(ABSENT, None))


def _clean(values: pl.Series, table: Table) -> pl.Series:
    """Null for the values that stand for none."""
    stripped = values.str.strip_chars()
    absent = stripped == ""
    if table.untyped:
        marked = stripped.is_in(NOT_AVAILABLE)
        if (marked & ~absent).any() and not marked.all() and _numeric(stripped.filter(~marked)):
            absent = marked
    return (stripped if table.from_file else values).set(absent, None)


def _numeric(text: pl.Series) -> bool:
    return not text.cast(pl.Float64, strict=False).has_nulls()
