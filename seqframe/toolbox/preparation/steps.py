"""`prepare`: filter, discretise, cut, round and number, in that order."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from seqframe.database import Item
from seqframe.database.clock import Clock, Duration
from seqframe.errors import OptionError
from seqframe.reading import EVENT, SET, Events
from seqframe.reading.kept import kept_among
from seqframe.reading.keywords import ReadKeywords
from seqframe.reading.logs import finished_log
from seqframe.reading.sources import Data, log_hints, open_table
from seqframe.registry.keywords import listed, takes
from seqframe.registry.options import PartSpec
from seqframe.toolbox.preparation.discretiser import Discretiser
from seqframe.toolbox.preparation.filters import passing
from seqframe.toolbox.preparation.timeline import Log
from seqframe.toolbox.preparation.wide import Readings
from seqframe.toolbox.preparation.windows import cut_windows

_NEEDS = {
    "before": ["lookback"],
    "lookback": ["before"],
    "controls": ["before"],
    "save_bins": ["discretise"],
    "time_zone": ["round", "period", "filter"],
}


@takes(ReadKeywords)
def prepare(
    source: Data,
    *,
    filter: str | Sequence[str] = (),
    discretise: Discretiser | bool | None = None,
    save_bins: str | Path | None = None,
    session_gap: Duration | None = None,
    period: Duration | None = None,
    before: Item | Sequence[Item] = (),
    lookback: Duration | None = None,
    controls: int = 0,
    seed: int = 0,
    round: Duration | None = None,
    time_zone: str | None = None,
    number: bool | str = False,
    order_ties: bool = False,
    format: PartSpec = None,
    **options: Unpack[ReadKeywords],
) -> pl.DataFrame:
    """A table as an event log with the columns `sequence`, `time` and `item`, ready for `mine`.

    The columns in `keep` follow. Where ties keep their order, a column says so to `read`.

    Parameters
    ----------
    source, format
        As for `read`.
    filter
        Conditions such as "Quantity > 0", all of which a row must meet.
    discretise
        True or a `Discretiser`, to turn numeric columns into items.
    save_bins
        A file to save the fitted bins in.
    session_gap
        Start a new sequence after more idle time than this.
    period
        Start a new sequence at each multiple of this.
    before
        Items. Each of their times gets a sequence of what came before it.
    lookback
        How far back such a sequence reaches.
    controls
        How many windows that lead to none of `before` to draw for each that does. The column
        `group` tells them apart.
    seed
        The same seed draws the same controls.
    round
        Round times down to a multiple of this, and merge the rows that then tie.
    time_zone
        For times with offsets, where the days of `filter`, `period` and `round` begin.
    number
        True makes the times 1, 2, 3 in each sequence, and "shared" on one calendar for all.
    order_ties
        Number the rows, so that those with equal times follow each other.

    Examples
    --------
    >>> import polars as pl
    >>> clicks = pl.DataFrame({"user": ["ann"] * 3, "time": [1, 2, 60], "page": ["a", "b", "a"]})
    >>> seqframe.prepare(clicks, session_gap=30)["sequence"].to_list()
    ['ann #1', 'ann #1', 'ann #2']
    """
    targets, conditions = listed(before), listed(filter)
    _check(
        before=targets or None,
        filter=conditions or None,
        discretise=discretise or None,
        order_ties=order_ties or None,
        controls=controls or None,
        number=number or None,
        lookback=lookback,
        save_bins=save_bins,
        time_zone=time_zone,
        period=period,
        round=round,
        seed=seed,
    )
    if _is_same_file(source, save_bins):
        raise OptionError(f"save_bins is the input {source}, which would be lost. Choose another.")
    table, layout = open_table(source, format, options)
    wanted = passing(table, layout, conditions, time_zone)
    if discretise:
        bins = discretise if isinstance(discretise, Discretiser) else Discretiser()
        readings = Readings.of(table, layout, bins.wanted, wanted)
        bins = bins if bins.edges else bins.fit_readings(readings)
        log = Log.of(bins.to_log(readings))
    else:
        events = Events.of(table, layout, wanted)
        log_hints(events)
        row = pl.int_range(pl.len()) if events.rows is None else pl.Series(events.rows)
        frame = events.to_frame()
        log = Log.of(frame.with_columns(row=pl.col(EVENT) if EVENT in frame else row))

    if session_gap is not None:
        idle = pl.col("tick").diff() > math.floor(log.length(session_gap, "session_gap"))
        log = _split(log, idle)
    if period is not None:
        periods = log.floor(period, "period", time_zone).rows["tick"]
        log = _split(log, pl.lit(periods).diff() != 0)
    if lookback is not None:
        log = cut_windows(log, targets, lookback, controls, seed)
    if round is not None:
        log = log.floor(round, "round", time_zone)
        log = log.with_rows(log.rows.drop(EVENT, strict=False))
    if number or order_ties:
        log = _numbered(log, number == "shared", order_ties)

    extras = [name for name in ("group", SET, EVENT) if name in log.rows]
    extras += kept_among(log.rows.columns)
    rows = finished_log(log.rows.select("sequence", log.times().alias("time"), "item", *extras))
    if save_bins is not None:
        bins.save(save_bins)
    return rows


def _split(log: Log, starts: pl.Expr) -> Log:
    """A new sequence at each row where `starts` holds. They are named `ID #1`, `ID #2`, ..."""
    first = pl.col("sequence").ne_missing(pl.col("sequence").shift())
    rows = log.rows.with_columns(part=(first | starts).fill_null(False))
    part = pl.col("part").cum_sum().over("sequence")
    return log.with_rows(rows.with_columns(sequence=pl.format("{} #{}", "sequence", part)))


def _numbered(log: Log, shared: bool, by_row: bool) -> Log:
    tick = pl.col("tick")
    place = pl.struct("tick", "row").rle_id() + 1 if by_row else tick.rank("dense")
    place = place if shared else place.over("sequence")
    return Log(
        log.rows.with_columns(tick=pl.when(tick.is_not_null()).then(place.cast(pl.Int64))), Clock()
    )


def _is_same_file(first: Any, second: Any) -> bool:
    if not (isinstance(first, str | os.PathLike) and isinstance(second, str | os.PathLike)):
        return False
    paths = [os.path.expanduser(first), os.path.expanduser(second)]
    return all(map(os.path.exists, paths)) and os.path.samefile(*paths)


def _check(**given: Any) -> None:
    """Refuse steps that lack a partner or undo each other."""
    on = {key for key, value in given.items() if value is not None}
    for key, partners in _NEEDS.items():
        if key in on and not on & set(partners):
            raise OptionError(f"{key} needs {' or '.join(partners)}.")
    for key in ("round", "discretise"):
        if key in on and "order_ties" in on:
            raise OptionError(f"order_ties parts what {key} puts together. Use number.")
    if given["number"] not in (False, None, True, "shared"):
        raise OptionError(f"number must be True or 'shared', not {given['number']!r}.")
    if given["number"] == "shared" and "order_ties" in on:
        raise OptionError("order_ties numbers each sequence's own rows, so they cannot be shared.")
    if not isinstance(given["discretise"], Discretiser | bool | None):
        raise OptionError("discretise must be True or a seqframe.Discretiser.")
    for key in on & {"controls", "seed"}:
        if not isinstance(given[key], int) or given[key] < 0:
            raise OptionError(f"{key} must be a whole number from 0, not {given[key]!r}.")
