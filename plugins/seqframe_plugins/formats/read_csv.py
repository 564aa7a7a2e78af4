"""Delimited text. The standard library finds the header, and Polars reads the rows."""

from __future__ import annotations

import csv
import re
from collections import Counter
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import attrs

from seqframe import InputError, OptionError, hookimpl, reading
from seqframe_plugins.formats.csv_rows import Rows
from seqframe_plugins.formats.lifecycle import lifecycle_hints

SEPARATORS = "\t;,|"  # of equally good ones, the first is the least likely to be mere text


@attrs.frozen
class CsvReader:
    """Read an event table from CSV or TSV."""

    separator: str | None = None
    encoding: str = "utf-8"
    skip_rows: int | None = None  # above the header
    quotes: bool | None = None  # by default they count, unless they seem to swallow rows

    suffixes = (".csv", ".tsv", ".tab")
    thread_safe = True

    @staticmethod
    def recognises(lines: list[str]) -> bool:
        """Some early line is a header that names two of sequence, time and item."""
        return lines[0].lstrip()[0] not in "{<" and any(
            reading.roles_named(re.split(f"[{SEPARATORS}]", line)) > 1 for line in lines[:10]
        )

    @hookimpl
    def read_file(self, path: Path) -> reading.Table:
        import polars as pl

        lines = reading.head(path, self.encoding)
        if not any(map(str.strip, lines)):
            raise InputError(f"{path} is empty.")
        separator = self._separator(lines)
        rows, ends = self._split(lines, separator)
        header = (
            reading.find_header(rows, path, "csv") if self.skip_rows is None else self.skip_rows
        )
        if not 0 <= header < len(rows):
            raise InputError(f"{path} has no header in row {header + 1}. Check its quotes.")
        names = reading.name_columns(rows[header])
        title_lines = ends[header - 1] if header else 0
        rules = Rows(path, separator, self.quotes, max(len(names), 1))
        source: Path | bytes = path
        if not (reading.is_utf8(self.encoding) and rules.are_plain(title_lines)):
            with reading.open_text(path, self.encoding, skip_rows=title_lines) as file:
                text = rules.respelt(file.read().removesuffix("\n") + "\n", title_lines + 1)
            source = ("\n" * title_lines + text + "\n" * (text.count("\n") < 2)).encode()
        frame = pl.scan_csv(
            source,
            has_header=False,
            separator=separator,
            quote_char=None if self.quotes is False else '"',
            skip_lines=ends[header],
            schema=dict.fromkeys(names, pl.String),
            missing_columns="insert",
            extra_columns="ignore",  # they are blank
            truncate_ragged_lines=True,
            raise_if_empty=False,
            glob=False,
        )
        return reading.Table(
            frame,
            str(path),
            first_row=header + 2,
            from_file=True,
            untyped=True,
            points_may_group=separator == ";",
            advise=partial(lifecycle_hints, frame, str(path)),
        )

    def _separator(self, lines: list[str]) -> str:
        """The one that gives a header with usual names, or else the most equally wide rows."""
        if self.separator is not None:
            separator = reading.spelt_separator(self.separator)
            if len(separator.encode()) != 1 or separator in '"\r\n':
                raise OptionError(f"The separator must be one character, not {separator!r}.")
            return separator

        def agreement(separator: str) -> tuple[bool, int, bool]:
            rows = self._split(lines, separator)[0]
            is_named = any(reading.roles_named(row) > 1 for row in rows)
            widths = Counter(len(row) for row in rows if len(row) > 1)
            return is_named, max(widths.values(), default=0), separator == "," and not widths

        return max(SEPARATORS, key=agreement)

    def _split(self, lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
        """The first rows, and the line on which each ends."""
        quoting: Any = csv.QUOTE_NONE if self.quotes is False else csv.QUOTE_MINIMAL
        padded = separator != " "
        reader = csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=padded)
        rows, ends = [], []
        try:
            for row in islice(reader, reading.HEADER_SEARCH + max(self.skip_rows or 0, 0)):
                rows.append(row)
                ends.append(reader.line_num)
        except csv.Error:  # a huge cell, which Polars can still read
            pass
        return rows, ends
