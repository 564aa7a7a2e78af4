"""Rows with one time are one event, or follow each other."""

import attrs
import polars as pl
import pytest
from click.testing import CliRunner

import seqframe
from seqframe import InputError, OptionError
from seqframe.cli import main
from seqframe.reading import EVENT, Table, read_events

ROWS = pl.DataFrame({"case": [2, 1, 1, 1, 1], "time": [3, 5, 1, 1, 1], "item": list("dcbaa")})
IN_ORDER = [[(1, ("b",)), (1, ("a",)), (1, ("a",)), (5, ("c",))], [(3, ("d",))]]
TOGETHER = [[(1, ("a", "b")), (5, ("c",))], [(3, ("d",))]]


def test_ties_are_merged_unless_their_order_is_asked_for():
    merged, ordered = seqframe.read(ROWS), seqframe.read(ROWS, ties="order")
    assert (list(merged), merged.ties, merged.tied_rows) == (TOGETHER, "together", 3)
    assert (list(ordered), ordered.ties, ordered.tied_rows) == (IN_ORDER, "order", 0)


def test_order_is_kept_among_times_too_far_apart_for_one_sort_key():
    rows = ROWS.with_columns(pl.col("time").replace({5: 2**62 - 1, 3: 2}))
    assert seqframe.read(rows, ties="order").timeline(0)[:3] == IN_ORDER[0][:3]


def test_a_list_of_items_is_one_event():
    rows = pl.DataFrame({"case": 1, "time": [1, 1, 0], "item": [["c", "b"], ["a"], []]})
    expected = [[(0, ()), (1, ("b", "c")), (1, ("a",))]]
    assert list(seqframe.read(rows, ties="order")) == expected
    assert list(seqframe.read(read_events(rows, ties="order"))) == expected
    assert seqframe.read(rows).tied_rows == 2


def test_a_column_numbers_the_events_of_one_time(tmp_path):
    rows = ROWS.with_columns(pl.Series(EVENT, [0, 0, 10, 9, 10]))
    rows.write_csv(tmp_path / "a.csv")
    for source in rows, tmp_path / "a.csv":
        assert seqframe.read(source).timeline(0) == [(1, ("a",)), (1, ("a", "b")), (5, ("c",))]
        assert list(seqframe.read(source, ties="together")) == TOGETHER
    with pytest.raises(InputError, match=r"1 with no event number.*row 2"):
        seqframe.read(ROWS.with_columns(pl.Series(EVENT, ["0", "1", "1.5", "2", "3"])))


@pytest.mark.parametrize("items", [list("baa"), [["b", "c"], ["a", "d"], ["a", "d"], ["b"]]])
def test_logs_that_were_prepared_apart_follow_each_other(items):
    rows = pl.DataFrame({"case": 1, "time": 5, "item": items})
    expected = list(seqframe.read(rows, ties="order"))
    assert len(expected[0]) == len(items)
    for size in 1, 2, 3:
        logs = [seqframe.prepare(part, ties="order") for part in rows.iter_slices(size)]
        assert list(seqframe.read(pl.concat(logs))) == expected
        assert list(seqframe.read(seqframe.prepare(pl.concat(logs)))) == expected
    assert list(seqframe.read(seqframe.prepare(rows, ties="order").reverse())) == expected


def test_a_format_has_its_default_and_hints(tmp_path, caplog):
    @attrs.frozen
    class Reader:
        @seqframe.hookimpl
        def read_file(self, path):
            return Table(ROWS.lazy(), ties="order", hints=("Mind the gap.",))

    database = seqframe.read(tmp_path, format=Reader())
    assert (list(database), database.hints) == (IN_ORDER, ("Mind the gap.",))
    seqframe.read(database)
    assert caplog.messages == ["Mind the gap."]
    assert "Mind the gap." in str(seqframe.describe(tmp_path, format=Reader()))
    assert list(seqframe.read(tmp_path, format=Reader(), ties="together")) == TOGETHER


def test_data_without_columns():
    assert list(seqframe.read([["b", "a"]], ties="order")) == [[(1, ("b",)), (2, ("a",))]]
    with pytest.raises(OptionError, match="made with ties='together'"):
        seqframe.read(seqframe.read(ROWS), ties="order")


def test_describe_says_how_ties_were_read(tmp_path):
    ROWS.write_csv(tmp_path / "a.csv")
    output = CliRunner().invoke(main, ["describe", str(tmp_path / "a.csv"), "--ties", "order"])
    assert "3 rows (60.0%)" in output.stdout
    assert "order: rows with one time follow" in output.stdout
    assert seqframe.describe(seqframe.read(ROWS, ties="order")).tied == 3
