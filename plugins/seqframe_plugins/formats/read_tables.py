"""Event tables in the formats that a library reads whole: Parquet, JSON Lines and Excel."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from seqframe import InputError, hookimpl, reading

if TYPE_CHECKING:
    import polars as pl

    from seqframe.reading import Table


@attrs.frozen
class ParquetReader:
    """Read an event table or a nested column from a Parquet file, or from a folder of them."""

    suffixes = (".parquet", ".pq", "/")
    thread_safe = True

    @hookimpl
    def read_file(self, path: Path) -> Table:
        import polars as pl

        reading.accept_arrow_types()
        if path.is_dir():
            files = reading.parquet_files(path)
            frame = pl.scan_parquet(files, glob=False, hive_partitioning=True)
        else:
            frame = pl.scan_parquet(_unpacked(path), glob=False)
        with reading.failures(str(path)):
            frame = reading.plain_columns(frame)
        return reading.Table(frame, str(path), first_row=1, from_file=True)


@attrs.frozen
class JsonLinesReader:
    """Read an event table or a nested column from JSON Lines."""

    suffixes = (".jsonl", ".ndjson")
    thread_safe = True

    @staticmethod
    def recognises(lines: list[str]) -> bool:
        return lines[0].lstrip().startswith('{"')

    @hookimpl
    def read_file(self, path: Path) -> Table:
        import polars as pl

        with reading.open_text(path) as file:
            data = file.read().encode()
        if not data.strip():
            raise InputError(f"{path} is empty.")
        try:
            frame = pl.read_ndjson(data, infer_schema_length=None)
            regular = not any(cells.str.starts_with("[").any() for cells in _text_of(frame))
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            regular = False
        if not regular:  # Polars refuses some mixed types, and turns lists among text into text
            records = list(_records(path))
            keys = dict.fromkeys(key for record in records for key in record)
            with reading.failures(str(path)):
                frame = pl.DataFrame(
                    reading.mixed_column(key, [record.get(key) for record in records])
                    for key in keys
                )
        return reading.Table(frame.lazy(), str(path), 1, "record", from_file=True)


@attrs.frozen
class ExcelReader:
    """Read an event table from a sheet of an Excel or OpenDocument workbook."""

    sheet: str | None = None  # needed if several hold a table
    skip_rows: int | None = None  # above the header

    suffixes = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
    thread_safe = True

    @hookimpl
    def read_file(self, path: Path) -> Table:
        import fastexcel

        try:
            book = fastexcel.read_excel(_unpacked(path))
            if self.sheet is not None and self.sheet not in book.sheet_names:
                raise InputError(
                    f"{path} has no sheet {self.sheet!r}. It has {', '.join(book.sheet_names)}."
                )
            load = partial(book.load_sheet, header_row=None, skip_rows=0, dtypes="string")
            names = book.sheet_names if self.sheet is None else [self.sheet]
            sheets = {name: load(name).to_polars() for name in names}
        except fastexcel.FastExcelError as error:
            raise InputError(f"Cannot read {path}: {str(error).splitlines()[0]}.") from None
        tables = [name for name, cells in sheets.items() if min(cells.shape) > 1]
        tables = tables or [name for name, cells in sheets.items() if len(cells)]
        if not tables:
            raise InputError(f"{path} is empty.")
        if len(tables) > 1:
            raise InputError(
                f"{path} has tables on the sheets {', '.join(tables)}. Add --sheet NAME."
            )
        cells, header = sheets[tables[0]], self.skip_rows
        if header is None:
            header = reading.find_header(cells.head(reading.HEADER_SEARCH).rows())
        if not 0 <= header < len(cells):
            raise InputError(f"{path} has no header in row {header + 1}.")
        cells.columns = reading.name_columns(cells.row(header))
        rows = cells.slice(header + 1).lazy()
        return reading.Table(rows, str(path), header + 2, from_file=True, untyped=True)


def _unpacked(path: Path) -> Path | bytes:
    with reading.open_bytes(path) as file:
        return file.read() if path.suffix.lower() == ".gz" else path


def _text_of(frame: pl.DataFrame) -> Iterator[pl.Series]:
    import polars as pl

    for cells in frame:
        while cells.dtype == pl.List:
            cells = cells.explode()
        if cells.dtype == pl.String:
            yield cells


def _records(path: Path) -> Iterator[dict[str, Any]]:
    with reading.open_text(path) as file:
        for number, line in enumerate(file, 1):
            try:
                record = json.loads(line) if line.strip() else {}
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise InputError(
                    f"In {path}, line {number:,} is not one whole JSON object, as JSON Lines needs."
                )
            yield record
