"""Whether patterns are commoner than in shuffled data."""

import logging

import attrs
import numpy as np
import polars as pl
import pytest
from analysed import SHOP, noise, run
from support import ROOT

import seqframe
from seqframe import OptionError, Patterns, Stopped
from seqframe.toolbox.analysis.chance import maxima, replay
from seqframe.toolbox.analysis.chance.rounds import Rounds
from seqframe.toolbox.analysis.chance.shuffles import chance_of, shuffled
from seqframe.toolbox.pace import Pace


def test_order_that_means_nothing_is_seldom_significant():
    """The commonest patterns would mostly pass if only they were counted in the shuffles."""
    alarms = {"replayed": 0, "as text": 0}
    for seed in range(5):
        data = noise(seed, 40, 8)
        found = seqframe.mine(data, top_k=8, min_length=4)
        for way, given in zip(alarms, (found, [*map(str, found)]), strict=True):
            table = seqframe.significance(given, data, 19, seed, threads=1)
            alarms[way] += table["p_value"].min() <= 0.05
    assert alarms["replayed"] <= 1 < alarms["as text"]


def test_each_data_set_gets_its_own_rank_when_it_is_taken_for_the_real_one(monkeypatch):
    """That makes the test exact, whatever the search, the pilots and the bundles do."""
    monkeypatch.setattr(maxima, "_FINALISTS", 3)
    monkeypatch.setattr(maxima, "_NODES_AT_ONCE", 700)
    every = Patterns.from_elements([[item] for item in range(300)])
    values = np.random.default_rng(0).poisson(np.linspace(0.1, 40, 300), (40, 300))
    rounds = Rounds.of(9, 0, Pace(), seqframe.as_database([["a"]]), 1)

    def least_p_value(values):
        def counter(patterns):
            return lambda number: values[number, patterns.flat()[1]]

        def found_in(number):
            return attrs.evolve(every, counts=values[number])[values[number] > 20]

        test = maxima.MaximumTest(rounds, counter)
        return test.of(found_in(0), test.finalists(found_in)).p_values.min()

    turns = [np.r_[np.roll(values[:10], turn, axis=0), values[10:]] for turn in range(10)]
    assert sorted(map(least_p_value, turns)) == [rank / 10 for rank in range(1, 11)]


def test_a_rare_pattern_does_not_outdo_a_common_one_and_a_sure_one_does_not_saturate():
    counts, means, variances = np.array([[3, 0.02, 0.02], [240, 200, 50], [30, 0, 0]]).T
    rare, common, sure = maxima.surprise(counts, means, variances, 1)
    assert rare < common < sure


def test_a_pair_planted_in_an_eighth_of_the_sequences_is_found():
    data = noise(0, 300, 8, "abcdefghijklmnopqrst")
    for sequence in data[::8]:
        sequence[3:5] = "xy"
    table = seqframe.significance(seqframe.mine(data, 10), data, 39)
    assert table.filter(table["p_value"] <= 0.05)["pattern"][0] == "<x y>"
    assert table["p_value"].is_sorted()


@pytest.mark.parametrize(
    "question",
    [
        {"min_support": 8, "max_gap": 2, "closed": True},
        {"top_k": 70, "weight": [0.5, 2, 0] * 10, "taxonomy": {"a": "vowel", "e": "vowel"}},
        {"min_support": 12, "counting": "cdist", "max_length": 2},
    ],
)
def test_a_result_a_slice_and_a_file_agree_whatever_the_threads(question, tmp_path):
    data = seqframe.as_database([[*own, "x", "y"] for own in noise(0, 30, 4)])
    found = seqframe.mine(data, **question)
    table = seqframe.significance(found, data, 5, 3, threads=1)
    assert table["p_value"][0] == 1 / 6
    shuffles = [shuffled(data, chance_of(3, number)) for number in range(1, 6)]
    means = np.mean([seqframe.count(found, each).counts for each in shuffles], axis=0)
    expected = dict(zip(map(str, found), means, strict=True))
    assert dict(table["pattern", "expected"].rows()) == pytest.approx(expected)
    seqframe.write(found[2:9], path := tmp_path / "some.seqframe")
    some = seqframe.significance(path, data, 5, 3, threads=3)
    assert len(some) == 7
    assert set(some.rows()) <= set(table.rows())


