"""Times that pandas writes as the time since a start, such as `0 days 00:00:05`."""

from __future__ import annotations

import re

import polars as pl

from seqframe.reading.table import Place, refuse_first

_START = re.compile(r"-?[0-9]+ days?\b")
_SPELLING = (
    r"^(?P<days>-?[0-9]{1,5}) days?"
    r"(?:,? \+?(?P<hours>[01]?[0-9]|2[0-3]):(?P<minutes>[0-5][0-9]):(?P<seconds>[0-5][0-9])"
    r"(?:\.(?P<nanoseconds>[0-9]{1,9}))?)?$"
)
_FRACTION_DIGITS = 9


def holds_elapsed(text: pl.Series) -> bool:
    """Whether the first value starts with a number of days."""
    return bool(_START.match(text[text.is_not_null().arg_max() or 0]))


def parse_elapsed(text: pl.Series, place: Place) -> pl.Series:
    """Stripped text as durations."""
    fields = text.str.extract_groups(_SPELLING).struct.unnest()
    refuse_first(
        fields["days"].is_null() & text.is_not_null(),
        text,
        place,
        "the time {} is no duration such as '2 days 00:00:05', of under 100,000 days. Correct it.",
    )
    fields = fields.with_columns(pl.col("nanoseconds").str.pad_end(_FRACTION_DIGITS, "0"))
    fields = fields.cast(pl.Int64).with_columns(pl.exclude("days").fill_null(0))
    durations = pl.duration(**{unit: unit for unit in fields.columns}, time_unit="ns")
    return fields.select(durations).to_series()
