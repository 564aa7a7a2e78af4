"""Every part of a time, an index or a foreign column is read rightly, or refused with the cause."""

import subprocess
import sys
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DATA_FOLDER

import seqframe
from seqframe import InputError, OptionError, SeqframeError
from seqframe.reading import Layout, Table
from seqframe.reading.times.parsing import SAMPLE, parse_times, shortcut

INDIA = timezone(timedelta(hours=5, minutes=30))
DAYS = [datetime(2024, 2, 1), datetime(2024, 1, 1)]
IDS = [UUID(int=200), UUID(int=2**127)]
INTERVAL_FILE = DATA_FOLDER / "uuid-and-interval.parquet"  # written by DuckDB


def times(*cells, **options):
    frame = pl.DataFrame({"case": range(len(cells)), "time": cells, "item": "a"})
    return [timeline[0][0] for timeline in seqframe.read(frame, **options)]


def items(source, **options):
    return [" ".join("+".join(map(str, each)) for _, each in timeline)
            for timeline in seqframe.read(source, **options)]  # fmt: skip


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("04-21 09:05:10.100", "has no year"),
        ("21/04 09:05:10", "has no year"),
        ("Mar 14 22:10:05", "has no year"),
        ("Mar  4 22:10:05", "has no year"),
        ("14 Mar 22:10:05", "has no year"),
        ("00:01:05", "has no date"),
        ("2024-11-03 01:30:00 EDT", "zone's name"),
        ("04-21 09", "no date"),
        ("4 21 09", "no date"),
        ("Mar 14 22", "no date"),
        ("2024-01-31 10:30.15", "no date"),
        ("2024-01-31 10:30:15.1234567891", "finer than a nanosecond"),
    ],
)
@pytest.mark.parametrize("order", [None, "dmy", "mdy"])
def test_no_part_of_a_clock_is_taken_for_a_date(cell, cause, order):
    with pytest.raises(InputError, match=cause):
        times(cell, date_order=order)


@pytest.mark.parametrize(
    ("format", "cells"),
    [
        ("%m-%d %H:%M:%S.%f", ["04-21 09:05:10.100", "04-21 09:05:11.2"]),
        ("%b %d %H:%M:%S", ["Mar 14 22:10:05", "mar  5 01:02:07"]),
        ("%a %b %d %H:%M", ["Fri Mar 14 22:10"]),
        ("%H:%M:%S", ["00:01:05", "12:00:00", "23:01:50"]),
        ("%M:%S.%f", ["01:05.5"]),
        ("%Y-%m-%d %H:%M:%S.%f", ["2024-05-06 10:00:00.250", "2024-05-06 10:00:00.75"]),
        ("%Y-%m-%d %H", ["2024-05-06 9"]),
        ("%Y-%m", ["2024-05"]),
        ("%y%m%d", ["690101", "991231", "050101"]),
        ("(%d) 100%% [%Y.%m]", ["(3) 100% [2024.5]"]),
        ("%Y-%m-%dT%H:%M%z", ["2024-05-06T10:00Z", "2024-05-06T10:00-03:30:15"]),
    ],
)
def test_a_format_means_what_it_does_to_strptime(format, cells):
    assert times(*cells, time_format=format) == [datetime.strptime(c, format) for c in cells]


@pytest.mark.parametrize(
    "format",
    [
        "%c",
        "%d/%m/%Y %H:%M:%S",
        "%x %X",
        "%Y %j %I:%M %p",
        "%Y %U %a",
        "%Y %W %w",
        "%G-W%V-%u",
        "%A, %d %B %Y %H%M%S,%f %z",
    ],
)
@settings(max_examples=10)
@given(st.lists(st.datetimes(datetime(1990, 1, 1), datetime(2030, 1, 1)), min_size=1, max_size=9))
def test_random_times_agree_with_strptime(format, moments):
    moments += [datetime(year, 1, 1) - timedelta(n) for year in range(2017, 2025) for n in (0, 1)]
    cells = [moment.replace(tzinfo=INDIA).strftime(format) for moment in moments]
    assert times(*cells, time_format=format) == [datetime.strptime(c, format) for c in cells]


