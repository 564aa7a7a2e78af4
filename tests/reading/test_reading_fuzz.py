"""Our own parsers give back what was written, and refuse anything else with an `InputError`."""

import csv
import io
import re
from contextlib import suppress
from datetime import datetime
from xml.sax.saxutils import quoteattr

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import databases

import seqframe
from seqframe import Database, InputError, OptionError
from seqframe.reading import read_table
from seqframe_plugins.formats import csv_rows, read_spmf


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("fuzz") / "data"

    def read_text(text, format, **options):
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return seqframe.read(path, format=format, **options)

    return read_text


def plain_spmf(text):
    """The format's rules, one token at a time. None if the text breaks one."""
    timelines, timed = [], set()
    for tokens in filter(None, map(str.split, text.split("\n"))):
        if tokens[0] == "#":
            continue
        if tokens.pop() != "-2":
            return None
        timeline, items, times = [], [], []
        for token in tokens + ["-1"] * bool(tokens and tokens[-1] != "-1"):
            if token == "-1" and len(times) < 2:
                timed.add(len(times))
                timeline.append((times[0] if times else len(timeline) + 1, items))
                items, times = [], []
            elif re.fullmatch(r"<-?\d+>", token):
                times.append(int(token[1:-1]))
            elif token.isdigit() and int(token) < 10**18:
                items.append(int(token))
            else:
                return None
        timelines.append(timeline)
    return list(Database.from_timelines(timelines)) if timelines and len(timed) < 2 else None


GOOD = ["0", "1", "02", "5000000000", "-1", "-1"]
ODD = ["-2", "<3>", "<-1> 1", "-", "-0", "-3", "-4", "1-1", "#", "<", "<>", "é", "9" * 19, "\n"]
spmf_lines = st.lists(st.sampled_from(GOOD * 6 + ODD), max_size=5).map(" ".join)


@given(st.lists(spmf_lines, max_size=4), st.sampled_from([1, 1000]))
def test_spmf_agrees_with_a_plain_parser(read, lines, chunk):
    text = "".join(f"{line} -2\n" for line in lines)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(read_spmf, "CHUNK", chunk)
        try:
            found = list(read(text, "spmf"))
        except InputError:
            found = None
    assert found == plain_spmf(text)


@given(databases(alphabet=[0, 7, 10**12]).filter(len))
def test_timed_spmf_reads_back(read, timelines):
    lines = (
        "".join(f"<{time}> {' '.join(map(str, items))} -1 " for time, items in timeline) + "-2\n"
        for timeline in timelines
    )
    assert list(read("".join(lines), "spmf")) == list(Database.from_timelines(timelines))


names = st.text("a7,;\t\"'<&é |\n", max_size=4).map("x{}x".format)
ticks = st.integers(-3, 3) | st.integers(-(2**61), 2**61).map(lambda time: time | 2**50)
rows = st.lists(st.tuples(st.integers(0, 3), ticks, names), min_size=1, max_size=8)


def timelines_of(rows):
    cases = sorted({case for case, _, _ in rows})
    return [[(time, item) for owner, time, item in rows if owner == case] for case in cases]


@given(rows, st.sampled_from(",;\t|"), st.sampled_from(["\n", "\r\n"]))
def test_csv_reads_back(read, rows, separator, end):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end).writerows(
        [("case", "time", "item"), *rows]
    )
    found = read(text.getvalue(), "csv", quotes=True)
    assert list(found) == list(Database.from_timelines(timelines_of(rows)))


csv_text = st.lists(
    st.sampled_from(["a", "b", ",", ",", '"', '""', "\n", "\r\n", "\r"]), max_size=14
)


@given(csv_text.map("".join), st.sampled_from([1, 1000]))
def test_csv_agrees_with_the_standard_library(tmp_path_factory, body, chunk):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    path.write_bytes(f"x,y\n{body}".encode())
    try:
        with path.open() as file:
            rows = [[cell.strip() or None for cell in row] for row in csv.reader(file, strict=True)]
        fits = not any(any(row[2:]) for row in rows)
        expected = [(*row, None)[:2] for row in rows[1:] if any(row)] if fits else None
    except csv.Error:
        expected = None
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(csv_rows, "CHUNK", chunk)
        try:
            found = read_table(path, quotes=True, separator=",", skip_rows=0).rows()
        except InputError:
            found = None
    assert found == expected


@given(rows)
def test_xes_reads_back(read, rows):
    event = '<event><int key="time:timestamp" value="{}"/><id key="concept:name" value={}/></event>'
    traces = (
        f"<trace>{''.join(event.format(time, quoteattr(item)) for time, item in timeline)}</trace>"
        for timeline in timelines_of(rows)
    )
    found = read(f"<log>{''.join(traces)}</log>", "xes")
    assert list(found) == list(Database.from_timelines(timelines_of(rows), ties="order"))


FORMATS = ["%Y-%m-%dT%H:%M:%S", "%d/%m/%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%d-%b-%y %H:%M:%S"]
moments = st.datetimes(datetime(1971, 1, 1), datetime(2060, 1, 1))


@given(st.lists(moments, min_size=1, max_size=3), st.sampled_from(FORMATS))
def test_a_date_is_read_rightly_or_called_ambiguous(times, format):
    frame = pl.DataFrame({"time": [time.strftime(format) for time in times], "item": "a"})
    try:
        found = seqframe.reading.read_events(frame)["time"].to_list()
    except InputError as error:
        assert "--date-order" in str(error) or "with four digits" in str(error)
    else:
        assert found == [time.replace(microsecond=0) for time in times]


PIECES = ["2024", "1", "31", "00", "Jan", "PM", "Z", "e", "9" * 20, *"-/.,: T+%é"]


@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), min_size=1, max_size=3)
)
def test_any_time_is_read_or_refused(cells):
    with suppress(InputError):
        database = seqframe.read(pl.DataFrame({"time": cells, "item": "a"}))
        assert 1 <= len(database.times) <= len(cells)


SAMPLES = {
    "spmf": b"@ITEM=1=a\n<1> 1 2 -1 <5> 3 -1 -2\n<0> 2 -1 -2\n",
    "baskets": b"1 10 2 C D\n1 15 1 A\n2 3 1 B\n",
    "lines": b"a b c\n1 2\n",
    "csv": b'Title\ncase,time,item\n1,2024-01-31 10:00:00.5+01:00,"a, b"\n2,2024-02-01 10:00Z,c\n',
    "jsonl": b'{"case": 1, "time": 0.5, "item": ["a"]}\n{"case": 2, "time": 1, "item": ["b"]}\n',
    "xes": b'<log><trace><event><string key="concept:name" value="a"/></event></trace></log>',
}
scraps = st.sampled_from([bytes([byte]) for byte in b'\n\r\0\xff ",;-<>[]{}19e'] + [b""])


@pytest.mark.parametrize("format", SAMPLES)
@given(
    st.lists(st.tuples(st.integers(0, 99), st.integers(0, 3), scraps), max_size=3), st.booleans()
)
def test_a_damaged_file_is_read_or_refused_in_a_line(read, format, edits, named):
    data = bytearray(SAMPLES[format])
    for place, length, scrap in edits:
        start = place % len(data)
        data[start : start + length] = scrap
    try:
        assert len(read(bytes(data), format if named else None))
    except (InputError, OptionError) as error:
        assert "\n" not in str(error)
