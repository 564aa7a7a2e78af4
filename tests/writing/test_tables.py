"""The one writer of tables."""

import csv
from datetime import timedelta

import polars as pl
import pytest

from seqframe import OptionError
from seqframe.reading import read_table
from seqframe.results.alignment import aligned
from seqframe.results.durations import in_words
from seqframe.writing.tables import DATA_FORMATS, TABLE_FORMATS, table_format, write_table


@pytest.mark.parametrize(("format", "separator"), [("csv", ","), ("tsv", "\t")])
@pytest.mark.parametrize(
    "column",
    [
        pl.Series("=name", ["x"]),
        pl.Series("text", ["=1+1"]),
        pl.Series("spaced", [" @SUM(A1)"]),
        pl.Series("category", ["+x"], pl.Categorical),
        pl.Series("list", [["-x", "y"]]),
    ],
    ids=lambda column: column.name,
)
def test_no_cell_is_a_formula(tmp_path, column, format, separator):
    path = tmp_path / f"table.{format}"
    write_table(pl.DataFrame([pl.Series("item", ["a"]), column]), path, format)
    with path.open(newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
    assert len(cells) == 4
    assert [cell for cell in cells if cell.lstrip(" ")[0] in "=+-@"] == []
    assert read_table(path).columns == ["item", column.name]


def test_a_format_comes_from_the_flag_then_the_suffix_then_the_default():
    assert table_format("a.csv", "tsv", TABLE_FORMATS) == "tsv"
    assert table_format("a.PQ", None, DATA_FORMATS) == "parquet"
    assert table_format("a.txt", None, TABLE_FORMATS) == "table"
    assert table_format(None, None, DATA_FORMATS) == "csv"
    with pytest.raises(OptionError, match="as txt"):
        table_format("a.txt", None, DATA_FORMATS)


def test_columns_align():
    assert aligned([("name", "n", "z"), ("a", "100", "")], left=[0]) == "name    n  z\na     100"


@pytest.mark.parametrize(
    ("seconds", "text"),
    [
        (0, "0 s"),
        (0.25, "0.25 s"),
        (59.7, "1 min"),
        (330, "5 min 30 s"),
        (3599.7, "1 h"),
        (7810, "2 h 10 min"),
        (86390, "1 d"),
        (-273600, "-3 d 4 h"),
    ],
)
def test_a_duration_in_words(seconds, text):
    assert in_words(seconds) == text


def test_durations_are_words_for_people_and_seconds_for_programs(tmp_path):
    table = pl.DataFrame({"n": [1, 2], "wait": [timedelta(seconds=7800.5), None]})
    for format in TABLE_FORMATS:
        write_table(table, tmp_path / format, format)
    lines = (tmp_path / "table").read_text().splitlines()
    assert lines == ["n        wait", "1  2 h 10 min", "2           -"]
    assert pl.read_csv(tmp_path / "csv")["wait"].to_list() == [7800.5, None]
    assert pl.read_ndjson(tmp_path / "jsonl")["wait"].to_list() == [7800.5, None]
    assert pl.read_parquet(tmp_path / "parquet").equals(table)
