"""Lists, records, ids and items are read as what they are, or refused."""

from collections import namedtuple
from datetime import datetime, time
from decimal import Decimal
from types import MappingProxyType

import pandas as pd
import polars as pl
import pytest

import seqframe
from seqframe import InputError, OptionError

RECORD = {"activity": "open", "at": 1}
ROWS = pd.DataFrame({"user": ["u", "u", "v"], "event": ["view", "buy", "view"], "time": [1, 50, 2]})
TIMED = [(1, ("view",)), (50, ("buy",))]


@pytest.mark.parametrize(
    "data",
    [
        [[RECORD]],
        [["a", MappingProxyType(RECORD)]],
        [[namedtuple("Row", RECORD)(**RECORD)]],
        [MappingProxyType(RECORD)],
        [ROWS],
    ],
)
def test_records_are_no_items(data):
    with pytest.raises(InputError, match=r"Sequence 0 .* named fields.* one DataFrame"):
        seqframe.mine(data, 1)


def test_records_are_no_items_in_a_timeline():
    with pytest.raises(InputError, match="named fields"):
        seqframe.Database.from_timelines([[(1, RECORD)]])


@pytest.mark.parametrize("events", [["view", "buy"], [["view"], ["buy"]]])
@pytest.mark.parametrize(("name", "options"), [("timestamps", {}), ("at", {"time": "at"})])
def test_a_list_of_times_beside_a_list_of_events_is_used(events, name, options):
    frame = pd.DataFrame({"sequence": [events, []], name: [[1, 50], None]})
    assert list(seqframe.read(frame, **options)) == [TIMED, []]
    assert seqframe.read(frame, time=False).timeline(0) == [(1, ("view",)), (2, ("buy",))]


def test_lists_of_times_are_read_as_any_times():
    frame = pl.DataFrame({"sequence": [["b", "a"]], "dates": [["13/02/2024", "01/02/2024"]]})
    expected = [(datetime(2024, 2, 1), ("a",)), (datetime(2024, 2, 13), ("b",))]
    assert seqframe.read(frame).timeline(0) == expected
    frame = pl.DataFrame({"sequence": [["b", "a"]], "time": [[1, 1]]})
    assert seqframe.read(frame, ties="order").timeline(0) == [(1, ("b",)), (1, ("a",))]


def test_lists_of_times_that_do_not_fit_are_refused():
    frame = pl.DataFrame({"sequence": [["a"], ["a", "b"]], "at": [[1], [1]], "day": [1, 2]})
    with pytest.raises(InputError, match=r"--time COL \(or --untimed"):
        seqframe.read(frame)
    with pytest.raises(InputError, match="row 1, 'sequence' lists 2 events but 'at' lists 1"):
        seqframe.read(frame, time="at")
    with pytest.raises(OptionError, match="one column of lists"):
        seqframe.read(frame, time="day")


@pytest.mark.parametrize("options", [{}, {"sequence": "user", "item": "event", "time": "time"}])
def test_rows_gathered_into_lists_with_their_times(options):
    database = seqframe.read(ROWS.groupby("user").agg(list), **options)
    assert (database.ids, database.timeline(0)) == (["u", "v"], TIMED)


def test_a_column_of_lists_does_not_push_the_items_aside():
    frame = pl.DataFrame({"case": 1, "time": [1, 2], "item": "a", "shape": [[[0, 1]], [[2, 3]]]})
    with pytest.raises(InputError, match="in 'item' or in the lists of 'shape'"):
        seqframe.read(frame)
    assert seqframe.read(frame, item="item").names == ("a",)


def test_one_untimed_list_for_each_id_is_in_doubt():
    frame = ROWS.groupby("user")["event"].apply(list).reset_index()
    for options in {}, {"time": False}:
        with pytest.raises(InputError, match=r"a sequence or one event.*--sequence event"):
            seqframe.read(frame, **options)
    expected = [(1, ("view",)), (2, ("buy",))]
    assert seqframe.read(frame, sequence="event").timeline(0) == expected
    renamed = seqframe.read(frame.rename(columns={"event": "sequence"}), sequence="user")
    assert (renamed.ids, renamed.timeline(0)) == (["u", "v"], expected)
    assert seqframe.read(frame.assign(time=1)).timeline(0) == [(1, ("buy", "view"))]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([10**18 + 1, 10**18 + 2], [10**18 + 1, 10**18 + 2]),
        (["0.1", "20"], [0.1, 20.0]),
        ([f"{10**18}.1", f"{10**18}.2"], [f"{10**18}.1", f"{10**18}.2"]),
    ],
)
def test_decimals_lose_no_digit(cells, expected):
    cells = pl.Series(list(map(Decimal, cells)), dtype=pl.Decimal(38, 10))
    database = seqframe.read(pl.DataFrame({"case": cells, "item": cells}))
    assert database.ids == list(database.names) == expected


def test_times_of_day_as_ids_keep_their_fractions():
    frame = pl.DataFrame({"case": [time(9), time(9, microsecond=5)], "item": "a"})
    assert len(seqframe.read(frame)) == 2


def test_joined_cells_must_stay_apart():
    frame = pl.DataFrame({"language": ["C+", "C"], "level": ["1", "+1"]})
    with pytest.raises(InputError, match=r"join to the same item 'C\+\+1'"):
        seqframe.read(frame, item=["language", "level"])
    assert seqframe.read(frame[0], item=["language", "level"]).names == ("C++1",)


def test_items_that_look_alike_are_pointed_out_once(tmp_path, caplog):
    (tmp_path / "words").write_text("Straße STRASSE tea\n", encoding="utf-8")
    seqframe.mine(pl.DataFrame({"item": ["Straße", "STRASSE", "tea"]}), 1)
    seqframe.mine(seqframe.read(tmp_path / "words", format="lines"), 1)
    seqframe.mine(pl.DataFrame({"item": ["tea", "teas"]}), 1)
    assert [message[:33] for message in caplog.messages] == [
        "'STRASSE' and 'Straße' look alike"
    ] * 2


def test_lists_that_became_text_are_pointed_out():
    database = seqframe.read(pl.DataFrame({"item": ["['a', 'b']", "['a']"]}))
    assert "a list written as text" in database.hints[0]


def test_long_integers_beside_a_float_stay_apart():
    items = pd.Series([2**60, 2**60 + 1, 0.5], dtype=object)
    database = seqframe.read(pd.DataFrame({"case": 1, "time": [1, 2, 3], "item": items}))
    assert database.names == ("0.5", str(2**60), str(2**60 + 1))


def test_ids_that_differ_only_in_width_get_a_hint():
    rows = pl.DataFrame({"case": ["1", "\uff11", "b", "B"], "time": 1, "item": "a"})
    (hint,) = seqframe.read(rows).hints
    assert hint.startswith("'1' and '\uff11' look alike but are mined as distinct sequences. ")