def test_a_keyword_changes_the_counts_but_not_the_search():
    data = [["a", "c", "b"]] * 30
    table = seqframe.significance(seqframe.mine(data, 20), data, 19, max_gap=1)
    assert table.filter(pattern="<a b>")["count", "p_value"].row(0) == (0, 1)
    assert table.filter(pattern="<a c b>")["count", "p_value"].row(0) == (30, 0.05)


def test_a_search_that_cannot_be_replayed_gives_no_p_value_and_says_why(tmp_path, caplog):
    data = noise(0, 20)
    found = seqframe.mine(data, 8)
    seqframe.write(found, tmp_path / "found.csv")
    seqframe.write(seqframe.mine(data, 8, where=lambda _: True), tmp_path / "where.seqframe")
    for given, cause in (
        (tmp_path / "found.csv", "do not record the search"),
        (iter(found), "do not record the search"),
        (seqframe.count(found, data), "do not record the search"),
        (seqframe.mine(noise(1, 20), 8), "other data"),
        (attrs.evolve(found, partial=True), "partial"),
        (tmp_path / "where.seqframe", "could not hold the function of where"),
    ):
        with caplog.at_level(logging.WARNING, "seqframe"):
            table = seqframe.significance(given, data, 2)
        assert table["p_value"].null_count() == len(table) > 0
        assert not table["expected"].null_count()
        assert cause in caplog.messages[-1]


def test_a_search_that_explodes_in_a_shuffle_is_given_up(monkeypatch, caplog):
    monkeypatch.setattr(replay, "_LEAST_ALLOWED", 0)
    data = [sorted("abcdef" * 3)] * 4
    found = seqframe.mine(data, 1, max_length=4, max_gap=1)
    monkeypatch.setattr(replay, "_GROWTH", 2)
    with caplog.at_level(logging.WARNING, "seqframe"):
        assert seqframe.significance(found, data)["p_value"].null_count() == len(found)
    assert "higher min_support" in caplog.messages[-1]


def test_a_result_of_version_1_is_replayed():
    data = [["a", ("b", "c")], ["a", ("b", "c"), 7], ["a", "d e"], ["d e", 7]]
    saved = ROOT / "tests" / "data" / "version1" / "taxonomy.seqframe"
    assert not seqframe.significance(saved, data, 2)["p_value"].null_count()


def test_options_and_odd_patterns():
    data = noise(0, 20)
    assert seqframe.significance("a", data, 0).columns == ["pattern", "count"]
    assert seqframe.significance("zebra", data, 1).rows() == [("<zebra>", 0, 0, None, 1)]
    assert seqframe.significance(seqframe.mine(data, 99), data, 1).shape == (0, 5)
    for wrong in {"shuffles": 1.5}, {"shuffles": 10**9}, {"seed": -1}:
        with pytest.raises(OptionError, match=next(iter(wrong))):
            seqframe.significance("a", data, **wrong)
    with pytest.raises(Stopped, match=r"time_limit.*fewer shuffles"):
        seqframe.significance("a", data, time_limit=1e-9)


def test_the_command_reads_the_columns_that_the_search_needs(tmp_path):
    log, saved = tmp_path / "log.csv", tmp_path / "found.seqframe"
    pl.read_csv(SHOP).with_columns(odd=pl.col("customer") % 2).write_csv(log)
    found = seqframe.mine(log, top_k=3, by="wracc", group="odd", target=1)
    seqframe.write(found, saved)
    table = seqframe.significance(found, log, 3, 5)
    assert not table["p_value"].null_count()
    printed = run("significance", saved, log, "--shuffles", 3, "--seed", 5, "--to", "jsonl")
    assert printed.stdout == table.write_ndjson()
    assert seqframe.significance(saved, SHOP, 1)["p_value"].null_count() == 3
