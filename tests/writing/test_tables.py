"""The one writer of tables."""

import csv

import polars as pl
import pytest

from seqframe import OptionError
from seqframe.reading import read_table
from seqframe.results.alignment import aligned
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
