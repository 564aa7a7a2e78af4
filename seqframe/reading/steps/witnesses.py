"""Parse one part of a time column as the whole column would be parsed.

How times are spelt is settled by the whole column: one day past the twelfth decides the order of
day and month. So each part is parsed together with the telling cells of all the others.
"""

from __future__ import annotations

from typing import Any

import attrs
import polars as pl

from seqframe.reading.layout import Layout
from seqframe.reading.table import Table
from seqframe.reading.times.parsing import SAMPLE, parse_times

_MAX_SHAPES = 2000  # Text with more shapes than this is no column of times.


def choose_witnesses(cells: pl.DataFrame) -> pl.DataFrame:
    """The telling ones among rows of `row` and `time`.

    They are the first ones, the last, and the extremes. Text has extremes for each shape, such as
    `99/99/9999`, each number in that shape, and each pair of digits that this number starts with.
    So every day, month and hour that occurs has a witness.
    """
    cells = cells.drop_nulls("time")
    row, time = pl.col("row"), pl.col("time")
    dtype = cells["time"].dtype
    if cells.is_empty():
        return cells
    rows = [cells["row"].head(SAMPLE), cells["row"].tail(1)]
    extremes = {"least": row.get(time.arg_min()), "greatest": row.get(time.arg_max())}
    if dtype in (pl.String, pl.Categorical, pl.Enum, pl.Time):
        numbers = _numbers_in(cells.with_columns(time.cast(pl.String)))
        groups = numbers.group_by("shape", "place", time.str.head(2).alias("start"))
        rows.extend(groups.agg(**extremes).select(*extremes))
    elif dtype.is_numeric() or dtype.is_temporal():
        rows.extend(cells.select(**extremes))
    return cells.filter(row.is_in(pl.concat(rows).implode()))


def _numbers_in(cells: pl.DataFrame) -> pl.DataFrame:
    """A row for each run of digits in each distinct text, with the text's shape and its place."""
    time = pl.col("time")
    cells = cells.filter(time.is_first_distinct())
    cells = cells.with_columns(shape=time.str.replace_all("[0-9]", "9").rank("dense"))
    shapes = cells["shape"].unique(maintain_order=True).head(_MAX_SHAPES)
    cells = cells.filter(pl.col("shape").is_in(shapes.implode()))
    numbers = cells.with_columns(time.str.extract_all("[0-9]+"))
    numbers = numbers.with_columns(place=pl.int_ranges(time.list.len()))
    return numbers.explode("time", "place", empty_as_null=True).fill_null("")


def parse_among(
    cells: pl.Series, witnesses: pl.DataFrame, table: Table, layout: Layout
) -> tuple[pl.Series, list[Any]]:
    """A part's times, and what it made of the witnesses, on which all parts must agree."""
    own = pl.int_range(table.start, table.start + len(cells), eager=True)
    before = witnesses.filter(pl.col("row") < table.start)
    after = witnesses.filter(pl.col("row") >= table.start + len(cells))
    rows = pl.concat([before["row"], own, after["row"]])
    pointing = _WithWitnesses(**attrs.asdict(table, recurse=False), numbers=rows)
    times = parse_times(pl.concat([before["time"], cells, after["time"]]), pointing, layout)
    reading = times.gather(rows.search_sorted(witnesses["row"])).to_list()
    return times.slice(len(before), len(cells)), reading


@attrs.frozen(eq=False, kw_only=True)
class _WithWitnesses(Table):
    """Errors name a cell's row in the whole table, whichever part it came from."""

    numbers: pl.Series

    def place(self, row: int) -> str:
        return super().place(self.numbers[row] - self.start)
