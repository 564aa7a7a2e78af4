"""Delimited text. The standard library finds the header, and Polars reads the rows."""

from __future__ import annotations

import csv
import re
from collections import Counter
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from seqframe import InputError, OptionError, hookimpl, reading

if TYPE_CHECKING:
    from seqframe.reading import Table

SEPARATORS = "\t;,|"  # of equally good ones, the first is the least likely to be mere text
OVERFLOW = "seqframe:overflow"


@attrs.frozen
class CsvReader:
    """Read an event table from CSV or TSV."""

    separator: str | None = None
    encoding: str = "utf-8"
    skip_rows: int | None = None  # above the header
    quotes: bool = True

    suffixes = (".csv", ".tsv", ".tab")
    thread_safe = True

    @staticmethod
    def recognises(lines: list[str]) -> bool:
        """Some early line is a header that names two of sequence, time and item."""
        return lines[0].lstrip()[0] not in "{<" and any(
            reading.roles_named(re.split(f"[{SEPARATORS}]", line)) > 1 for line in lines[:10]
        )

    @hookimpl
    def read_file(self, path: Path) -> Table:
        import polars as pl

        lines = reading.head(path, self.encoding)
        if not any(map(str.strip, lines)):
            raise InputError(f"{path} is empty.")
        separator = self._separator(lines)
        rows, ends = self._split(lines, separator)
        header = reading.find_header(rows) if self.skip_rows is None else self.skip_rows
        if not 0 <= header < len(rows):
            raise InputError(f"{path} has no header in row {header + 1}. Check its quotes.")
        names = reading.name_columns(rows[header])
        frame = pl.scan_csv(
            self._source(path, separator, lines),
            has_header=False,
            separator=separator,
            quote_char='"' if self.quotes else None,
            skip_lines=ends[header],
            schema=dict.fromkeys([*names, OVERFLOW], pl.String),
            missing_columns="insert",
            extra_columns="ignore",
            truncate_ragged_lines=True,
            glob=False,
        )
        return reading.Table(
            frame,
            str(path),
            first_row=header + 2,
            from_file=True,
            untyped=True,
            points_may_group=separator == ";",
            overflow=OVERFLOW,
            diagnose=partial(self._diagnose, path, separator, ends[header], len(names)),
        )

    def _separator(self, lines: list[str]) -> str:
        """The one that splits the most rows into equally many cells."""
        if self.separator is not None:
            separator = {"tab": "\t", r"\t": "\t"}.get(self.separator, self.separator)
            if len(separator.encode()) != 1 or separator in '"\r\n':
                raise OptionError(f"The separator must be one character, not {separator!r}.")
            return separator

        def agreement(separator: str) -> tuple[int, bool]:
            rows = self._split(lines, separator)[0]
            widths = Counter(len(row) for row in rows if len(row) > 1)
            return max(widths.values(), default=0), separator == "," and not widths

        return max(SEPARATORS, key=agreement)

    def _split(self, lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
        """The first rows, and the line on which each ends."""
        quoting: Any = csv.QUOTE_MINIMAL if self.quotes else csv.QUOTE_NONE
        reader = csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True)
        rows, ends = [], []
        try:
            for row in islice(reader, reading.HEADER_SEARCH + max(self.skip_rows or 0, 0)):
                rows.append(row)
                ends.append(reader.line_num)
        except csv.Error:  # a huge cell, which Polars can still read
            pass
        return rows, ends

    def _source(self, path: Path, separator: str, lines: list[str]) -> Path | bytes:
        """Polars takes UTF-8 with line feeds, and no space before an opening quote."""
        gap = re.escape(separator)
        padding = re.compile(rf'("[^"]*")|(?<={gap}) +(?=")')
        padded = self.quotes and padding.sub(r"\1", start := "".join(lines)) != start
        with reading.open_text(path, self.encoding) as file:
            text = file.read(1 << 16)
            if reading.is_utf8(self.encoding) and file.newlines in ("\n", "\r\n") and not padded:
                return path
            text += file.read()
        text = padding.sub(r"\1", text) if padded else text
        return (text if text.count("\n") > 1 else text + "\n").encode()

    def _diagnose(self, path: Path, separator: str, skipped: int, width: int) -> None:
        """Raise an error for the first line that Polars cannot have read."""
        other = f"[^{re.escape(separator)}"
        cell = rf'(?: *"(?:[^"]|"")*+"|{other}"]*+)' if self.quotes else rf"{other}]*+"
        gap = re.escape(separator)
        well_quoted = re.compile(rf"{cell}(?:{gap}{cell})*+")
        fitting = re.compile(rf"{cell}(?:{gap}{cell}){{0,{width - 1}}}+[\s{gap}]*")
        with reading.open_text(path, self.encoding) as file:
            lines = islice(enumerate(file, 1), skipped, None)
            for number, line in lines:
                parts, is_open = [line], self.quotes and line.count('"') % 2
                while is_open and (more := next(lines, None)):
                    parts.append(more[1])
                    is_open ^= more[1].count('"') % 2
                row = "".join(parts).rstrip("\n")
                if not well_quoted.fullmatch(row):
                    raise InputError(
                        f"In {path}, line {number:,}, a quote is stray or never closed. Quote the "
                        "whole cell and double the quotes in it, or add --from csv:quotes=no."
                    )
                if not fitting.fullmatch(row):
                    raise InputError(
                        f"In {path}, line {number:,} has more cells than the header's {width}. "
                        f"Put quotes around any cell that holds {separator!r}."
                    )
