"""A column of ids or items as codes. Text is cleaned once for each distinct value."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np
import polars as pl

from seqframe.arrays import Array, Codes, Mask
from seqframe.errors import InputError
from seqframe.reading.foreign import bytes_as_text
from seqframe.reading.items import INTEGER, encode, unify
from seqframe.reading.table import Table, as_numbers

ABSENT = -1
# How programs write a missing value. Among names, these are names.
NOT_AVAILABLE = ["NA", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "null", "None", r"\N"]
SHEET_ERRORS = ["#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"]


@attrs.frozen(eq=False)
class Labels:
    """Distinct `values`, and each row's place among them or `ABSENT`."""

    values: pl.Series
    codes: Codes
    marker: str | None = None  # a word such as NA that was read as no value

    @staticmethod
    def compact(cells: pl.Expr, dtype: Any) -> pl.Expr:
        """The cells in a form that takes little memory and keeps them apart, for `as_written`."""
        if dtype.is_numeric() or dtype == pl.Binary:
            return cells
        if dtype == pl.Time:  # A cast would cut off the fraction of a second.
            cells = cells.dt.to_string("%T%.f")
        if dtype == pl.Duration:
            cells = cells.dt.to_string("polars")
        return cells.cast(pl.String).cast(pl.Categorical(pl.Categories.random()))

    @staticmethod
    def shortcut(cells: pl.Expr) -> pl.Expr:
        """Text as the integers that `typed` would make of it, but sooner, or else null."""
        plain = ((cells >= "1") & (cells.str.len_bytes() <= 18)) | (cells == "0")
        return pl.when(plain).then(cells.cast(pl.Int64, strict=False))

    @classmethod
    def as_written(cls, cells: pl.Series) -> Labels:
        """Compact cells with their values untouched, and in any order."""
        dtype = cells.dtype
        if isinstance(dtype, pl.Categorical):
            places = cells.to_physical().cast(pl.Int32).fill_null(ABSENT)
            return cls(dtype.categories.to_series(), places.to_numpy())
        if dtype in (pl.Decimal, pl.Int128, pl.UInt128, pl.Binary):  # NumPy has none of these.
            return cls(cells, np.arange(len(cells), dtype=np.int32)).in_order()
        if dtype.is_float():
            cells = cells.fill_nan(None)
        numbers, codes = encode(cells.drop_nulls().to_numpy())
        if cells.has_nulls():
            known, codes = codes, np.full(len(cells), ABSENT, np.int32)
            codes[cells.is_not_null().to_numpy()] = known
        return cls(pl.Series(values=numbers).cast(dtype), codes)

    @classmethod
    def cleaned(cls, written: pl.Series, table: Table, role: str) -> Labels:
        """The sorted labels that a whole column's written values stand for."""
        values, marker = written, None
        if values.dtype == pl.Binary:
            values = bytes_as_text(values)
        if values.dtype == pl.String:
            values, marker = _clean(values, table)
        elif values.dtype.is_decimal():
            values = _spell_decimals(values)
        elif values.dtype.is_float():
            if values.is_infinite().any():
                raise InputError(f"The {role} column of {table.name} holds infinity.")
            if values.dtype != pl.Float64:  # By way of text, 0.1 stays 0.1.
                values = values.cast(pl.String).cast(pl.Float64)
        return cls(values, np.arange(len(values), dtype=np.int32), marker).in_order()

    def in_order(self) -> Labels:
        """With the values sorted, and rid of repeats and nulls."""
        order = self.values.arg_sort(nulls_last=True).head(self.values.count())
        ordered = self.values.gather(order)
        recode = np.full(len(self.values) + 1, ABSENT, np.int32)
        recode[order.to_numpy()] = ordered.rle_id().to_numpy()
        distinct = ordered.filter(ordered.ne_missing(ordered.shift()))
        return Labels(distinct, recode[self.codes], self.marker)

    def used(self, rows: Mask | None) -> Mask:
        """Which values these rows hold. None stands for all rows."""
        if rows is None:
            return np.ones(len(self.values), np.bool_)
        used = np.zeros(len(self.values) + 1, np.bool_)
        used[self.codes[rows]] = True
        return used[:ABSENT]

    def only(self, rows: Mask) -> Labels:
        """Only the values that these rows hold. Rows with another become absent."""
        used = self.used(rows)
        recode = np.where(used, np.cumsum(used) - 1, ABSENT)
        return Labels(self.values.filter(used), recoded(self.codes, recode))

    def typed(self, table: Table) -> Labels:
        """As numbers, if the format has no types and every value is written as one."""
        if not table.untyped or self.values.dtype != pl.String:
            return self
        values = as_numbers(self.values)
        return self if values is self.values else Labels(values, self.codes).in_order()

    def to_series(self) -> pl.Series:
        return self.values.gather(pl.Series(self.codes).replace(ABSENT, None))


def recoded(codes: Codes, recode: Array) -> Codes:
    """Each code's entry in `recode`. What is absent stays so."""
    if np.array_equal(recode, np.arange(len(recode))):
        return codes
    return np.append(recode, ABSENT).astype(np.int32)[codes]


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
    return values.set(marked, None), values.filter(marked).min()  # type: ignore[return-value]


def _spell_decimals(values: pl.Series) -> pl.Series:
    """As integers or floats if those lose no digit, and else as text."""
    text = values.cast(pl.String).str.replace(r"(\.[0-9]*[1-9])0+$|\.0+$", "$1")
    if not text.str.contains(".", literal=True).any():
        return text.cast(pl.Int128)
    floats = text.cast(pl.Float64)
    restored = floats.cast(pl.String).cast(values.dtype, strict=False)
    return floats if restored.eq_missing(values).all() else text
