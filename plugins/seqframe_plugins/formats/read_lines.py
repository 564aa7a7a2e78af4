"""A sequence on each line of text."""

from __future__ import annotations

from array import array
from pathlib import Path

import attrs
import numpy as np

from seqframe import Database, hookimpl, reading
from seqframe.arrays import offsets


@attrs.frozen
class LinesReader:
    """Read each line as a sequence of words, or of characters with separator=none."""

    separator: str | None = None  # by default, any run of spaces
    encoding: str = "utf-8"

    suffixes = ()
    thread_safe = True
    fork_safe = True

    @hookimpl
    def read_file(self, path: Path) -> Database:
        codes: dict[str, int] = {}
        items, lengths = array("i"), array("i")
        with reading.open_text(path, self.encoding) as file:
            for line in file:
                if words := self._words(line):
                    items.extend([codes.setdefault(word, len(codes)) for word in words])
                    lengths.append(len(words))
        sequence = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        time = np.arange(1, len(items) + 1) - offsets(np.asarray(lengths))[sequence]
        names, item = reading.merge(reading.as_items(list(codes)), np.asarray(items))
        return Database.from_rows(sequence, time, item, names, len(lengths))

    def _words(self, line: str) -> list[str]:
        if self.separator is None:
            return line.split()
        parts = line if self.separator in ("", "none") else line.split(self.separator)
        return [word for part in parts if (word := part.strip())]