@pytest.mark.parametrize(
    ("format", "cell", "moment"),
    [
        ("%F %T%.f", "2024-05-06 10:00:00", datetime(2024, 5, 6, 10)),
        ("%F %T%.3f", "2024-05-06 10:00:00.250", datetime(2024, 5, 6, 10, 0, 0, 250000)),
        ("%-d/%-m/%Y %l:%M%P", "6/5/2024 1:00pm", datetime(2024, 5, 6, 13)),
        ("%+", "2024-05-06T10:00:00+02:00", datetime(2024, 5, 6, 8, tzinfo=UTC)),
        ("%F %R %Z", "2024-05-06 10:00 GMT", datetime(2024, 5, 6, 10, tzinfo=UTC)),
        ("%F %R %z %Z", "2024-05-06 10:00 -0400 EDT", datetime(2024, 5, 6, 14, tzinfo=UTC)),
        ("%s", 86400, datetime(1970, 1, 2)),
        ("%s%.f", 86400.5, datetime(1970, 1, 2, microsecond=500000)),
        ("%d%m%Y", 1022024.0, datetime(2024, 2, 1)),
        ("%H%M%S", 1105, datetime(1900, 1, 1, 0, 11, 5)),
        ("%b %d", "Feb 29", datetime(1904, 2, 29)),
    ],
)
def test_formats_beyond_strptime(format, cell, moment):
    assert times(cell, time_format=format) == [moment]


def test_a_format_keeps_nanoseconds():
    frame = pl.DataFrame({"time": ["10:00:00.5", "10:00:00.500000001"], "item": "a"})
    database = seqframe.read(frame, time_format="%T.%f")
    assert np.diff(database.times)[0] * database.clock.tick == Fraction(1, 10**9)


@pytest.mark.parametrize(
    ("format", "cells", "cause"),
    [
        ("%F %T %Z", ["2024-11-03 01:30:00 EDT"], "'EDT' has a name but no offset"),
        ("%F %I:%M", ["2024-11-03 01:30"], "%I needs %p"),
        ("%F %H:%M %p", ["2024-11-03 01:30 PM"], "is not"),
        ("%Y %U", ["2024 10"], "%U needs %a"),
        ("%a %H:%M", ["Mon 10:00"], "%a needs"),
        ("%a %F", ["Tue 2024-01-01"], "is not"),
        ("%Y-%m-%d %H:%m", ["2024-01-01 10:05"], "month twice"),
        ("%Y-%M-%d", ["2024-01-01"], "no month between"),
        ("%Y %j", ["2023 366"], "is not"),
        ("%Y-%m-%d %H:%M:%S", ["2023-02-28 10:00:60"], "is not"),
        ("%Y-%m-%d", ["23-02-28"], "is not"),
        ("%F", ["2023-02-29"], "is not"),
        ("%F", ["2023-02-28 10:00"], "is not"),
        ("%Q", ["1"], "%Q is no directive"),
        ("yyyy-MM-dd", ["2024-01-01"], "no directive such as"),
        ("%b %d", ["Jan 1", "Dec 31"], "December and January"),
        ("%b %d", ["Nov 20", "Feb 3"], "into the next year"),
        ("%H:%M", ["12:00", "23:59", "00:01"], "midnight"),
        ("%H:%M", ["22:30", "01:10"], "into the next day"),
        ("%d/%m/%y", ["31/12/68", "01/01/69"], "four digits"),
        (None, ["31/12/65", "31/01/75"], "four digits"),
        (None, ["10.30.15", "10.31.02"], "a date or a time of day"),
        (None, [time(23, 59), time(0, 1)], "midnight"),
        (None, ["1899-12-31 23:59:00", "1899-12-31 00:01:00"], "midnight"),
        (None, [20240228, 20240229, 20240230], "row 2, 20240230 is no date"),
        (None, [20240228, 20240229, 0], "0 is no date"),
        (None, [31012024, 1022024], "--date-order"),
    ],
)
def test_what_would_be_misread_is_refused(format, cells, cause):
    with pytest.raises(SeqframeError, match=cause):
        times(*cells, time_format=format)


def test_numbers_that_spell_dates():
    assert times(20240201.0, 20240101.0) == times("20240201.0", "20240101.0") == DAYS
    assert times(202402010000, 202401010000) == DAYS
    assert times("01022024", "01012024", date_order="dmy") == DAYS
    assert times(20000000, 20240101, 20999999) == [20000000, 20240101, 20999999]
    assert times(45292.5) == [Decimal("45292.5")]


