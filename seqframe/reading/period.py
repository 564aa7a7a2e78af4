"""`since` and `until`: only the events of one period."""

from __future__ import annotations

import math
from datetime import date
from fractions import Fraction
from typing import Any

import attrs
import numpy as np

from seqframe.arrays import Counts, Mask, offsets
from seqframe.database import Clock, Database, exact
from seqframe.errors import InputError, OptionError
from seqframe.reading.layout import Layout


def in_period(clock: Clock, ticks: Counts, layout: Layout) -> Mask:
    """Which of these times are `since` or later, and before `until`."""
    since = -math.inf if layout.since is None else _moment("since", clock, layout)
    until = math.inf if layout.until is None else _moment("until", clock, layout)
    if since >= until:
        raise OptionError(
            f"since is {layout.since} and until is {layout.until}, so the period is empty. "
            "It ends just before until, which must be the later one."
        )
    low = -math.inf if layout.since is None else math.ceil(since / clock.tick)
    high = math.inf if layout.until is None else math.ceil(until / clock.tick)
    return (ticks >= low) & (ticks < high)


def cut_to_period(database: Database, layout: Layout, name: str) -> Database:
    """Only the period's events, and only the sequences that have any."""
    clock, times = database.clock, database.times
    inside = in_period(clock, times, layout)
    if not inside.any():
        raise empty_period(name, layout, extremes(clock, times))
    database = database.keep_entries(inside[database.event_of])
    starts = offsets(inside)[database.sequence_starts].astype(np.int32)
    event_starts = database.event_starts[np.append(inside, True)]
    cut = attrs.evolve(
        database, event_starts=event_starts, times=times[inside], sequence_starts=starts
    )
    return cut.take(np.flatnonzero(np.diff(starts)))


def extremes(clock: Clock, ticks: Counts) -> list[Any]:
    """The first and the last of these times, if there are any."""
    return [clock.time(ticks.min()), clock.time(ticks.max())] if len(ticks) else []


def empty_period(name: str, layout: Layout, times: list[Any]) -> InputError:
    """The error for a period without events. The data's first and last are among `times`."""
    bounds = ("since", layout.since), ("until", layout.until)
    period = " and ".join(f"{key} {value}" for key, value in bounds if value is not None)
    if not times:
        return InputError(f"There are no events in {name}, and so none {period}.")
    return InputError(
        f"There is no event {period} in {name}, whose times run from {min(times)} to "
        f"{max(times)}. Give a period that holds some of those."
    )


def _moment(option: str, clock: Clock, layout: Layout) -> Fraction:
    """A bound in the data's own unit, which on datetimes is seconds since 1970."""
    value = getattr(layout, option)
    if not clock.datetimes:
        try:
            return exact(value)
        except (ValueError, ZeroDivisionError):
            raise OptionError(
                f"{option} is {value}, but the times are plain numbers or positions. Give a number."
            ) from None
    if isinstance(value, date | np.datetime64):
        own, ticks = Clock.fit([value])
    else:
        own, ticks = _parsed(str(value).strip(), option, layout)
    if own.utc and not clock.utc:
        raise OptionError(
            f"{option} is {value}, with a UTC offset, but the times have none. Leave it out."
        )
    return int(ticks[0]) * own.tick


def _parsed(text: str, option: str, layout: Layout) -> tuple[Clock, Counts]:
    """A date in any usual spelling, or else in that of the data."""
    import polars as pl

    from seqframe.reading.times.dates import formats, parse_dates
    from seqframe.reading.times.directives import parse_format
    from seqframe.reading.times.parsing import to_ticks

    written, spellings = pl.Series([text]), formats(text)
    if spellings:
        order = layout.date_order if len(set(spellings.values())) > 1 else None
        return to_ticks(parse_dates(written, order, lambda _: option))
    if layout.time_format:
        return to_ticks(parse_format(written, layout.time_format, lambda _: option))
    raise OptionError(
        f"{option} is {text!r}, but the times are datetimes. "
        "Give a whole date, as in 2024-01-31 or '2024-01-31 13:05'."
    )
