"""Event tables in the formats that a library reads whole: Parquet, JSON Lines and Excel."""

from __future__ import annotations

import io
import json
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from seqframe import InputError, hookimpl, reading

if TYPE_CHECKING:
    import polars as pl

_PARQUET_MARK = b"PAR1"  # Every Parquet file starts with this.


@attrs.frozen
class ParquetReader:
    """Read an event table or a nested column from a Parquet file, or from a folder of them."""

    suffixes = (".parquet", ".pq", "/")
    thread_safe = True

    @hookimpl
    def read_file(self, path: Path) -> reading.Table:
        reading.accept_arrow_types()
        if path.is_dir():
            return reading.read_folder(path, self._scan)
        with reading.failures(str(path)):
            return reading.Table(self._scan(path), str(path), first_row=1, from_file=True)

    @staticmethod
    def _scan(path: Path) -> pl.LazyFrame:
        """The name `.parquet.gz` may mean a packed file, or only that its pages are compressed."""
        import polars as pl

        source: Path | bytes = path
        with path.open("rb") as file:
            start = file.read(len(_PARQUET_MARK))
        if start != _PARQUET_MARK and path.suffix.lower() == ".gz":
            with reading.open_bytes(path) as file:
                source = start = file.read()
        if not start.startswith(_PARQUET_MARK):
            raise InputError(
                f"Cannot read {path}: it is not Parquet. A folder may hold other files only if "
                "their names start with _ or a dot."
            )
        frame = pl.scan_parquet(source, glob=False, hive_partitioning=False)
        with path.open("rb") if source is path else io.BytesIO(start) as file:
            notes = pl.read_parquet_metadata(file)
        frame = reading.with_pandas_index(frame, json.loads(notes.get("pandas", "{}")))
        return reading.plain_columns(frame)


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
    def read_file(self, path: Path) -> reading.Table:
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
    def read_file(self, path: Path) -> reading.Table:
        from seqframe_plugins.formats import sheets

        with reading.open_bytes(path) as file:
            content = file.read()
        return sheets.read(path, content, self.sheet, self.skip_rows)