@pytest.mark.parametrize(
    "first", ["7", "0.25", "2024-01-31 10:00:00.5", "2024-01-31 10:00:00,500", "31/01/2024 10:00Z"]
)
def test_the_shortcut_gives_what_the_general_path_does(first):
    table, layout = Table(pl.LazyFrame()), Layout()
    quick = shortcut(pl.col("t"), pl.Series([first]), table, layout)
    others = ["+7", "007", "-0", "1.", ".5", "1,5", "1_0", "1e2", "0.125", "0x10", "inf", "1 000"]
    others += ["2024-2-1 1:2:3", "24-02-01 10:00:00", "2024-02-01 10:00:00.1234567", "1/2/24 1:00Z"]
    others += ["2024-02-01 10:00:00,25", "01/02/2024 10:00+05:30", "01/13/2024 10:00Z"]
    for other in [first, *others]:
        cells = pl.Series("t", [first, other])
        found = cells.to_frame().select(quick).to_series()
        assert found[0] is not None
        if found[1] is not None:
            assert found.to_list() == parse_times(cells, table, layout).to_list()


def test_a_late_year_of_two_digits_is_seen():
    with pytest.raises(InputError, match="four digits"):
        times(*["31/12/75"] * SAMPLE, "31/12/65")


@pytest.mark.parametrize(
    ("day", "hour"),
    [
        ("2024-01-02 00:00:00", "1899-12-31 09:00:00.250"),  # as a workbook's cells come
        ("2024-01-02 00:00:00", "9:00:00.25"),
        ("2 Jan 2024", "1899-12-30 09:00:00.250"),
        (date(2024, 1, 2), time(9, 0, 0, 250000)),
        (datetime(2024, 1, 2), time(9, 0, 0, 250000)),
        (date(2024, 1, 2), timedelta(hours=9, milliseconds=250)),
    ],
)
@pytest.mark.parametrize("library", [pl, pd])
def test_a_date_and_an_hour_are_joined(library, day, hour):
    frame = library.DataFrame({"date": [day], "hour": [hour], "item": ["a"]})
    [[(moment, _)]] = seqframe.read(frame, time=["date", "hour"])
    assert moment == datetime(2024, 1, 2, 9, 0, 0, 250000)


def test_a_dates_own_hour_is_not_dropped_in_joining():
    frame = pl.DataFrame({"date": [datetime(2024, 1, 2, 5)], "hour": [time(9)], "item": "a"})
    with pytest.raises(InputError, match="05:00:00"):
        seqframe.read(frame, time=["date", "hour"])


@pytest.mark.parametrize(
    "index",
    [
        pd.DatetimeIndex(DAYS),
        pd.DatetimeIndex(DAYS, tz=INDIA),
        pd.PeriodIndex(DAYS, freq="M"),
        pd.to_timedelta([2, 1], "h"),
        pd.Index([day.date() for day in DAYS]),
        pd.Index([time(10), time(9)]),
        pd.CategoricalIndex(DAYS),
        pd.Index([DAYS[0].replace(tzinfo=INDIA), DAYS[1].replace(tzinfo=UTC)]),
        pd.MultiIndex.from_arrays([[1, 1], DAYS], names=["case", None]),
        pd.MultiIndex.from_arrays([DAYS, [0, 1]]),
    ],
)
def test_an_unnamed_index_of_times_is_the_time(index):
    assert items(pd.DataFrame({"item": ["b", "a"]}, index)) == ["a b"]
    assert items(pd.Series(["b", "a"], index)) == ["a b"]


def test_no_index_with_data_is_left_out():
    rows = pd.DataFrame({"item": ["a", "b"]})
    stacked = pd.concat({"s": rows, "t": rows}), pd.concat({1: rows, 2: rows})
    for frame in *stacked, pd.concat([rows, rows]).set_axis([1, 1, 2, 2]):
        with pytest.raises(InputError, match="--sequence"):
            seqframe.read(frame)
        assert items(frame, sequence="index") == ["a b", "a b"]
    with pytest.raises(InputError, match="--time"):
        seqframe.read(rows.assign(case=1).set_axis([0.5, 0.25]))
    timed = rows.assign(case=1, time=[1, 2]).set_axis(DAYS)
    with pytest.raises(InputError, match="--time"):
        seqframe.read(timed)
    assert (items(timed, time="time"), items(timed, time="[time]")) == (["a b"], ["b a"])


