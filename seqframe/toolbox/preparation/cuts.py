"""Steps that take events out of sequences. Only `going_on` loses a sequence."""

from __future__ import annotations

import logging
import math
from collections.abc import Sequence
from typing import Any

import polars as pl

from seqframe.database.clock import Duration
from seqframe.errors import OptionError
from seqframe.reading import EVENT
from seqframe.reading.kept import kept_among
from seqframe.toolbox.preparation.timeline import (
    LABELS,
    OUTCOME,
    Log,
    describes_sequences,
    starts_sequence,
)

NO_OUTCOME = "none"
_MOST_LABELS_SHOWN = 12
_REACHED = "reached"  # a column: the tick of the sequence's outcome, if that is a further event

logger = logging.getLogger("seqframe")


def cut_at_outcome(log: Log, outcomes: Sequence[Any], name: str | None, by_row: bool) -> Log:
    """Each sequence up to its first event with an outcome, labelled with that outcome or `name`."""
    items = log.rows["item"].cast(pl.String)
    events = log.rows.select("sequence", "tick").with_columns(
        event=log.event_numbers(by_row), label=items if name is None else pl.lit(name)
    )
    found = events.filter(log.holds(outcomes))
    if (found["label"] == NO_OUTCOME).any():
        raise OptionError(
            f"{NO_OUTCOME!r} labels the sequences without an outcome. Choose another label with "
            "--outcome-as."
        )
    firsts = found.filter(pl.col("event") == pl.col("event").min().over("sequence"))
    firsts = firsts.unique().sort("label")
    firsts = firsts.group_by("sequence").agg(
        pl.col("label").str.join("+"),
        end=pl.col("event").first(),
        **{_REACHED: pl.col("tick").first()},
    )
    others = found.join(firsts, on="sequence").filter(
        pl.col("event") > pl.col("end"), pl.col("label") != pl.col("label_right")
    )
    if mixed := others["sequence"].n_unique():
        logger.warning("Sequences with several outcomes, labelled by the first: %s.", f"{mixed:,}")

    ends = events.drop("label").join(firsts, on="sequence", how="left", maintain_order="left")
    labels = ends["label"].fill_null(NO_OUTCOME).alias(OUTCOME)
    labelled = log.rows.with_columns(labels, ends[_REACHED])
    is_earlier = (ends["event"] < ends["end"]).fill_null(True)
    return _only(log.with_rows(labelled), is_earlier)


def report_outcomes(rows: pl.DataFrame) -> None:
    """Log how many sequences have each label."""
    is_empty = pl.col("item").count() == 0
    sequences = rows.group_by("sequence").agg(pl.col(OUTCOME).first(), is_empty=is_empty)
    labels = sequences.group_by(OUTCOME).agg(size=pl.len(), empty=pl.col("is_empty").sum())
    labels = labels.sort("size", OUTCOME, descending=[True, False])
    lines = ["Sequences by outcome:"]
    for label, size, empty in labels.head(_MOST_LABELS_SHOWN).rows():
        note = f" ({empty:,} empty, and still counted)" if empty else ""
        lines.append(f"{size:>9,}  {label}{note}")
    if len(rest := labels[_MOST_LABELS_SHOWN:]):
        lines.append(f"{rest['size'].sum():>9,}  with {len(rest):,} other outcomes")
    logger.warning("%s", "\n".join(lines))


def rounded(log: Log, step: Duration, time_zone: str | None) -> Log:
    """With the times rounded down, an outcome's too. Rows that then tie are one event."""
    floored = log.floor(step, "round", time_zone)
    rows = floored.rows.drop(EVENT, strict=False)
    if _REACHED in rows:
        outcomes = log.with_rows(log.rows.select(tick=_REACHED))
        reached = pl.lit(outcomes.floor(step, "round", time_zone).rows["tick"])
        is_further = reached > pl.col("tick").max().over("sequence")
        rows = rows.with_columns(pl.when(is_further).then(reached).alias(_REACHED))
    return floored.with_rows(rows)


