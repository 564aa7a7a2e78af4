"""Further columns stay with their rows, and a question keeps those that it needs."""

from datetime import UTC, date, datetime
from decimal import Decimal

import polars as pl
import pytest
from click.testing import CliRunner

import seqframe
from seqframe import InputError, OptionError
from seqframe.cli import main
from seqframe.reading import read_events
from seqframe.reading.keywords import SourceKeywords
from seqframe.registry.options import MineKeywords

VISITS = pl.DataFrame(
    {
        "case": [1, 1, 2, 2, 3],
        "time": [1, 2, 1, 2, 1],
        "item": list("abbaa"),
        "Visitors": [5, 5, 2, 2, 1],
        "label": [195, 195, 7, 7, 7],
    }
)


def column(source, name="x", **options):
    return seqframe.read(source, keep=name, **options).columns[name].tolist()


def table(cells):
    return pl.DataFrame({"case": 1, "time": range(len(cells)), "item": "a", "x": cells})


def saved(tmp_path, text, name="a.csv"):
    (tmp_path / name).write_text(text)
    return tmp_path / name


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def visits(tmp_path):
    VISITS.write_csv(tmp_path / "visits.csv")
    return tmp_path / "visits.csv"


@pytest.mark.parametrize(
    "cells, expected",
    [
        (["10", " 9 ", "", "NA"], [10, 9, None, None]),
        (["7.0", "12.0"], [7, 12]),
        (["2.50", "2.5", "1e-3"], [2.5, 2.5, 0.001]),
        (["1.234,5", "0,25", "n/a"], [1234.5, 0.25, None]),
        (["007", "7"], ["007", "7"]),
        (["12E3", "12000"], ["12E3", "12000"]),
        (["9" * 25, "9" * 24 + "8"], ["9" * 25, "9" * 24 + "8"]),
        (["EU", "NA", "7"], ["EU", None, "7"]),
        (["TRUE", "False"], ["true", "false"]),
        (["31.01.2024", "2024-02-21T09:30"], ["2024-01-31", "2024-02-21 09:30:00"]),
        (["01/02/2024", "1.2.10"], ["01/02/2024", "1.2.10"]),
        (["", ""], [None, None]),
    ],
)
def test_text_in_a_file_gets_its_type(cells, expected, tmp_path):
    table(cells).write_csv(tmp_path / "a.csv")
    assert repr(column(tmp_path / "a.csv")) == repr(expected)


@pytest.mark.parametrize(
    "cells, expected",
    [
        (["7", "12"], ["7", "12"]),
        ([7.0, float("nan"), None], [7, None, None]),
        (pl.Series([0.1, 2], dtype=pl.Float32), [0.1, 2.0]),
        ([Decimal("2.50"), Decimal("3.00")], [2.5, 3.0]),
        (pl.Series(["b", "a"], dtype=pl.Enum(["b", "a"])), ["b", "a"]),
        ([True, None], ["true", None]),
        ([date(2024, 1, 31)], ["2024-01-31"]),
        ([datetime(2024, 1, 31, 9, tzinfo=UTC)], ["2024-01-31 09:00:00Z"]),
        ([None, None], [None, None]),
    ],
)
def test_typed_cells_are_spelt_as_those_of_a_file(cells, expected):
    assert repr(column(table(cells))) == repr(expected)


def test_a_number_with_two_readings_is_refused(tmp_path):
    path = saved(tmp_path, "case;time;item;x\n1;1;a;1.234\n")
    with pytest.raises(InputError, match=r"'x' of .*a\.csv, '1.234' may have decimals"):
        column(path)
    assert (column(path, decimal=","), column(path, decimal=".")) == ([1234], [1.234])


def test_dropped_rows_have_no_say(tmp_path):
    path = saved(tmp_path, "case,time,item,x\n1,2,a,20\n,,,total\n1,1,b,10\n")
    assert column(path, missing="drop") == [10, 20]


def test_a_column_is_stored_as_it_was_asked_for_and_may_have_a_role():
    database = seqframe.read(VISITS, keep=["visitors", "ITEM", "time"], item=["item", "label"])
    assert list(database.columns) == ["visitors", "ITEM", "time"]
    assert database.columns["ITEM"].tolist() == list("abbaa")
    assert "'visitors' (numbers), 'ITEM' (text)" in str(seqframe.describe(database))


def test_lists_share_a_value_or_deal_theirs_out():
    rows = table([[1, 2], [], [3]]).with_columns(item=pl.Series([["b", "a"], [], ["c"]]))
    assert (column(rows), column(rows, "time")) == ([1, 2, None, 3], [0, 0, 1, 2])
    assert column(rows, "item") == ["b", "a", None, "c"]
    with pytest.raises(InputError, match="row 0, 'x' does not list one value for each of the 2"):
        column(rows.with_columns(x=[1]))
    with pytest.raises(InputError, match="holds lists, but the items are no lists"):
        column(table([[1]]))


