"""A sequence on each line of text."""

from __future__ import annotations

import csv
from array import array
from pathlib import Path

import attrs
import numpy as np

from seqframe import Database, InputError, Item, hookimpl, reading
from seqframe.arrays import offsets
from seqframe.database import NO_ITEM


@attrs.frozen
class LinesReader:
    """Read each line as a sequence of words, or of characters with separator=none."""

    separator: str | None = None  # by default, any run of spaces
    encoding: str = "utf-8"
    skip_rows: int = 0
    quotes: bool = True  # whether they count as in CSV, given a separator of one character

    suffixes = ()
    thread_safe = True
    fork_safe = True

    @hookimpl
    def read_file(self, path: Path) -> Database:
        codes: dict[str, int] = {"": 0}  # a blank between two separators
        items, lengths = array("i"), array("i")
        with reading.open_text(path, self.encoding, self.skip_rows) as file:
            for number, line in enumerate(file, self.skip_rows + 1):
                try:
                    words = self._words(line)
                except csv.Error:
                    raise InputError(
                        f"In {path}, line {number:,}, a quote is stray or never closed. Quote the "
                        "whole item and double the quotes in it, or add --from lines:quotes=no."
                    ) from None
                if words:
                    items.extend([codes.setdefault(word, len(codes)) for word in words])
                    lengths.append(len(words))
        sequence = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        time = np.arange(1, len(items) + 1) - offsets(np.asarray(lengths))[sequence]
        names: dict[Item, int] = {}  # Two words may be one item.
        merged = [names.setdefault(name, len(names)) for name in reading.as_items(list(codes)[1:])]
        item = np.array([NO_ITEM, *merged], np.int32)[np.asarray(items)]
        return Database.from_rows(sequence, time, item, list(names), len(lengths))

    def _words(self, line: str) -> list[str]:
        """A line's items. A blank between separators keeps its place, but not at the end."""
        if self.separator is None:
            return line.split()
        if self.separator in ("", "none"):
            return list("".join(line.split()))
        separator = reading.spelt_separator(self.separator)
        if self.quotes and '"' in line and len(separator) == 1 and separator not in '"\r\n':
            rows = csv.reader(
                [line.rstrip()], delimiter=separator, skipinitialspace=True, strict=True
            )
            parts = next(rows)
        else:
            parts = line.split(separator)
        words = [part.strip() for part in parts if part or separator != " "]
        while words and not words[-1]:
            words.pop()
        return words
