"""`since` and `until`."""

from datetime import UTC, date, datetime

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import seqframe
from seqframe import InputError, OptionError

BOUNDS = st.none() | st.sampled_from([0, 1, "1.25", 1.5, 2.6, 4])
ROWS = st.tuples(st.integers(1, 3), st.sampled_from([0, 0.5, 1, 1.5, 3]), st.sampled_from("ab"))


def contents(database):
    prices = database.columns["price"][database.rows.entry_rows].tolist()
    return list(database.ids), list(database), prices


@settings(max_examples=40)
@given(st.lists(ROWS, min_size=1), BOUNDS, BOUNDS, st.sampled_from(["together", "order"]))
def test_a_period_gives_what_its_rows_alone_would(rows, since, until, ties):
    table = pl.DataFrame(rows, {"case": int, "time": float, "item": str}, orient="row")
    table = table.with_columns(price=pl.int_range(pl.len()))
    low, high = float(-1 if since is None else since), float(9 if until is None else until)
    inside = table.filter(pl.col("time").is_between(low, high, closed="left"))
    for source in table, seqframe.read(table, ties=ties, keep="price"):
        options = {"since": since, "until": until, "ties": ties, "keep": "price"}
        if inside.is_empty():
            with pytest.raises((InputError, OptionError), match=r"is empty|no event"):
                seqframe.read(source, **options)
            continue
        found = seqframe.read(source, **options)
        expected = seqframe.read(inside, ties=ties, keep="price")
        assert contents(found) == contents(expected)


def log(*times):
    return pl.DataFrame({"case": 1, "time": times, "item": list("abc")})


NAIVE = log("2024-01-31 23:30", "2024-02-01 00:00", "2024-02-01 00:30")
ZONED = log("2024-01-31T23:30+01:00", "2024-02-01T00:30+01:00", "2024-02-01T00:30Z")


@pytest.mark.parametrize(
    ("table", "time", "options", "later"),
    [
        (NAIVE, "2024-02-01", {}, "bc"),
        (NAIVE, "1 Feb 2024 00:01", {}, "c"),
        (NAIVE, 20240201, {}, "bc"),
        (NAIVE, date(2024, 2, 1), {}, "bc"),
        (log("31/01/2024", "01/02/2024", "02/02/2024"), "01/02/2024", {"date_order": "dmy"}, "bc"),
        (log("09:00", "10:00", "11:00"), "10:30", {"time_format": "%H:%M"}, "c"),
        (ZONED, "2024-02-01", {}, "c"),
        (ZONED, "2024-02-01T00:00+01:00", {}, "bc"),
        (ZONED, datetime(2024, 1, 31, 23, tzinfo=UTC), {}, "bc"),
    ],
)
def test_one_time_splits_a_log_in_two(table, time, options, later):
    assert "".join(seqframe.read(table, since=time, **options).names) == later
    assert "".join(seqframe.read(table, until=time, **options).names) + later == "abc"
    assert "".join(seqframe.prepare(table, since=time, **options)["item"]) == later


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (NAIVE, {"since": "2025-01-01"}, "no event since 2025-01-01.* from 2024-01-31 23:30:00 to"),
        ([["a", "b"]], {"since": 3}, "no event since 3.* from 1 to 2"),
        (NAIVE, {"since": "2024-02-01", "until": "2024-02-01"}, "the period is empty"),
        (NAIVE, {"until": 2024}, "until is '2024', but the times are datetimes"),
        (NAIVE, {"until": "01/02/2024"}, "--date-order"),
        (NAIVE, {"since": "2024-02-01T00:00Z"}, "the times have none"),
        (log(1, 2, 3), {"since": "2024-02-01"}, "the times are plain numbers"),
        (NAIVE, {"since": 2, "time": False}, "need times"),
        (log(1, None, 3), {"since": 2}, "1 with no time"),
    ],
)
def test_refusals(source, options, message):
    with pytest.raises((InputError, OptionError), match=message):
        seqframe.read(source, **options)


def test_what_lies_outside_the_period_need_not_be_whole():
    table = log(1, 2, 3).with_columns(item=pl.Series([None, "b", "c"]))
    assert seqframe.describe(table, since=2).rows == 2
