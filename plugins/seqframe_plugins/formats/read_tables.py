"""Event tables in the formats that a library reads whole: Parquet, JSON Lines and Excel."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from seqframe import InputError, hookimpl, reading

if TYPE_CHECKING:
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

    encoding: str = "utf-8"
    skip_rows: int = 0

    suffixes = (".jsonl", ".ndjson")
    thread_safe = True

    @staticmethod
    def recognises(lines: list[str]) -> bool:
        return lines[0].lstrip().startswith('{"')

    @hookimpl
    def read_file(self, path: Path) -> Table:
        from seqframe_plugins.formats import json_records

        with reading.open_text(path, self.encoding, self.skip_rows) as file:
            text = file.read()
        if not text or text.isspace():
            raise InputError(f"{path} is empty.")
        return json_records.read(path, text, self.skip_rows + 1)


@attrs.frozen
class ExcelReader:
    """Read an event table from a sheet of an Excel or OpenDocument workbook."""

    sheet: str | None = None  # needed if several hold a table
    skip_rows: int | None = None  # above the header

    suffixes = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
    thread_safe = True

    @hookimpl
    def read_file(self, path: Path) -> Table:
        from seqframe_plugins.formats import sheets

        return sheets.read(path, _unpacked(path), self.sheet, self.skip_rows)


def _unpacked(path: Path) -> Path | bytes:
    with reading.open_bytes(path) as file:
        return file.read() if path.suffix.lower() == ".gz" else path
