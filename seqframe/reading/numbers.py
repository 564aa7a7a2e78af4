"""Numbers as people write them, exactly."""

from __future__ import annotations

import polars as pl

from seqframe.errors import InputError
from seqframe.reading.labels import NOT_AVAILABLE, SHEET_ERRORS
from seqframe.reading.table import Place, refuse_first

_PLAIN = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?$"
_OTHER = {".": ",", ",": "."}


def looks_numeric(text: str) -> bool:
    cell = pl.Series([text.strip()])
    return any(_respell(cell, mark).is_not_null().all() for mark in _OTHER)


def holds_numbers(text: pl.Series) -> bool:
    """Most of its first values are numbers, so that any others are mistakes."""
    sample = text.drop_nulls().head(9).to_list()
    return 2 * sum(map(looks_numeric, sample)) >= len(sample)


def are_numbers(text: pl.Series, decimal: str | None) -> bool:
    """Whether one decimal mark makes a number of every value."""
    if decimal != "," and text.str.contains(_PLAIN).all():
        return True
    if not text.str.contains("^[-+.,0-9]").all():
        return False
    marks = [decimal] if decimal else _OTHER
    return any(_respell(text, mark).count() == text.count() for mark in marks)


def present(text: pl.Series) -> pl.Series:
    """Stripped text, with null for the usual spellings of a missing number or time."""
    text = text.str.strip_chars()
    return text.set(text.is_in(["", *NOT_AVAILABLE, *SHEET_ERRORS]), None)


def parse_numbers(
    cells: pl.Series,
    decimal: str | None = None,
    place: Place | None = None,
    points_may_group: bool = False,
) -> pl.Series:
    """A column as floats, whichever decimal mark and thousands separator it has."""
    if not cells.dtype.is_numeric():
        name = f"the column {cells.name!r}"
        text = cells.cast(pl.String)
        cells = plain_numbers(text, decimal, place or (lambda _: name), points_may_group)
    elif cells.dtype == pl.Float32:  # as they are written, so that 0.1 stays 0.1
        cells = cells.cast(pl.String)
    return cells.cast(pl.Float64).fill_nan(None)


def plain_numbers(
    text: pl.Series, decimal: str | None, place: Place, points_may_group: bool
) -> pl.Series:
    """The numbers as text with a decimal point and no thousands separator."""
    text = present(text)
    if decimal != "," and not points_may_group and text.str.contains(_PLAIN).all():
        return text
    readings = [_respell(text, mark) for mark in ([decimal] if decimal else _OTHER)]
    failed = [reading.is_null() & text.is_not_null() for reading in readings]
    refuse_first(min(failed, key=pl.Series.sum), text, place, "{} is not a number like the others.")
    whole = [reading for reading, rows in zip(readings, failed, strict=True) if not rows.any()]
    doubt = "{} may have decimals or thousands. Add --decimal '.' or --decimal ','."
    refuse_first(whole[0] != whole[-1], text, place, doubt)
    return whole[0]


def _respell(text: pl.Series, mark: str) -> pl.Series:
    """With this decimal mark, or null where that makes no number."""
    separators = [f"[{_OTHER[mark]}]", "'", "[ \u00a0\u202f]"]  # A number has only one kind.
    thousands = "|".join(f"({separator}[0-9]{{3}})+" for separator in separators)
    grouped = text.str.contains(f"^[-+]?[1-9][0-9]{{0,2}}({thousands})([{mark}][0-9]*)?$")
    text = text.str.replace_all("|".join(separators), "").zip_with(grouped.fill_null(False), text)
    if mark == ",":
        text = text.str.replace_many([",", "."], [".", ","])
    return text.set(~text.str.contains(_PLAIN).fill_null(True), None)


def exact_numbers(text: pl.Series, place: Place) -> pl.Series:
    """Plain numbers as decimals with as many places as the finest needs."""
    places = text.str.extract(r"\.([0-9]*[1-9])").str.len_bytes().fill_null(0).cast(pl.Int64)
    if text.str.contains("[eE]").any():
        places -= text.str.extract("[eE](.+)").cast(pl.Int64).fill_null(0)
    scale = max(0, places.max() or 0)
    numbers = text.cast(pl.Decimal(38, min(scale, 37)), strict=False)  # type: ignore
    lost = (numbers.is_null() & text.is_not_null()) | (places > 37)
    for row in lost.arg_true()[:1]:
        raise InputError(f"In {place(row)}, {text[row][:60]} has too many digits. Round the times.")
    return numbers
