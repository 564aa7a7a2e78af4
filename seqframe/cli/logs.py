"""Where `prepare` and `generate` put the table that they made."""

from __future__ import annotations

import io
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import click

from seqframe import notation
from seqframe.cli.output import check_paths, quiet_pipe
from seqframe.cli.question import Command
from seqframe.errors import OptionError
from seqframe.writing import files

if TYPE_CHECKING:
    import polars as pl

FORMATS = ("csv", "tsv", "parquet", "jsonl")
CHUNK = 1 << 18  # rows


def log_options(command: Command) -> Command:
    """Add -o and --to."""
    formats = f"{', '.join(FORMATS)} [default: by FILE's suffix, or csv]."
    command = click.option("--to", metavar="FORMAT", help=formats)(command)
    return click.option("-o", "--output", metavar="FILE", help="Write to this file.")(command)


@attrs.frozen
class LogOutput:
    path: str | None
    format: str

    @classmethod
    def take(cls, flags: dict[str, Any], *inputs: Any) -> LogOutput:
        """Remove those flags from `flags`, and refuse now what could not be written."""
        path, format = flags.pop("output"), flags.pop("to")
        format = format or Path(path or "").suffix[1:].lower() or "csv"
        if format not in FORMATS:
            raise OptionError(f"Cannot write a table as {format}. Use {', '.join(FORMATS)}.")
        if format == "parquet" and path is None and sys.stdout.isatty():
            raise OptionError("parquet is not text for a terminal. Add -o FILE.")
        check_paths([path], inputs)
        return cls(path, format)

    def write(self, table: pl.DataFrame) -> None:
        with quiet_pipe(), files.whole(self.path) as file:
            if self.format == "parquet":
                table.write_parquet(held := io.BytesIO())  # so that a full disk is an OSError
                file.write(held.getbuffer())
                return
            for text in self._lines(table):
                if file.isatty():
                    text = re.sub(r"[^\t\n]+", lambda cell: notation.printable(cell[0]), text)
                file.write(text.encode())

    def _lines(self, table: pl.DataFrame) -> Iterator[str]:
        import polars as pl

        text = pl.col(pl.String)
        risky = any(cells.str.contains("^[-+=@]").any() for cells in table.select(text))
        zoned = any(getattr(dtype, "time_zone", None) for dtype in table.dtypes)
        for start in range(0, max(len(table), 1), CHUNK):
            rows = table.slice(start, CHUNK)
            if self.format == "jsonl":
                yield rows.write_ndjson()
                continue
            if risky:  # a tab keeps a spreadsheet from seeing a formula, and reading strips it
                rows = rows.with_columns(text.str.replace("^[-+=@]", "\t$0"))
            yield rows.write_csv(
                include_header=not start,
                separator="\t" if self.format == "tsv" else ",",
                quote_style="non_numeric" if risky else "necessary",
                datetime_format="%Y-%m-%d %H:%M:%S%.f" + "Z" * zoned,
            )
