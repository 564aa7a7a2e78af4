"""The steps of `prepare` that label sequences and take events out of them."""

from datetime import datetime

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from support import PUBLIC_DATA, needs_data

import seqframe
from seqframe import OptionError, prepare
from seqframe.cli import main
from seqframe.database.values import sequence_values

CASES = pl.DataFrame(
    [
        ("a", 1, "test", 70, None),
        ("a", 2, "drug", None, None),
        ("a", 9, "home", None, "cured"),
        ("a", 10, "call", None, None),
        ("b", 4, "died", 90, "late"),
        ("c", 1, "test", 30, "open"),
    ],
    ["case", "time", "item", "age", "reason"],
    orient="row",
)


def labelled(log, column="outcome"):
    database = seqframe.read(log, keep=column)
    labels = sequence_values(database, column, column).tolist()
    return dict(zip(database.ids, zip(labels, database, strict=True), strict=True))


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])
def test_the_written_log_keeps_every_sequence_with_its_label(tmp_path, caplog, suffix):
    source, log = tmp_path / "cases.csv", tmp_path / f"cut.{suffix}"
    CASES.write_csv(source)
    flags = ["--outcome", "home", "--outcome", "died", "--first-events", "1", "--keep", "age"]
    assert CliRunner().invoke(main, ["prepare", str(source), *flags, "-o", str(log)]).exit_code == 0
    test = [(1, ("test",))]
    assert labelled(log) == {"a": ("home", test), "b": ("died", []), "c": ("none", test)}
    assert [age for age, _ in labelled(log, "age").values()] == [70, 90, 30]
    assert "1  died (1 empty, and still counted)\n        1  home\n        1  none" in caplog.text
    assert seqframe.mine(log, 1, group="outcome", target="home").baseline == 3


def test_one_label_may_stand_for_all_outcomes():
    log = prepare(CASES, outcome=["home", "glob:di*"], outcome_as="closed")
    assert [label for label, _ in labelled(log).values()] == ["closed", "closed", "none"]


def test_a_value_of_the_whole_sequence_outlives_its_row():
    log = prepare(CASES, first_span=2, keep="reason")
    assert labelled(log, "reason")["a"] == ("cured", [(1, ("test",)), (2, ("drug",))])
    assert labelled(prepare(log, order_ties=True, keep="reason"), "reason")["a"][1][0][0] == 1


def test_rounding_comes_after_the_outcome_and_before_counting_events():
    log = prepare(CASES, outcome="home", round=10, first_events=1)
    assert labelled(log)["a"] == ("home", [(0, ("drug", "test"))])


def test_a_span_of_two_days_leaves_out_the_third():
    days = pl.DataFrame({"time": [datetime(2024, 1, day) for day in (1, 2, 3)], "item": [*"abc"]})
    assert prepare(days, first_span="2d")["item"].to_list() == ["a", "b"]


def by_definition(timeline, merges, events, span):
    ends = (n for n, (_, items) in enumerate(timeline) if {"X", "Y"} & {*items})
    end = next(ends, None)
    label = "none" if end is None else "+".join(sorted({"X", "Y"} & {*timeline[end][1]}))
    kept = timeline[:end]
    if merges:
        kept = [event for n, event in enumerate(kept) if not n or event[1] != kept[n - 1][1]]
    kept = kept[:events]
    return label, [event for event in kept if span is None or event[0] - kept[0][0] < span]


@settings(max_examples=25)
@given(
    rows=st.lists(st.tuples(st.sampled_from("st"), st.integers(0, 6), st.sampled_from("aaabbXY"))),
    ties=st.sampled_from(["together", "order"]),
    merges=st.booleans(),
    events=st.none() | st.integers(1, 3),
    span=st.none() | st.integers(1, 4),
)
def test_the_cuts_agree_with_their_definition(rows, ties, merges, events, span):
    rows = [*rows, ("u", 1, "X"), ("u", 1, "Y")]
    frame = pl.DataFrame(rows, ["case", "time", "item"], orient="row")
    whole = seqframe.read(frame, ties=ties)
    steps = {"merge_runs": merges, "first_events": events, "first_span": span}
    found = labelled(prepare(frame, ties=ties, outcome="glob:[XY]", **steps))
    assert list(found.values()) == [by_definition(each, merges, events, span) for each in whole]


