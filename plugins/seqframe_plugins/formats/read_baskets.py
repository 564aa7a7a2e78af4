"""The baskets of cSPADE and arulesSequences: `sequenceID eventID SIZE item item ...`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from seqframe import InputError, hookimpl, reading

if TYPE_CHECKING:
    import polars as pl

    from seqframe.reading import Table

_QUOTED = r'"(?:[^"]|"")*"'
_FIELD = rf"{_QUOTED}|[^ \t]+"
_OPENS_QUOTE = r'(?:^|[ \t])"'
_WELL_QUOTED = rf'^[ \t]*(?:(?:{_QUOTED}|[^ \t"]+)(?:[ \t]+|$))*$'


@attrs.frozen
class BasketsReader:
    """Read cSPADE baskets: a sequence, a time, a size and the items on each line."""

    size: bool = True  # whether the third field is the number of items
    encoding: str = "utf-8"
    skip_rows: int = 0
    quotes: bool = True  # whether they hold an item with spaces together

    suffixes = (".baskets",)
    thread_safe = True

    @staticmethod
    def recognises(lines: list[str]) -> bool:
        row = re.findall(_FIELD, lines[0].strip())
        return len(row) > 2 and row[1].isdigit() and row[2] == str(len(row) - 3) and row[-1] != "-2"

    @hookimpl
    def read_file(self, path: Path) -> Table:
        import polars as pl

        with reading.open_text(path, self.encoding, self.skip_rows) as file:
            fields = self._fields(path, file.read())
        leading, counts = 2 + self.size, fields.list.len().cast(pl.Int64)
        faulty = counts < leading
        if self.size:
            sizes = fields.list.get(2, null_on_oob=True).cast(pl.Int64, strict=False)
            faulty |= sizes.ne_missing(counts - leading)
        first_line = self.skip_rows + 1
        for row in (faulty & (counts > 0)).arg_true()[:1]:
            wanted = ", a size and that many items" if self.size else " and items"
            remedy = " If the file has no sizes, add --from baskets:size=no." if self.size else ""
            if row == (counts > 0).arg_max():
                remedy += f" To skip it, add --from baskets:skip_rows={row + first_line}."
            raise InputError(
                f"In {path}, line {row + first_line:,} is not a sequence, a time{wanted}.{remedy}"
            )
        frame = fields.to_frame("fields").select(
            sequence=pl.col("fields").list.get(0, null_on_oob=True),
            time=pl.col("fields").list.get(1, null_on_oob=True),
            item=pl.when(counts > 0).then(pl.col("fields").list.slice(leading)),
        )
        return reading.Table(
            frame.lazy(), str(path), first_line, "line", from_file=True, untyped=True
        )

    def _fields(self, path: Path, text: str) -> pl.Series:
        """Each line as the list of its fields, without their quotes."""
        import polars as pl

        lines = pl.Series([text]).str.split("\n").explode().str.strip_chars()
        if not (self.quotes and '"' in text):
            return lines.str.extract_all(r"[^ \t]+")
        stray = lines.str.contains(_OPENS_QUOTE) & ~lines.str.contains(_WELL_QUOTED)
        for row in stray.arg_true()[:1]:
            raise InputError(
                f"In {path}, line {row + self.skip_rows + 1:,}, a quote is stray or never closed. "
                "Quote the whole item and double the quotes in it, or add --from baskets:quotes=no."
            )
        field = pl.element()
        inner = field.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"')
        unquoted = pl.when(field.str.starts_with('"')).then(inner).otherwise(field)
        return lines.str.extract_all(_FIELD).list.eval(unquoted)
