"""A table as people save it gives the clean result, or an error that names the cause."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction

import polars as pl
import pytest

import seqframe
from seqframe import InputError
from seqframe.reading.times.parsing import SAMPLE

CLEAN = "case_id,timestamp,activity\nNA,2024-01-31 13:05,café\nNA,2024-02-01 00:00,b\n"
EXPECTED = [[(datetime(2024, 1, 31, 13, 5), ("café",)), (datetime(2024, 2, 1), ("b",))]]


@pytest.fixture
def read(tmp_path):
    def read_text(text, saved_as="utf-8", **options):
        (tmp_path / "a.csv").write_bytes(text.encode(saved_as))
        return seqframe.read(tmp_path / "a.csv", **options)

    return read_text


@pytest.fixture
def times(read):
    def read_times(*cells, separator="|", **options):
        rows = [("case", "time", "item"), *((str(n), cell, "a") for n, cell in enumerate(cells))]
        database = read("\n".join(map(separator.join, rows)), **options)
        return [timeline[0][0] for timeline in database]

    return read_times


@pytest.mark.parametrize(
    "text",
    [
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", " , ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",\n", "\n\n", "\n,,\n", "\n \n")),
        *(title + CLEAN for title in ("\ufeff", "Log\n\n", "Log,,\n,,\n", "Made:,today\n")),
        "Sales, by day, 2024\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("case_id,timestamp,activity", " Case ID ,TIMESTAMP,Activity\u00a0"),
        CLEAN.replace("case_id", '"case\nid"'),
        CLEAN.replace(",b", ', "b"'),
        CLEAN.replace("\n", ",x\n").replace("\n", ",x\n"),
        CLEAN.replace("é\n", "é,x\n").replace("b\n", "b,x\n").replace("y\n", "y,\n"),
        CLEAN.rstrip(),
    ],
)
def test_ways_to_save_a_csv(read, text):
    database = read(text)
    assert (list(database), database.ids) == (EXPECTED, ["NA"])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_and_not_guessed(read, encoding):
    with pytest.raises(InputError, match="--encoding"):
        read(CLEAN, encoding)
    assert list(read(CLEAN, encoding, encoding=encoding)) == EXPECTED


@pytest.mark.parametrize("padding", [0, 5000])
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("x,2024-02-01,a, b", "line {} has more cells"),
        ('x,2024-02-01,"12" pizza', "line {}, a quote is stray"),
        ('x,2024-02-01,"a', "line {}, a quote is stray"),
        ("x,soon,a", "row {}, the time 'soon'"),
        ("x,2024-02-30 10:00,a", "row {}, the time"),
        ("x,24-02-01 10:00,a", "row {}"),
        ("x,2024-02-01 10:00Z,a", "row {}, .* some have a UTC offset"),
        ("x,NA,a", r"1 with no time \(timestamp\).*row {}"),
        ("#REF!,2024-02-01,a", "1 with no sequence.*row {}"),
        ("Total,,", "1 with no time .* and 1 with no item.*row {}"),
    ],
)
def test_a_bad_row_is_named(read, padding, row, cause):
    good = "y,2024-02-01 00:00,b\n"
    with pytest.raises(InputError, match=cause.format(f"{padding + 4:,}")):
        read(f"{CLEAN}{good * padding}{row}\n{good}")


def test_quotes_can_be_plain_text(read):
    assert read('item\n12" pizza\n', format="csv:quotes=no").names == ('12" pizza',)


def test_rows_are_dropped_only_on_request_and_aloud(read, caplog):
    database = read(CLEAN + ",2024-02-01,c\nz,,d\n,,\n", missing="drop")
    assert (list(database), database.names) == (EXPECTED, ("b", "café"))
    assert "Dropped 2 of 5 rows" in caplog.text


def test_na_among_numbers_is_in_doubt(read):
    with pytest.raises(InputError, match="If NA is a real name"):
        read("case,item\n1,a\nNA,b\n")
    assert read("case,item\n1,a\nNA,b\n", missing="drop").ids == [1]
    assert read("case,item\n1,a\nNA,b\n", missing="name").ids == ["1", "NA"]
    assert read("case,item\n007,a\n7,a\nNA,b\n").ids == ["007", "7", "NA"]


@pytest.mark.parametrize("padding", [0, SAMPLE])
@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["10", "-2", " 7"], (-2, 7, 10)),
        (["007"], ("007", "7")),
        ([" 007"], ("007", "7")),
        (["+7"], ("+7", "7")),
        (["7.0"], ("7", "7.0")),
        (["9" * 19], ("7", "9" * 19)),
        (["e\u0301", "é"], ("7", "é")),
    ],
)
def test_text_becomes_numbers_only_if_nothing_is_lost(read, padding, cells, names):
    rows = ["7"] * (padding + 1) + cells
    database = read("case,item\n" + "".join(f"{cell},{cell}\n" for cell in rows))
    assert database.names == tuple(database.ids) == names


def test_frames_keep_their_types():
    for cells in [" a", "7"], [0.1, 2.5], [-(2**62), 2**62]:
        assert list(seqframe.read(pl.DataFrame({"item": cells})).names) == cells
    assert seqframe.read(pl.DataFrame({"item": [0.1]}, {"item": pl.Float32})).names == (0.1,)


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-01-31T13:05:00",
        "2024/01/31 13:05:00.000",
        "2024-01-31 13:05:00,000",
        "31/01/2024 13:05",
        "1/31/2024 1:05 PM",
        "31.01.2024 13.05",
        "31 Jan 2024 13:05",
        "January 31, 2024 1:05pm",
        "Wed, 31 Jan 2024 13:05:00",
        "31/Jan/2024:13:05:00",
        "20240131T130500",
        "20240131130500",
    ],
)
def test_date_spellings(times, spelling):
    assert times(spelling) == [datetime(2024, 1, 31, 13, 5)]


def test_day_and_month_are_never_guessed(times):
    with pytest.raises(InputError, match=r"01 February 2024 or 02 January 2024.*--date-order"):
        times("01/02/2024", "03/03/2024")
    with pytest.raises(InputError, match="other way round"):
        times("13/01/2024", "01/13/2024")
    with pytest.raises(InputError, match="dmy or ymd"):
        times("13-01-24")
    assert times("01/02/2024", date_order="mdy") == [datetime(2024, 1, 2)]
    assert times("01/02/24", date_order="dmy") == [datetime(2024, 2, 1)]
    assert times("2024 032", time_format="%Y %j") == [datetime(2024, 2, 1)]
    assert times(*["01/02/2024"] * SAMPLE, "13/02/2024 10:00")[0] == datetime(2024, 2, 1)


def test_offsets_are_held_in_utc(times):
    spellings = "T10:00:00Z", " 12:00+02:00", "T05:00:00.000-0500", " 10:00:00 UTC"
    moment = datetime(2024, 3, 1, 10, tzinfo=UTC)
    assert times(*(f"2024-03-01{each}" for each in spellings)) == [moment] * 4


def test_nanoseconds_are_kept(read):
    rows = "2024-01-01 00:00:00.5,a\n" * SAMPLE + "2024-01-01 00:00:00.500000001,b\n"
    database = read("time,item\n" + rows)
    assert (database.times[1] - database.times[0]) * database.clock.tick == Fraction(1, 10**9)
    with pytest.raises(InputError):
        read("time,item\n" + rows + "2900-01-01 00:00:00.5,c\n")


def test_numbers_are_exact(times):
    tenth, large = Decimal("0.1"), Decimal("1234.5")
    assert times("0.1", "1e-3", "-2") == [tenth, Decimal("0.001"), -2]
    assert times("0,1", "1.234,5") == times("0.1", "1,234.5") == [tenth, large]
    for late in "0.25", "25e-2", "0,25":
        assert times(*["7"] * SAMPLE, late)[-1] == Decimal("0.25")
    for late in "0.25", "25e-2":
        assert times(*["0.1"] * SAMPLE, late)[-1] == Decimal("0.25")
    assert times(str(2**62 - 1), "1") == [2**62 - 1, 1]
    for cells, separator in (["1,234", "7"], "|"), (["1.234", "7"], ";"):
        with pytest.raises(InputError, match="decimals or thousands"):
            times(*cells, separator=separator)
    assert times("1,234", decimal=".") == times("1.234", decimal=",") == [1234]
    for cells in ["1e30"], ["1e-30", "5"], ["1e-90"]:
        with pytest.raises(InputError, match="Round"):
            times(*cells)


def test_eight_digits_are_dates_unless_said_otherwise(times):
    assert times("20240229") == [datetime(2024, 2, 29)]
    assert times("20240229", time_format="number") == [20240229]


@pytest.mark.parametrize(
    "cells",
    [
        [0.1, 0.3, 2.25],
        [1.0, 2.0],
        [Decimal("0.50"), Decimal("1.00")],
        [date(1969, 1, 1), date(2024, 1, 1)],
        [datetime(2024, 1, 1, microsecond=1, tzinfo=UTC)],
    ],
)
def test_a_frames_times_get_the_clock_of_timelines(cells):
    database = seqframe.read(pl.DataFrame({"time": cells, "item": "a"}))
    expected = seqframe.Database.from_timelines([[(time, "a") for time in cells]])
    assert (database.clock, list(database)) == (expected.clock, list(expected))


def test_durations_take_limits_with_units():
    frame = pl.DataFrame({"time": [timedelta(0), timedelta(hours=1)], "item": "a"})
    database = seqframe.read(frame)
    assert database.times[1] == database.clock.ticks("1h", "gap")


def test_columns_in_doubt_are_listed_with_the_options_to_add(read):
    text = "user,session,date,time,page,state\n1,2,31.01.2024,13:05,a,ok\n"
    with pytest.raises(InputError, match=r"--sequence COL .* --time COL .* 'user', 'session'"):
        read(text)
    with pytest.raises(InputError, match=r"no column 'usr'.*Did you mean 'user'"):
        read(text, sequence="usr")
    database = read(text, sequence="User", time=["date", "time"], item=["page", "state"])
    assert list(database) == [[(datetime(2024, 1, 31, 13, 5), ("a+ok",))]]


def test_rows_are_taken_in_order_only_if_no_column_could_be_the_time(read):
    assert list(read("case,item,note\n1,b,x\n2,c,x\n1,a,x\n"))[:1] == [[(1, ("b",)), (2, ("a",))]]
    text = "case,item,response_time\n1,b,9\n2,a,3\n"
    with pytest.raises(InputError, match="--untimed"):
        read(text)
    assert list(read(text, sequence=False, time=False)) == [[(1, ("b",)), (2, ("a",))]]
    with pytest.raises(InputError, match="occurs again"):
        read("case,item\nx,a\ncase,item\n")


def test_a_columns_name_is_never_a_pattern(read):
    assert read("*,^a.*$,ab\n1,x,y\n", sequence="*", item="^a.*$").names == ("x",)
