"""Check the quotes and the width of every row of delimited text, which Polars does not.

NumPy passes an ordinary file as it is. Any other is checked, and respelt, with regular expressions.
"""

from __future__ import annotations

import codecs
import re
from functools import cached_property
from pathlib import Path

import attrs
import numpy as np

from seqframe import InputError, reading

CHUNK = 1 << 17  # bytes
QUOTE, LINE_FEED, RETURN = b'"\n\r'
EVENT_CELLS = 3  # a sequence, a time and an item
_DIGITS = re.compile("[0-9]+")


@attrs.frozen(slots=False)
class Rows:
    """The rules for the rows of one file."""

    path: Path
    separator: str
    quotes: bool | None  # True also vouches for quoted cells that look like rows
    width: int

    def are_plain(self, skipped_lines: int) -> bool:
        """Whether each line is UTF-8 and one row, neither too wide nor oddly quoted."""
        with reading.open_bytes(self.path) as file:
            for _ in range(skipped_lines):
                if b"\r" in file.readline().removesuffix(b"\r\n"):
                    return False
            chunk = file.readline().removeprefix(codecs.BOM_UTF8)
            while chunk:
                if not self._is_plain(chunk + file.readline() + b"\n"):
                    return False
                chunk = file.read(CHUNK)
        return True

    def _is_plain(self, lines: bytes) -> bool:
        try:
            if not lines.isascii():
                lines.decode()
        except UnicodeError:
            return False
        separator = ord(self.separator)
        data = np.frombuffer(lines, np.uint8)
        if RETURN in lines and ((data[:-1] == RETURN) & (data[1:] != LINE_FEED)).any():
            return False
        is_quoted = self.quotes is not False and QUOTE in lines
        wanted = {separator, LINE_FEED, QUOTE} if is_quoted else {separator, LINE_FEED}
        marks = lines.translate(None, bytes(set(range(256)) - wanted))
        if is_quoted:
            quotes = np.flatnonzero(data == QUOTE)
            neighbours = data[quotes[0::2] - 1].tobytes() + data[quotes[1::2] + 1].tobytes()
            if neighbours.translate(None, bytes([separator, LINE_FEED, RETURN, QUOTE])):
                return False
            codes = np.frombuffer(marks, np.uint8)
            is_quote = codes == QUOTE
            inside = np.logical_xor.accumulate(is_quote)
            if (inside & (codes == LINE_FEED)).any():
                return False
            marks = (codes * ~(inside | is_quote)).tobytes().translate(None, b"\0")
        return bytes([separator]) * self.width not in marks

    def respelt(self, text: str, first_line: int) -> str:
        """The same rows as Polars reads them rightly, or an error for the first faulty one."""
        pieces, place = [], 0
        while True:
            plain = self._plain_rows.match(text, place)
            assert plain  # it matches no rows too
            pieces.append(plain[0])
            start = plain.end()
            if start == len(text):
                return "".join(pieces)
            cells, place = self._split(text, start)
            if fault := self._fault(cells, text[start:place]):
                line = first_line + text.count("\n", 0, start)
                raise InputError(f"In {self.path}, line {line:,}{fault}")
            pieces.append(self._joined(cells))

    @cached_property
    def _plain_rows(self) -> re.Pattern[str]:
        gap = re.escape(self.separator)
        cell = rf"[^{gap}\n]*+"
        if self.quotes is not False:
            cell = rf'(?:(?:"[^"\n]*+")++|[^{gap}"\n]*+)'
        return re.compile(rf"(?:{cell}(?:{gap}{cell}){{0,{self.width - 1}}}+{gap}*+\n)*+")

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        gap = re.escape(self.separator)
        bare = rf"(?P<bare>[^{gap}\n]*+)"
        if self.quotes is False:
            return re.compile(rf"{bare}[{gap}\n]")
        pad = "" if self.separator == " " else " *+"
        quoted = rf'{pad}"(?P<quoted>(?:[^"]++|"")*+)"{pad}'
        return re.compile(rf'(?:{quoted}|(?!{pad}"){bare})[{gap}\n]')

    def _split(self, text: str, place: int) -> tuple[list[str], int]:
        """The cells of the row that starts here, and its end. A stray quote gives no cells."""
        cells = []
        while cell := self._cell.match(text, place):
            is_bare = cell["bare"] is not None
            cells.append(cell["bare"] if is_bare else cell["quoted"].replace('""', '"'))
            place = cell.end()
            if text[place - 1] == "\n":
                return cells, place
        return [], place

    def _fault(self, cells: list[str], row: str) -> str | None:
        if not cells:
            return (
                ", a quote is stray or never closed. Quote the whole cell and double the quotes "
                "in it, or add --from csv:quotes=no."
            )
        is_too_wide = any(map(str.strip, cells[self.width :]))
        padding = 0 if is_too_wide else len(cells[self.width :])
        lines = row.removesuffix("\n").rsplit(self.separator, padding)[0].split("\n")
        if self.quotes is None and self._are_rows(lines, min(len(cells), self.width)):
            return (
                ", a quote opens a cell that takes in lines that look like rows. Add "
                "--from csv:quotes=no if they are rows, or --from csv:quotes=yes if not."
            )
        if is_too_wide:
            return (
                f" has more cells than the header's {self.width}. "
                f"Put quotes around any cell that holds {self.separator!r}."
            )
        return None

    def _are_rows(self, lines: list[str], width: int) -> bool:
        """Whether a row's first line and a later one would be rows if quotes were plain text."""
        first, *others = (line.split(self.separator) for line in lines)
        if len(first) < min(width, EVENT_CELLS):
            return False
        return any(self._is_row_like(cells, first, width) for cells in others)

    def _is_row_like(self, cells: list[str], first: list[str], width: int) -> bool:
        """A full line is prose only if it lacks digits wherever the first has some.

        A shorter one is a row only if its numbers and dates are spelt as the first's are.
        """
        filled = [n for n, cell in enumerate(cells) if cell.strip()]
        if len(filled) < min(width, 2) or filled[-1] >= self.width:
            return False
        pairs = [
            (above, cell)
            for above, cell in zip(first, cells, strict=False)
            if _DIGITS.search(above) and '"' not in above
        ]
        if len(cells) >= width:
            return not pairs or any(_DIGITS.search(cell) for _, cell in pairs)
        alike = [_DIGITS.sub("0", above) == _DIGITS.sub("0", cell) for above, cell in pairs]
        return len(cells) >= EVENT_CELLS and bool(alike) and all(alike)

    def _joined(self, cells: list[str]) -> str:
        cells = cells[: self.width]
        if self.quotes is not False:
            cells = ['"' + cell.replace('"', '""') + '"' if cell else "" for cell in cells]
        return self.separator.join(cells) + "\n"