def test_row_numbers_and_copies_of_columns_are_no_data():
    rows = pd.DataFrame({"case": 1, "timestamp": DAYS, "item": ["b", "a"]})
    for frame in rows.iloc[::-1], rows.set_index("timestamp", drop=False), rows.set_axis(DAYS):
        assert items(frame) == ["a b"]


@pytest.fixture(params=["pandas", "arrow", "parquet"])
def saved(request, tmp_path):
    def save(frame):
        if request.param == "parquet":
            frame.to_parquet(tmp_path / "a.parquet")
            return tmp_path / "a.parquet"
        return frame if request.param == "pandas" else pa.Table.from_pandas(frame)

    return save


def test_a_zone_may_be_an_offset(saved):
    moments = [day.replace(tzinfo=INDIA) for day in DAYS]
    database = seqframe.read(saved(pd.DataFrame({"time": moments, "item": ["b", "a"]})))
    assert list(database) == [[(moments[1], ("a",)), (moments[0], ("b",))]]


def test_periods_and_ranges(saved):
    ranges = pd.IntervalIndex.from_breaks([0, 5, 10])
    frame = pd.DataFrame({"time": pd.PeriodIndex(DAYS, freq="M"), "item": ranges})
    assert list(seqframe.read(saved(frame))) == [[(DAYS[1], ("(5, 10]",)), (DAYS[0], ("(0, 5]",))]]


def test_the_ranges_of_cut_are_items():
    frame = pd.DataFrame({"item": pd.cut([7, 1, 99], [0, 5, 10], right=False)})
    for source in frame, pa.Table.from_pandas(frame):
        assert items(source, missing="drop") == ["[5, 10) [0, 5)"]


def test_uuids_are_ids(tmp_path):
    columns = {"case": IDS, "item": ["a", "b"]}
    arrow = pa.table(columns | {"case": pa.array([each.bytes for each in IDS], pa.uuid())})
    pq.write_table(arrow, tmp_path / "a.parquet")
    frames = (
        pd.DataFrame(columns),
        pl.DataFrame(columns),
        arrow.to_pandas(types_mapper=pd.ArrowDtype),
    )
    for source in *frames, arrow, tmp_path / "a.parquet":
        assert seqframe.read(source).ids == list(map(str, IDS))


def test_uuids_are_items_of_a_list_and_never_times():
    baskets = pa.table({"time": [1], "item": [[each.bytes for each in IDS]]})
    assert seqframe.read(baskets).names == tuple(map(str, IDS))
    assert items(pd.DataFrame({"case": 1, "item": ["b", "a"], "key": IDS})) == ["b a"]


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical])
@pytest.mark.parametrize("cell", ["Mar 14 22:10:05", "March 2024", "Thu 10:00", "2024-01-31"])
def test_a_column_that_may_be_the_time_is_asked_about(cell, dtype):
    frame = pl.DataFrame({"case": 1, "item": "a", "when": pl.Series([cell], dtype=dtype)})
    with pytest.raises(InputError, match="--untimed"):
        seqframe.read(frame)


def test_arrow_keeps_an_evenly_spaced_index():
    frame = pd.DataFrame({"case": 1, "item": ["b", "a"]}, pd.RangeIndex(9, 0, -5, name="time"))
    assert list(seqframe.read(pa.Table.from_pandas(frame))) == [[(4, ("a",)), (9, ("b",))]]


def test_text_may_be_stored_as_bytes():
    assert items(pl.DataFrame({"item": [b"sixteen letters!"]})) == ["sixteen letters!"]


@pytest.mark.parametrize(
    "unused",
    [
        pa.array([(1, 2, 3)] * 2, pa.month_day_nano_interval()),
        pa.array([Decimal(1)] * 2, pa.decimal256(50, 0)),
        pa.array([[DAYS[0].replace(tzinfo=INDIA)]] * 2),
        pa.array([b"\xff"] * 2),
        pa.array([[("key", 1)]] * 2, pa.map_(pa.string(), pa.int8())),
    ],
    ids=lambda cells: str(cells.type),
)
def test_an_unused_column_stops_nothing(tmp_path, capfd, unused):
    table = pa.table({"case": [1, 1], "time": [1, 2], "item": ["a", None], "other": unused})
    sources = [table, table.to_pandas(types_mapper=pd.ArrowDtype)]
    if not pa.types.is_interval(unused.type):
        pq.write_table(table, tmp_path / "a.parquet")
        sources.append(tmp_path / "a.parquet")
    for source in sources:
        assert items(source, missing="drop") == ["a"]
    assert "panicked" not in capfd.readouterr().err