def test_rows_that_will_be_ordered_are_events_of_their_own():
    tied = pl.DataFrame({"time": 1, "item": [*"aabXc"]})
    log = prepare(tied, outcome="X", merge_runs=True, order_ties=True)
    assert log.select("time", "item").rows() == [(1, "a"), (2, "b")]


def test_an_empty_event_does_not_end_a_run():
    log = prepare([["a", [], "a", ["a", "b"], ["b", "a"]]], merge_runs=True)
    assert list(seqframe.read(log)) == [[(1, ("a",)), (2, ()), (4, ("a", "b"))]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"outcome": "Home"}, "Did you mean 'home'"),
        ({"outcome": "home", "outcome_as": "none"}, "another label"),
        ({"outcome_as": "closed"}, "needs outcome"),
        ({"outcome": "home", "before": "home", "lookback": 1}, "not both"),
        ({"first_events": 0}, "whole number from 1"),
        ({"first_span": "2d"}, "without a unit"),
    ],
)
def test_mistaken_options(options, cause):
    with pytest.raises(OptionError, match=cause):
        prepare(CASES, **options)


@needs_data
def test_sepsis_returns_are_labelled_long_after_the_cut():
    log = prepare(PUBLIC_DATA / "logs/sepsis.csv", outcome="Return ER", first_span="2d")
    sizes = dict(log.unique("sequence")["outcome"].value_counts().rows())
    assert sizes == {"none": 756, "Return ER": 294}
    assert "Return ER" not in log["item"]


@pytest.mark.parametrize(
    "cut",
    [
        {"first_events": 1},
        {"first_events": 2},
        {"first_span": 8},
        {"first_span": 9, "first_events": 2},
    ],
)
def test_ongoing_keeps_the_sequences_that_are_open_at_the_cut(cut):
    log = prepare(CASES, outcome=["home", "died"], ongoing=True, **cut)
    assert dict(log.select("sequence", "outcome").rows()) == {"a": "home"}


@pytest.mark.parametrize("cut", [{"first_events": 3}, {"first_span": 9}])
def test_ongoing_drops_a_sequence_whose_outcome_falls_within_the_cut(cut):
    assert set(prepare(CASES, ongoing=True, **cut)["sequence"]) == {"a"}
    with pytest.raises(OptionError, match="No sequence goes on"):
        prepare(CASES, outcome="home", ongoing=True, **cut)


@settings(max_examples=40)
@given(
    times=st.lists(st.integers(0, 40), min_size=2, max_size=5, unique=True),
    cut=st.sampled_from([{"first_events": 2}, {"first_span": 20}, {"first_span": 7}]),
    step=st.sampled_from([None, 10]),
)
def test_ongoing_treats_an_outcome_as_any_other_last_event(times, cut, step):
    *earlier, last = sorted(times)
    rows = [(case, time, "a") for case in ("with", "without") for time in earlier]
    rows += [("with", last, "end"), ("without", last, "a")]
    rows += [("long", time, str(time)) for time in (0, 50, 100)]
    frame = pl.DataFrame(rows, ["case", "time", "item"], orient="row")
    merges = "first_span" in cut
    log = prepare(frame, outcome="end", ongoing=True, round=step, merge_runs=merges, **cut)
    assert set(log["sequence"]) in ({"long"}, {"long", "with", "without"})


def test_a_cut_that_shortens_one_group_is_named_and_cured(caplog):
    visits = np.random.default_rng(0).integers(12, size=(600, 10)).tolist()
    biased = seqframe.contrast(prepare(visits, outcome=0), group="outcome")
    assert biased["p_value"].min() <= 0.05
    assert "The sequences of 'none' have 10.0 events on average" in caplog.text
    caplog.clear()
    equal = prepare(visits, outcome=0, first_events=4, ongoing=True)
    assert seqframe.contrast(equal, group="outcome").filter(pl.col("p_value") <= 0.05).is_empty()
    assert "on average" not in caplog.text


def test_a_changing_column_gets_one_value_in_each_sequence():
    cases = CASES.with_columns(ward=pl.Series([None, "x", "y", "z", "x", None]))
    for option, value in ("first_value", "x"), ("last_value", "z"):
        log = prepare(cases, first_events=1, **{option: "ward"})
        assert log.select("sequence", "ward").rows() == [("a", value), ("b", "x"), ("c", None)]
