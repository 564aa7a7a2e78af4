"""A column of ids or items as codes. Text is cleaned once for each distinct value."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np
import polars as pl

from seqframe.arrays import Array, Codes, Mask
from seqframe.errors import InputError
from seqframe.reading.items import INTEGER, as_items, encode, unify
from seqframe.reading.table import Table

ABSENT = -1
# How programs write a missing value. Among names, these are names.
NOT_AVAILABLE = ["NA", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "null", "None", r"\N"]
SHEET_ERRORS = ["#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"]


@attrs.frozen(eq=False)
class Labels:
    """Sorted distinct `values`, and each row's place among them or `ABSENT`."""

    values: pl.Series
    codes: Codes
    marker: str | None = None  # a word such as NA that was read as no value

    @staticmethod
    def compact(cells: pl.Expr, dtype: Any) -> pl.Expr:
        """The cells in a form that takes little memory, for `of`."""
        if dtype.is_numeric():
            return cells
        return cells.cast(pl.String).cast(pl.Categorical(pl.Categories.random()))

    @staticmethod
    def shortcut(cells: pl.Expr) -> pl.Expr:
        """Text as the integers that `typed` would make of it, but sooner, or else null."""
        plain = ((cells >= "1") & (cells.str.len_bytes() <= 18)) | (cells == "0")
        return pl.when(plain).then(cells.cast(pl.Int64, strict=False))

    @classmethod
    def of(cls, cells: pl.Series, table: Table) -> Labels:
        if isinstance(cells.dtype, pl.Categorical):
            values, marker = _clean(cells.dtype.categories.to_series(), table)
            places = cells.to_physical().fill_null(len(values)).to_numpy()
            return attrs.evolve(cls._sorted(values, places), marker=marker)
        if cells.dtype.is_decimal() or cells.dtype == pl.Float32:  # as they are written
            whole = getattr(cells.dtype, "scale", None) == 0
            cells = cells.cast(pl.String).cast(pl.Int128 if whole else pl.Float64)
        if cells.dtype.is_float():
            if cells.is_infinite().any():
                raise InputError(f"The {cells.name} column of {table.name} holds infinity.")
            cells = cells.fill_nan(None)
        if cells.dtype in (pl.Int128, pl.UInt128):  # NumPy has none
            return cls._sorted(cells, np.arange(len(cells)))
        numbers, codes = encode(cells.drop_nulls().to_numpy())
        if cells.has_nulls():
            known, codes = codes, np.full(len(cells), ABSENT, np.int32)
            codes[cells.is_not_null().to_numpy()] = known
        return cls(pl.Series(numbers), codes)

    @classmethod
    def _sorted(cls, values: pl.Series, places: Array) -> Labels:
        """From values in any order, perhaps repeated or null. The place past the end is absent."""
        order = values.arg_sort(nulls_last=True).head(values.count())
        ordered = values.gather(order)
        codes = np.full(len(values) + 1, ABSENT, np.int32)
        codes[order.to_numpy()] = ordered.rle_id().to_numpy()
        return cls(ordered.filter(ordered.ne_missing(ordered.shift())), codes[places])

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
            return self._sorted(values.cast(pl.Int64), self.codes)
        if _numeric(values) and not isinstance(as_items(values.to_list())[0], str):
            return self._sorted(values.cast(pl.Float64), self.codes)
        return self

    def to_series(self) -> pl.Series:
        return self.values.gather(pl.Series(self.codes).replace(ABSENT, None))


def _clean(values: pl.Series, table: Table) -> tuple[pl.Series, str | None]:
    """The values with null for those that stand for none, and a word that was taken so."""
    stripped = values.str.strip_chars()
    if not table.from_file:
        return values.set(stripped == "", None), None
    values = stripped.set(stripped == "", None)
    if (values.str.len_bytes() != values.str.len_chars()).any():
        values = pl.Series(unify(values.fill_null("").to_list())).replace("", None)
    marked = values.is_in(NOT_AVAILABLE + SHEET_ERRORS).fill_null(False)
    if table.na_is_name or not marked.any():
        return values, None
    others = values.filter(~marked).drop_nulls()
    if others.is_empty() or not others.str.contains(rf"^(?:{INTEGER})(\.[0-9]+)?$").all():
        marked = values.is_in(SHEET_ERRORS).fill_null(False)
    return values.set(marked, None), values.filter(marked).first()  # type: ignore[return-value]


def _numeric(text: pl.Series) -> bool:
    return not text.cast(pl.Float64, strict=False).has_nulls()
