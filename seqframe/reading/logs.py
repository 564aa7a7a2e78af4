"""The event logs that `prepare` writes, so that `read` takes them back, alone or joined.

Among the rows of one sequence and time, the first event's number is minus its count of rows, and
later events have positive ones. So where logs are joined end to end, each one's start shows.
"""

from __future__ import annotations

import polars as pl

from seqframe.errors import OptionError
from seqframe.reading.kept import KEPT, kept_among
from seqframe.reading.layout import EMPTY, EVENT, NAMES, Layout

_TIE = ("sequence", "time")


def finished_log(rows: pl.DataFrame) -> pl.DataFrame:
    """With its events numbered, its kept columns named, and its rows without an item marked."""
    if EVENT in rows:
        rows = _numbered(rows)
    for key in kept_among(rows.columns):
        rows = _named(rows, key)
    roles, _ = Layout().match(rows.columns, "the log")
    # A kept column such as `case` would take a role, but not in a table with a mark.
    has_rival = any(roles.get(role) != [role] for role in NAMES)
    if has_rival or rows["item"].has_nulls():
        return rows.with_columns(pl.col("item").is_null().alias(EMPTY))
    return rows


def _numbered(rows: pl.DataFrame) -> pl.DataFrame:
    event = pl.col(EVENT)
    rows = rows.with_columns(event.fill_null(0))
    rows = rows.with_columns(event - event.min().over(_TIE))
    first_size = (event == 0).cast(pl.Int64).sum().over(_TIE)
    return rows.with_columns(pl.when(event > 0).then(event).otherwise(-first_size))


def _named(rows: pl.DataFrame, key: str) -> pl.DataFrame:
    name = key.removeprefix(KEPT)
    if name not in rows:
        return rows.rename({key: name})
    if rows[name].equals(rows[key], check_dtypes=True):
        return rows.drop(key)
    raise OptionError(
        f"The log has a column {name!r} of its own. To keep the table's too, ask for it in "
        f"another spelling, as with --keep {name.upper()}."
    )


def event_numbers(rows: pl.DataFrame) -> pl.Series:
    """Each row's event. Where several logs share a sequence and a time, they follow each other."""
    event = pl.col(EVENT)
    firsts = rows.lazy().filter(event < 0).group_by(_TIE).agg(size=-event.max(), found=pl.len())
    shared = firsts.filter(pl.col("found") > pl.col("size")).select(*_TIE, shared=True).collect()
    if shared.is_empty():
        return rows[EVENT]
    ties = rows.select(*_TIE, EVENT).with_row_index("row").join(shared, on=_TIE, how="left")
    ties = ties.sort(*_TIE, "row").with_columns(run=pl.struct(*_TIE, EVENT).rle_id())
    place_in_run = pl.int_range(pl.len()).over("run")
    starts_log = (event < 0) & (place_in_run % event == 0)
    log = pl.when("shared").then(starts_log.cum_sum()).otherwise(0).alias("log")
    numbers = pl.struct(log, EVENT).rank("dense").cast(pl.Int64)
    return ties.select(numbers.sort_by("row").alias(EVENT)).to_series()
