"""Steps, against their definition."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from analysed import SHOP, logs, run
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from support import timings

import seqframe
from seqframe import Stopped
from seqframe.cli import main
from seqframe.notation import show
from seqframe.testing import oracle
from seqframe.toolbox.analysis import steps as steps_module
from seqframe.toolbox.views.text.steps import funnel_text

ELEMENTS = [("a",), ("b",), ("a", "b"), ("z",)]
PATTERNS = st.lists(st.lists(st.sampled_from(ELEMENTS), min_size=1, max_size=3).map(tuple))


def by_definition(timelines, pattern, limits):
    before = len(timelines)
    for step in range(1, len(pattern) + 1):
        earlier = sum(map(len, pattern[: step - 1]))
        found = [(line, oracle.occurrences(line, pattern[:step], limits)) for line in timelines]
        times = [[line[event][0] for event, _ in min(each)] for line, each in found if each]
        waits = [max(each) - max(each[:earlier]) for each in times if earlier]
        quantiles = [None, None]
        if waits:
            quantiles = np.quantile(waits, [0.5, 0.9], method="averaged_inverted_cdf").tolist()
        yield show(pattern), step, len(times), len(times) / before if before else None, *quantiles
        before = len(times)


@settings(max_examples=80)
@given(logs(alphabet="ab", events=6, sequences=6), timings(), PATTERNS, st.data())
def test_steps(log, timing, patterns, data):
    timelines, database = log
    weights = [data.draw(st.integers(0, 4)) for _ in timelines]
    weight = weights if any(weights) and data.draw(st.booleans()) else None
    if weight:
        timelines = [line for line, n in zip(timelines, weight, strict=True) for _ in range(n)]
    limits = oracle.Timing(**timing)
    expected = [row for each in patterns for row in by_definition(timelines, each, limits)]
    assert seqframe.steps(patterns, database, weight=weight, **timing).rows() == expected


def test_many_batches_give_the_same_answer(monkeypatch):
    data = np.random.default_rng(0).integers(0, 3, (40, 8)).tolist()
    found = seqframe.mine(data, 10, max_gap=2)
    limits, timelines = oracle.Timing(max_gap=2), list(seqframe.read(data))
    expected = [row for each in found for row in by_definition(timelines, each.elements, limits)]
    monkeypatch.setattr(steps_module, "_EVENTS_AT_ONCE", 2000)
    assert seqframe.steps(found, data).rows() == expected


def test_a_result_carries_its_taxonomy_weights_and_conditions():
    rows = [(1, 0.1, "tea", "x"), (1, 0.2, "bun", "y"), (1, 0.4, "bun", "x")]
    rows += [(2, 0.0, "tea", "x"), (2, 0.1, "bun", "x"), (3, 0.0, "tea", "x")]
    log = pl.DataFrame(rows, ["sequence", "time", "item", "till"], orient="row")
    weights = {1: 1.5, 2: 0.5, 3: 2}
    found = seqframe.mine(log, 1, taxonomy=[("bun", "food")], same="till", weight=weights)
    table = seqframe.steps(found, log).filter(pattern="<tea food>").drop("pattern")
    assert table.rows() == [(1, 4.0, 1.0, None, None), (2, 2.0, 0.5, 0.3, 0.3)]


def test_waits_on_datetimes_are_durations(tmp_path):
    table = seqframe.steps("laptop -> sleeve", SHOP, max_gap="1d")
    assert table["median_wait"].to_list() == [None, timedelta(hours=19, minutes=5)]
    run("steps", "laptop -> sleeve", SHOP, "--max-gap", "1d", "-o", tmp_path / "steps.csv")
    assert pl.read_csv(tmp_path / "steps.csv")["median_wait"].to_list() == [None, 68700]


def test_the_screen_names_the_largest_drop_and_the_longest_wait():
    data = [["a", "x", "x", "b", "c"], ["a", "x", "x", "b"], ["a", "x", "x", "b"], ["a"]]
    table = seqframe.steps(["a -> b -> c", *"abcx"], data)
    first, *_, last = funnel_text(table, True)
    assert first.splitlines()[-2:] == [
        "Largest drop: 2 of 3 do not get to step 3, c.",
        "Longest wait: a median of 3 for step 2, b.",
    ]
    assert "The first 4 of 5 patterns" in last
    assert list(funnel_text(table[:0], True)) == []


def test_time_limit():
    with pytest.raises(Stopped, match="time_limit"):
        seqframe.steps("laptop -> sleeve", SHOP, time_limit="1us")


def test_the_command_names_an_item_that_the_taxonomy_lacks_too(tmp_path):
    (data := tmp_path / "log.csv").write_text("sequence,time,item\n1,1,tea\n1,2,bun\n")
    (kinds := tmp_path / "kinds.csv").write_text("child,parent\ntea,kind:drink\nbun,kind:food\n")
    done = CliRunner().invoke(
        main, ["steps", "kind:drink -> food", str(data), f"--taxonomy={kinds}"]
    )
    assert "The data holds no item 'food'. Did you mean 'kind:food'?" in done.stderr
    assert done.stderr.count("holds no item") == 1
