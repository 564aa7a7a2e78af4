"""The baskets of cSPADE and arulesSequences: `sequenceID eventID SIZE item item ...`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from seqframe import InputError, hookimpl, reading

if TYPE_CHECKING:
    from seqframe.reading import Table


@attrs.frozen
class BasketsReader:
    """Read cSPADE baskets: a sequence, a time, a size and the items on each line."""

    size: bool = True  # whether the third field is the number of items
    encoding: str = "utf-8"

    suffixes = (".baskets",)
    thread_safe = True

    @staticmethod
    def recognises(lines: list[str]) -> bool:
        row = lines[0].split()
        return len(row) > 2 and row[1].isdigit() and row[2] == str(len(row) - 3) and row[-1] != "-2"

    @hookimpl
    def read_file(self, path: Path) -> Table:
        import polars as pl

        with reading.open_text(path, self.encoding) as file:
            fields = pl.Series([file.read()]).str.split("\n").explode().str.extract_all(r"\S+")
        leading, counts = 2 + self.size, fields.list.len().cast(pl.Int64)
        faulty = counts < leading
        if self.size:
            sizes = fields.list.get(2, null_on_oob=True).cast(pl.Int64, strict=False)
            faulty |= sizes.ne_missing(counts - leading)
        for line in (faulty & (counts > 0)).arg_true()[:1]:
            raise InputError(
                f"In {path}, line {line + 1:,} is not a sequence, a time"
                + (", a size and that many items. " if self.size else " and items.")
                + ("If the file has no sizes, add --from baskets:size=no." if self.size else "")
            )
        frame = fields.to_frame("fields").select(
            sequence=pl.col("fields").list.get(0, null_on_oob=True),
            time=pl.col("fields").list.get(1, null_on_oob=True),
            item=pl.when(counts > 0).then(pl.col("fields").list.slice(leading)),
        )
        return reading.Table(frame.lazy(), str(path), 1, "line", from_file=True, untyped=True)