def merged_runs(log: Log, by_row: bool) -> Log:
    """Without each event that holds the same items as the last one that held any."""
    rows = log.rows.select("sequence", "item").with_columns(event=log.event_numbers(by_row))
    members = rows.drop_nulls("item").with_columns(pl.col("item").rank("dense"))
    if members["event"].is_duplicated().any():
        items = pl.col("item").unique().sort()
        members = members.group_by("event", maintain_order=True).agg(pl.first("sequence"), items)
    repeats = members.filter(~starts_sequence(), pl.col("item") == pl.col("item").shift())
    return _only(log, ~rows["event"].is_in(repeats["event"].implode()))


def going_on(
    log: Log, unmerged: Log, count: int | None, span: Duration | None, by_row: bool
) -> Log:
    """The sequences that have an event or their outcome after the first `count` or `span`.

    A run is one event, but it lasts as long as it does in the `unmerged` log.
    """
    reached = pl.col(_REACHED).max() if _REACHED in log.rows else pl.lit(None, pl.Int64)
    found = []
    if count is not None:
        events = pl.col("position").max() + reached.is_not_null()
        numbered = log.rows.with_columns(position=log.positions(by_row))
        found.append(numbered.filter((events > min(count, len(log.rows) + 1)).over("sequence")))
    if span is not None:
        lasts = pl.max_horizontal(pl.col("tick").max(), reached) - pl.col("tick").min()
        length = math.ceil(log.length(span, "first_span"))
        found.append(unmerged.rows.filter((lasts >= length).over("sequence")))
    wanted = pl.concat(each["sequence"] for each in found)
    rows = log.rows.filter(pl.col("sequence").is_in(wanted.implode()))
    if rows.is_empty():
        raise OptionError("No sequence goes on that long. Lower first_events or first_span.")
    ended = log.rows["sequence"].n_unique() - rows["sequence"].n_unique()
    logger.warning("Sequences that end too soon, and are left out: %s.", f"{ended:,}")
    return log.with_rows(rows)


def first_events_of(log: Log, count: int, by_row: bool) -> Log:
    """Each sequence's first events."""
    return _only(log, log.positions(by_row) <= min(count, len(log.rows)))


def first_span_of(log: Log, span: Duration) -> Log:
    """The events that come less than `span` after their sequence's first."""
    length = math.ceil(log.length(span, "first_span"))
    elapsed = pl.col("tick") - pl.col("tick").min().over("sequence")
    return _only(log, log.rows.select(elapsed < length).to_series())


def _only(log: Log, wanted: pl.Series) -> Log:
    """The wanted rows, and those without a time.

    A sequence gets such a row if it loses all the others, or the only ones that held a value which
    describes all of it, as an age may stand in one row.
    """
    rows = log.rows
    wanted = wanted.fill_null(True) | rows["tick"].is_null()
    if wanted.all():
        return log
    whole = [name for name in LABELS if name in rows]
    for name in kept_among(rows.columns):
        if describes_sequences(rows.select("sequence", name).drop_nulls(name), name):
            whole.append(name)
    stays = pl.col("stays")
    sequences = rows.with_columns(stays=wanted).group_by("sequence", maintain_order=True)
    filled = [pl.col(name).is_not_null() for name in whole]
    losses = [cells.any() & ~(cells & stays).any() for cells in filled]
    stand_ins = sequences.agg(
        *(pl.col(name).max() for name in whole), needed=pl.any_horizontal(~stays.any(), *losses)
    )
    stand_ins = stand_ins.filter("needed").drop("needed")
    rows = rows.filter(wanted)
    if len(stand_ins):
        rows = pl.concat([rows, stand_ins], how="diagonal").sort("sequence", maintain_order=True)
    return log.with_rows(rows)
