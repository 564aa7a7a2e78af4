"""Tables as pandas, databases and spreadsheets hand them over."""

import gzip
from datetime import datetime, time
from uuid import UUID

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import seqframe
from seqframe import InputError
from seqframe.reading import read_table


def items(source, **options):
    return [item for _, event in seqframe.read(source, **options).timeline(0) for item in event]


def workbook(path, **times):
    """One case, with an item at each time."""
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["time", "item"])
        for row, (item, cell) in enumerate(times.items(), 1):
            sheet.write_row(row, 0, [cell, item])
    return path


def test_a_named_range_index_is_a_column_of_a_parquet_file(tmp_path):
    path, packed = tmp_path / "[a].parquet", tmp_path / "_a.parquet.gz"
    frame = pd.DataFrame({"item": ["b", "a"]}, pd.RangeIndex(9, 0, -5, name="time"))
    frame.to_parquet(path)
    packed.write_bytes(gzip.compress(path.read_bytes()))
    for source in path, packed, tmp_path:
        assert seqframe.read(source).timeline(0) == [(4, ("a",)), (9, ("b",))]
    frame.reset_index(drop=True).to_parquet(path)
    assert read_table(path).columns == ["item"]


@pytest.mark.parametrize("ids", [[UUID(int=1), UUID(int=2)], [b"a", b"b"], [b"a", b"\xff"]])
def test_a_polars_table_spells_ids_as_its_database_does(ids):
    frame = pl.DataFrame({"case": ids, "time": 1, "item": "a"})
    assert read_table(frame)["case"].to_list() == seqframe.read(frame).ids


@pytest.mark.parametrize("listed", [False, True])
def test_bytes_have_one_spelling_in_all_files(tmp_path, listed):
    for name, cells in {"a": [b"a ", b" a"], "b": [b"a ", b"\xff\0"]}.items():
        written = [[cell] for cell in cells] if listed else cells
        frame = pl.DataFrame({"case": cells, "time": 1, "item": written})
        frame.write_parquet(tmp_path / f"{name}.parquet")
    database = seqframe.read(tmp_path)
    assert database.ids == list(database.names) == ["2061", "6120", "ff00"]
    assert sorted(set(read_table(tmp_path)["case"])) == database.ids
    assert seqframe.prepare(tmp_path, filter="case = 6120")["item"].to_list() == ["6120"] * 2


def test_numbers_stored_as_bytes_are_discretised():
    frame = pl.DataFrame({"time": [1, 2], "heat": [b"1", b"2"]})
    log = seqframe.prepare(frame, discretise=seqframe.Discretiser(2))
    assert log["item"].to_list() == ["heat=low", "heat=high"]


def test_text_may_be_stored_as_bytes_in_some_files(tmp_path):
    pl.DataFrame({"time": [b"2"], "item": [b"b"]}).write_parquet(tmp_path / "a.parquet")
    assert items(tmp_path) == ["b"]
    pl.DataFrame({"time": ["1"], "item": ["a"]}).write_parquet(tmp_path / "b.parquet")
    assert items(tmp_path) == ["a", "b"]


@pytest.mark.parametrize("index", [["x", "y"], [["x", "y"], [1, 2]]])
@pytest.mark.parametrize("name", ["group", None])
def test_a_saved_series_keeps_its_first_row(tmp_path, index, name):
    pd.Series(["A", "B"], index, name=name).to_csv(tmp_path / "a.csv")
    assert read_table(tmp_path / "a.csv")[name or "0"].to_list() == ["A", "B"]


def test_a_title_in_the_last_column_is_no_header(tmp_path):
    (tmp_path / "a.csv").write_text(",Groups\ncase,group\nx,A\n")
    assert read_table(tmp_path / "a.csv").columns == ["case", "group"]


@pytest.mark.parametrize("written", ["1 287.375", "1 287,375", "1'287.375", "1.287,375"])
def test_a_number_has_one_kind_of_thousands_separator(written):
    frame = pl.DataFrame({"time": [written], "item": "a"})
    assert str(seqframe.read(frame).timeline(0)[0][0]) == "1287.375"


def test_joined_cells_are_never_one_number():
    frame = pl.DataFrame({"day": [1, 2], "minute": [930, 815], "item": ["a", "b"]})
    with pytest.raises(InputError, match="'day' and 'minute' join to no date"):
        seqframe.read(frame, time=["day", "minute"])


def test_an_unused_column_of_hours_gets_a_hint():
    frame = pl.DataFrame({"case": 1, "date": "2024-01-31", "Hour": ["9:00"], "item": "a"})
    assert "--time 'date' --time 'Hour'" in seqframe.read(frame).hints[0]
    assert not seqframe.read(frame, time=["date", "Hour"]).hints
    assert not seqframe.read(frame, time="date").hints


def test_a_sheets_times_of_day_may_be_given_a_format(tmp_path):
    path = workbook(tmp_path / "a.xlsx", b=time(10), a=time(9))
    assert items(path, time_format="%H:%M") == ["a", "b"]


def test_dates_that_a_sheet_has_half_converted_are_refused(tmp_path):
    half = {"a": datetime(2024, 2, 1), "b": "1/13/2024"}
    path = workbook(tmp_path / "a.xlsx", **half)
    with pytest.raises(InputError, match=r"row 2, a spreadsheet may have swapped.*order mdy"):
        seqframe.read(path)
    assert items(path, date_order="mdy") == ["b", "a"]
    assert items(workbook(path, **half, c=datetime(2024, 2, 20))) == ["b", "a", "c"]
