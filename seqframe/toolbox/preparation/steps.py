"""`prepare`: the steps from any source to an event log, in their order."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from seqframe.database import Database, Item
from seqframe.database.clock import Clock, Duration
from seqframe.errors import InputError, OptionError
from seqframe.reading import EVENT, SET, Events, Layout, Table
from seqframe.reading.kept import KEPT, kept_among
from seqframe.reading.keywords import ReadKeywords
from seqframe.reading.logs import finished_log
from seqframe.reading.sources import Data, log_hints, name_of, open_source, require_events
from seqframe.registry.keywords import listed, require_whole, takes
from seqframe.registry.options import PartSpec
from seqframe.toolbox.preparation import cuts
from seqframe.toolbox.preparation.databases import as_table
from seqframe.toolbox.preparation.discretiser import Discretiser
from seqframe.toolbox.preparation.filters import passing
from seqframe.toolbox.preparation.spreading import spread_paths, spread_states
from seqframe.toolbox.preparation.timeline import LABELS, Log, starts_sequence
from seqframe.toolbox.preparation.wide import Readings
from seqframe.toolbox.preparation.windows import cut_windows
from seqframe.writing import files

_NEEDS = {
    "before": ["lookback"],
    "lookback": ["before"],
    "controls": ["before"],
    "save_bins": ["discretise"],
    "time_zone": ["round", "period", "filter"],
    "path_separator": ["path"],
    "outcome_as": ["outcome"],
    "ongoing": ["first_events", "first_span"],
}
_RIVALS = [("path", "states"), ("before", "outcome")]
_LEAST = {"controls": 0, "seed": 0, "first_events": 1}


@takes(ReadKeywords)
def prepare(
    source: Data,
    *,
    path: str | None = None,
    path_separator: str | None = None,
    states: str | Sequence[str] = (),
    filter: str | Sequence[str] = (),
    discretise: Discretiser | bool | None = None,
    save_bins: str | Path | None = None,
    session_gap: Duration | None = None,
    period: Duration | None = None,
    before: Item | Sequence[Item] = (),
    lookback: Duration | None = None,
    controls: int = 0,
    seed: int = 0,
    first_value: str | Sequence[str] = (),
    last_value: str | Sequence[str] = (),
    outcome: Item | Sequence[Item] = (),
    outcome_as: str | None = None,
    round: Duration | None = None,
    time_zone: str | None = None,
    merge_runs: bool = False,
    first_events: int | None = None,
    first_span: Duration | None = None,
    ongoing: bool = False,
    number: bool | str = False,
    order_ties: bool = False,
    format: PartSpec = None,
    **options: Unpack[ReadKeywords],
) -> pl.DataFrame:
    """Any data as an event log with the columns `sequence`, `time` and `item`, ready for `mine`.

    The columns in `keep` follow. Where ties keep their order, a column says so to `read`.

    Parameters
    ----------
    source, format
        As for `read`.
    path
        A column in which each cell is a whole sequence, such as "ad > shop" or a list.
    path_separator
        What parts the steps of such a cell, if that is in doubt.
    states
        The columns of a table that has one for each period, by name or as "jan..dec".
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
    first_value, last_value
        Columns to keep, with each sequence's first or last value in all its rows.
    outcome
        Items. The first to occur labels its sequence in the column `outcome`, and is cut off with
        all that follows it. The other sequences are labelled "none".
    outcome_as
        One label for all those items, to ask whether any occurs and not which.
    round
        Round times down to a multiple of this, and merge the rows that then tie.
    time_zone
        For times with offsets, where the days of `filter`, `period` and `round` begin.
    merge_runs
        Drop each event that repeats the one before it.
    first_events
        Keep only this many events of each sequence.
    first_span
        Keep only the events that come less than this after their sequence's first.
    ongoing
        Keep only the sequences that go on past that cut, so that all have the same length.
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
    outcomes, periods = listed(outcome), listed(states)
    _check(
        path=path,
        path_separator=path_separator,
        states=periods or None,
        outcome=outcomes or None,
        outcome_as=outcome_as,
        first_events=first_events,
        first_span=first_span,
        ongoing=ongoing or None,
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
    read_from = os.path.expanduser(source) if isinstance(source, str | os.PathLike) else None
    if read_from and save_bins and files.is_same(read_from, save_bins):
        raise OptionError(f"save_bins is the input {source}, which would be lost. Choose another.")
    firsts, lasts = listed(first_value), listed(last_value)
    for name in set(firsts) & set(lasts):
        raise OptionError(f"{name!r} is both a first_value and a last_value. Choose one.")
    if firsts or lasts:
        options["keep"] = [*dict.fromkeys([*listed(options.get("keep")), *firsts, *lasts])]
    table, layout = _open(source, format, options, needs_table=path is not None or bool(periods))
    if path is not None:
        table, layout = spread_paths(table, layout, path, path_separator)
    if periods:
        table, layout = spread_states(table, layout, periods)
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
        starts = log.floor(period, "period", time_zone).rows["tick"]
        log = _split(log, pl.lit(starts).diff() != 0)
    if lookback is not None:
        log = cut_windows(log, targets, lookback, controls, seed)
    if firsts or lasts:
        log = _with_one_value(log, firsts, lasts)
    if outcomes:
        log = cuts.cut_at_outcome(log, outcomes, outcome_as, order_ties)
    if round is not None:
        log = cuts.rounded(log, round, time_zone)
    unmerged = log
    if merge_runs:
        log = cuts.merged_runs(log, order_ties)
    if ongoing:
        log = cuts.going_on(log, unmerged, first_events, first_span, order_ties)
    if first_events is not None:
        log = cuts.first_events_of(log, first_events, order_ties)
    if first_span is not None:
        log = cuts.first_span_of(log, first_span)
    if outcomes:
        cuts.report_outcomes(log.rows)
    if number or order_ties:
        log = _numbered(log, number == "shared", order_ties)

    extras = [name for name in (*LABELS, SET, EVENT) if name in log.rows]
    extras += kept_among(log.rows.columns)
    rows = finished_log(log.rows.select("sequence", log.times().alias("time"), "item", *extras))
    if save_bins is not None:
        bins.save(save_bins)
    return rows


def _open(source: Data, format: PartSpec, options: Any, needs_table: bool) -> tuple[Table, Layout]:
    data, layout = open_source(source, format, options)
    if not isinstance(data, Database):
        return data.without_bytes(), layout
    name = name_of(source)
    if needs_table:
        raise InputError(f"path and states name columns, but {name} holds sequences. Leave it out.")
    require_events(source, len(data))
    return as_table(data, name)


def _split(log: Log, starts: pl.Expr) -> Log:
    """A new sequence at each row where `starts` holds. They are named `ID #1`, `ID #2`, ..."""
    rows = log.rows.with_columns(part=(starts_sequence() | starts).fill_null(False))
    part = pl.col("part").cum_sum().over("sequence")
    return log.with_rows(rows.with_columns(sequence=pl.format("{} #{}", "sequence", part)))


def _with_one_value(log: Log, firsts: list[str], lasts: list[str]) -> Log:
    """Blanks are passed over."""
    values = [pl.col(KEPT + name).drop_nulls().first() for name in firsts]
    values += [pl.col(KEPT + name).drop_nulls().last() for name in lasts]
    return log.with_rows(log.rows.with_columns(value.over("sequence") for value in values))


def _numbered(log: Log, shared: bool, by_row: bool) -> Log:
    if by_row:
        return Log(log.rows.with_columns(tick=log.positions(by_row)), Clock())
    tick = pl.col("tick")
    place = tick.rank("dense")
    place = place if shared else place.over("sequence")
    return Log(
        log.rows.with_columns(tick=pl.when(tick.is_not_null()).then(place.cast(pl.Int64))), Clock()
    )


def _check(**given: Any) -> None:
    """Refuse steps that lack a partner or undo each other."""
    on = {key for key, value in given.items() if value is not None}
    for key, partners in _NEEDS.items():
        if key in on and not on & set(partners):
            raise OptionError(f"{key} needs {' or '.join(partners)}.")
    for one, other in _RIVALS:
        if one in on and other in on:
            raise OptionError(f"Give {one} or {other}, not both.")
    for key in on & {"path_separator", "outcome_as"}:
        if not isinstance(given[key], str) or not given[key]:
            raise OptionError(f"{key} must be some text, not {given[key]!r}.")
    for key in ("round", "discretise"):
        if key in on and "order_ties" in on:
            raise OptionError(f"order_ties parts what {key} puts together. Use number.")
    if given["number"] not in (False, None, True, "shared"):
        raise OptionError(f"number must be True or 'shared', not {given['number']!r}.")
    if given["number"] == "shared" and "order_ties" in on:
        raise OptionError("order_ties numbers each sequence's own rows, so they cannot be shared.")
    if not isinstance(given["discretise"], Discretiser | bool | None):
        raise OptionError("discretise must be True or a seqframe.Discretiser.")
    for key in on & _LEAST.keys():
        require_whole(key, given[key], _LEAST[key])