def test_whole_sequences_keep_their_values_even_if_empty():
    rows = pl.DataFrame({"sequence": [["a", "b"], [], ["a"]], "n": [5, 4, 1]})
    rows = rows.with_columns(x=pl.Series([["u", "v"], [], ["w"]]))
    assert (column(rows, "n"), column(rows)) == ([5, 5, 4, 1], ["u", "v", None, "w"])
    counted = seqframe.count("a", rows, weight="n")
    assert (counted.counts.tolist(), counted.baseline) == ([6], 10)
    with pytest.raises(InputError, match="lists 2 events but 'x' lists 1 values"):
        column(rows.with_columns(x=["u"]))


def test_a_missing_column_names_the_file_and_its_columns(visits, tmp_path):
    with pytest.raises(InputError, match=r"no column 'price' in .*visits\.csv.*'Visitors'"):
        seqframe.mine(visits, 1, weight="price")
    with pytest.raises(InputError, match=r"no column 'x' in .*a\.spmf, which holds only seq"):
        column(saved(tmp_path, "1 -1 -2\n", "a.spmf"))


def test_calls_keep_what_their_options_name(visits):
    result = seqframe.mine(visits, 8, weight="visitors")
    assert result.counts.tolist() == [8]
    assert [len(batch) for batch in seqframe.stream(VISITS, 8, weight="visitors")] == [1]
    assert seqframe.compose(weight="visitors").mine(VISITS, 8).counts.tolist() == [8]
    assert "weight" in seqframe.explain(visits, 8, weight="visitors", keep="label")
    assert seqframe.count(result, VISITS).counts.tolist() == [8]
    assert seqframe.matrix(result, visits).shape == (3, 1)
    assert len(seqframe.match(result, visits)) == 3
    assert len(seqframe.rules("a -> b", visits, weight="visitors")) == 1
    assert seqframe.contrast(result, visits, ["x", "y", "y"])["count_y"].to_list() == [3]


def test_a_transformer_keeps_what_its_options_name():
    pytest.importorskip("sklearn")
    assert seqframe.PatternFeatures(8, weight="visitors").fit_transform(VISITS).shape == (3, 1)


def test_mine_takes_the_keywords_of_read(visits):
    assert SourceKeywords.__annotations__.keys().isdisjoint(MineKeywords.__annotations__)
    result = seqframe.mine(visits, 2, item="label", format="csv", separator=",")
    assert result.counts.tolist() == [2]
    with pytest.raises(OptionError, match="item is for tables"):
        seqframe.mine([["a"]], 1, item="label")


def test_commands_keep_what_their_flags_name(visits, tmp_path):
    result = tmp_path / "a.seqframe"
    run("mine", visits, "--min-support", 8, "--weight", "visitors", "-o", result)
    assert seqframe.load(result).counts.tolist() == [8]
    assert "8" in run("match", result, visits, "--count").split()
    groups = ["--group", "label", "--target", 195]
    best = run("mine", visits, *groups, "--by", "wracc", "--at-least", "wracc=0.2")
    assert len(best.splitlines()) == 2
    assert "a -> b" in best
    assert "wracc" in run("explain", visits, *groups, "--top-k", 1)
    assert "count_195" in run("contrast", result, visits, "--groups", visits, *groups)


def test_spmf_utilities_stay_with_their_items(tmp_path):
    text = "5[45] 2[1] -1 -1 5[3] -1 -2 SUtility:49\n-2\n 7[0.5] -2  SUtility:0.5\n"
    database = seqframe.read(saved(tmp_path, text, "a.txt"))
    assert database.timeline(0) == [(1, (2, 5)), (2, ()), (3, (5,))]
    assert database.columns["utility"][database.rows.entry_rows].tolist() == [1, 45, 3, 0.5]
    assert column(tmp_path / "a.txt", "Utility") == [45, 1, None, 3, 0.5]


@pytest.mark.parametrize(
    "line, problem",
    [
        ("1[2] 3 -1 -2", r"an item without a \[utility\]"),
        ("1[2][3] 4 -1 -2", r"holds '1\[2\]\[3\]'"),
        ("1 -1[2] -2", r"holds '-1\[2\]'"),
        ("1[2]3 -1 -2", r"holds '1\[2\]3'"),
        ("1[x] -1 -2", r"holds '1\[x\]'"),
        ("1[2] -1 SUtility:2", "does not end with -2"),
    ],
)
def test_a_faulty_utility_is_refused_with_its_line(line, problem, tmp_path):
    with pytest.raises(InputError, match=f"line 2 .*{problem}"):
        seqframe.read(saved(tmp_path, f"1[2] -1 -2\n{line}\n", "a.spmf"))


def test_the_events_of_a_table_read_back_with_their_columns():
    events = read_events(VISITS, keep=["label", "time"])
    assert events.columns == ["sequence", "time", "item", "label"]
    assert column(events, "label") == VISITS["label"].to_list()


def test_dates_beside_na_have_one_spelling(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("sequence,time,item,x\n1,1,a,NA\n1,2,a,31.01.2024\n1,3,a,null\n")
    assert column(path) == [None, "2024-01-31", None]
