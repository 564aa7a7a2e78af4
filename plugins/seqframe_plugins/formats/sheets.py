"""The table on a sheet of a workbook, with every cell as text."""

from __future__ import annotations

from decimal import Decimal
from functools import partial
from pathlib import Path

import fastexcel
import polars as pl

from seqframe import InputError, reading

SHOWN_DIGITS = 15  # of a number in a spreadsheet
MILLION = 10**6


def read(path: Path, content: bytes, name: str | None, header: int | None) -> reading.Table:
    """The table on the named sheet, or on the only visible one that has any."""
    try:
        book = fastexcel.read_excel(content)
        if name is not None and name not in book.sheet_names:
            raise InputError(f"{path} has no sheet {name!r}. It has {', '.join(book.sheet_names)}.")
        name, text = _choose(path, book, book.sheet_names if name is None else [name])
        numbers = _numbers(book, name)
    except fastexcel.FastExcelError as error:
        raise InputError(f"Cannot read {path}: {str(error).splitlines()[0]}.") from None
    if header is None:
        header = reading.find_header(text.head(reading.HEADER_SEARCH).rows(), path, "excel")
    if not 0 <= header < len(text):
        raise InputError(f"{path} has no header in row {header + 1}.")
    text.columns = reading.name_columns(text.row(header))
    columns, faults = [], {}
    for cells, values in zip(text[header + 1 :], numbers[header + 1 :], strict=True):
        columns.append(_with_all_digits(cells, values))
        for row in _rounded(values)[:1]:
            faults[cells.name] = (
                f"In {path}, row {row + header + 2:,}, {cells.name!r} holds {cells[row]}, but a "
                f"spreadsheet keeps {SHOWN_DIGITS} digits of a number. Export the column as text."
            )
    rows = pl.LazyFrame(columns)
    return reading.Table(
        rows,
        str(path),
        header + 2,
        from_file=True,
        untyped=True,
        has_date_cells=True,
        faults=faults,
    )


def _choose(path: Path, book: fastexcel.ExcelReader, names: list[str]) -> tuple[str, pl.DataFrame]:
    sheets = [book.load_sheet(n, header_row=None, skip_rows=0, dtypes="string") for n in names]
    filled = [sheet for sheet in sheets if sheet.height]
    if not filled:
        raise InputError(f"{path} is empty.")
    visible = [sheet for sheet in filled if sheet.visible == "visible"]
    tables = [sheet for sheet in filled if min(sheet.height, sheet.width) > 1]
    found = [sheet for sheet in tables if sheet in visible]
    if not found:  # a single column is a table too, but a hidden table may be the one meant
        found = visible + tables or filled
    if len(found) > 1:
        listed = ", ".join(sheet.name for sheet in found)
        raise InputError(f"{path} has tables on the sheets {listed}. Add --sheet NAME.")
    return found[0].name, found[0].to_polars()


def _numbers(book: fastexcel.ExcelReader, name: str) -> pl.DataFrame:
    """The sheet's numbers where its text may not do them justice, and null elsewhere."""
    load = partial(book.load_sheet, name, header_row=None, skip_rows=0)
    values = load(dtypes="float").to_polars()
    number = pl.all()
    is_delicate = (number != number.floor()) | (number.abs() >= 10**SHOWN_DIGITS)
    values = values.select(pl.when(is_delicate & number.is_finite()).then(number))
    if not any(cells.count() for cells in values):
        return values
    truths = load(dtypes="boolean").to_polars()  # null for text, even if it spells a number
    pairs = zip(values, truths, strict=True)
    return pl.DataFrame(cells.set(truth.is_null(), None) for cells, truth in pairs)


def _with_all_digits(cells: pl.Series, values: pl.Series) -> pl.Series:
    """fastexcel spells every number to nine decimal places, be that too few or too many."""
    rows = values.is_not_null().arg_true()
    if rows.is_empty():
        return cells
    return cells.clone().scatter(rows, list(map(_spell, values.gather(rows))))


def _spell(number: float) -> str:
    """A sum such as 0.1 + 0.2 is 0.3, as it is shown. A Unix time keeps its microseconds."""
    digits = f"{number:.{SHOWN_DIGITS}g}" if abs(number) < MILLION else repr(number)
    return format(Decimal(digits), "f").removesuffix(".0")


def _rounded(values: pl.Series) -> pl.Series:
    """The rows of whole numbers that have lost their last digits, to a float or to Excel."""
    is_long = values.abs() >= 10**SHOWN_DIGITS
    end_in_zero = (values.filter(is_long) % 10 == 0).all()
    return (is_long if end_in_zero else values.abs() >= 2**53).arg_true()
