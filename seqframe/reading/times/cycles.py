"""Times that lack their century, year or date have an order only within one of these."""

from __future__ import annotations

from datetime import timedelta

import polars as pl

from seqframe.errors import InputError
from seqframe.reading.table import Place

_LENGTHS = {
    "year": timedelta(days=365),
    "month": timedelta(days=31),
    "day": timedelta(days=1),
    "hour": timedelta(hours=1),
    "minute": timedelta(minutes=1),
}
HALF_A_CENTURY = 50


def refuse_two_centuries(times: pl.Series, place: Place) -> None:
    """Years of two digits, such as 65 and 75, may be nearer to each other than they were read."""
    years = times.dt.year().drop_nulls().unique().sort()
    if len(years) and years[0] < 2000 and (years.diff() > HALF_A_CENTURY).any():
        raise InputError(
            f"In {place(times.arg_max() or 0)}, a year of two digits would be {years[-1]}, and "
            f"another {years[0]}. Write the years with four digits."
        )


def refuse_wrapping(times: pl.Series, cycle: str, place: Place) -> None:
    """Refuse times that seem to run into a second `cycle`, such as a year, which they lack."""
    known = times.drop_nulls()
    half = _LENGTHS[cycle] / 2
    falls = (known.diff() < -half).any()
    sign = None
    if cycle == "year" and {1, 12} <= set(known.dt.month().unique()):
        sign = "both December and January occur"
    elif cycle == "day" and falls and {0, 23} <= set(known.dt.hour().unique()):
        sign = "they seem to pass midnight"
    elif falls and (known.sort().diff() > half).any():
        sign = f"they seem to run into the next {cycle}"
    if sign:
        lacking = "date" if cycle == "day" else cycle
        raise InputError(
            f"The times have no {lacking}, and {sign} (see {place(times.arg_min() or 0)}), so "
            f"their order is unknown. Add the {lacking}, or add --untimed for the rows' order."
        )