@pytest.mark.parametrize("unused", [1j, object(), {"a": 1}, 10**50, pd.DateOffset(months=1), [{}]])
def test_an_unused_column_of_objects_stops_nothing(unused):
    columns = {"case": [1, 1], "time": [1, 2], "item": ["a", None]}
    objects = pl.Series([unused] * 2, dtype=pl.Object)
    for frame in (
        pd.DataFrame(columns | {"other": [unused] * 2}),
        pl.DataFrame(columns | {"other": objects}),
    ):
        assert items(frame, missing="drop") == ["a"]


def test_a_parquet_interval_is_read_after_polars_has_started():
    script = (
        "import sys, polars, seqframe; polars.DataFrame({'a': [1]}).lazy().collect();"
        "print(*seqframe.read(sys.argv[1]).ids)"
    )
    found = subprocess.check_output([sys.executable, "-c", script, INTERVAL_FILE], text=True)
    assert found.strip() == str(IDS[0])


def test_durations_keep_their_unit():
    lengths = [
        np.timedelta64(90, "s"),
        np.timedelta64(1, "h"),
        pd.Timedelta(hours=2, nanoseconds=1),
    ]
    database = seqframe.Database.from_timelines([[(length, "a") for length in lengths]])
    assert [database.clock.ticks(each, "gap") for each in lengths] == list(database.times)
    assert database.times[2] - 2 * database.times[1] == 1
    with pytest.raises(OptionError, match="no fixed length"):
        database.clock.ticks(np.timedelta64(1, "M"), "gap")


def test_durations_that_pandas_wrote_are_read_as_its_frame_is(tmp_path):
    elapsed = pd.to_timedelta(["5s", "-5s", "2 days", "1.5s", "1ns"])
    for cells in elapsed, elapsed[2:3]:
        frame = pd.DataFrame({"case": 1, "time": cells, "item": "a"})
        frame.to_csv(tmp_path / "a.csv", index=False)
        assert (
            seqframe.read(tmp_path / "a.csv").times.tolist() == seqframe.read(frame).times.tolist()
        )
    with pytest.raises(InputError, match="row 1, the time '0 days 25:00:00' is no duration"):
        times("0 days 00:00:05", "0 days 25:00:00")


def test_the_real_dates_of_a_sheet_need_no_format(tmp_path):
    def read(*cells):
        with xlsxwriter.Workbook(
            tmp_path / "a.xlsx", {"default_date_format": "dd/mm/yyyy"}
        ) as book:
            sheet = book.add_worksheet()
            sheet.write_column(0, 0, ["time", *cells])
            sheet.write_column(0, 1, ["item", "a", "b"])
        return seqframe.read(tmp_path / "a.xlsx", time_format="%d/%m/%Y").timeline(0)

    assert read(*DAYS) == read("01/02/2024", "01/01/2024") == [(DAYS[1], ("b",)), (DAYS[0], ("a",))]
    with pytest.raises(InputError, match="row 3, the time '13/01/2024' is text, but other cells"):
        read(DAYS[0], "13/01/2024")


def test_an_unnamed_index_of_times_is_the_time_in_parquet_too(tmp_path):
    frame = pd.DataFrame({"case": 1, "item": ["a", "b"]}, index=DAYS)
    frame.to_parquet(tmp_path / "a.parquet")
    for source in frame, tmp_path / "a.parquet", pa.table(frame):
        assert items(source) == ["b a"]


@pytest.mark.parametrize(
    "before, leap",
    [
        ("2016-12-31 23:59:59", "2016-12-31 23:59:60"),
        ("2016-12-31T23:59:59.5Z", "2016-12-31T23:59:60.5Z"),
        ("20161231T235959", "20161231T235960"),
        (20161231235959, 20161231235960),
    ],
)
def test_a_leap_second_does_not_pass_for_the_next(before, leap):
    with pytest.raises(InputError, match=rf"row {SAMPLE:,}, .*(60th second|is no date)"):
        times(*[before] * SAMPLE, leap)


@pytest.mark.filterwarnings("error::FutureWarning")
def test_a_dask_frame_is_read_without_a_warning():
    dask = pytest.importorskip("dask.dataframe")
    frame = pd.DataFrame({"case": 1, "time": DAYS, "item": ["a", "b"]})
    assert items(dask.from_pandas(frame, npartitions=2)) == ["b a"]
