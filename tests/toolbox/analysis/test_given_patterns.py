"""Many given patterns, which are counted by a search of their tree, against the oracle."""

from itertools import product
from unittest import mock

import attrs
import numpy as np
import polars as pl
import pytest
from analysed import logs
from hypothesis import given, settings
from hypothesis import strategies as st
from support import timings

import seqframe
from seqframe import Database, Patterns, Stopped
from seqframe.testing import oracle
from seqframe.toolbox.analysis.chance.shuffles import chance_of, shuffled
from seqframe.toolbox.analysis.finding import finder, retracing
from seqframe.toolbox.analysis.finding.lookup import Lookup
from seqframe.toolbox.pace import Pace

elements = st.sets(st.sampled_from("abcz"), min_size=1, max_size=2).map(sorted).map(tuple)
patterns = st.lists(st.lists(elements, min_size=1, max_size=3).map(tuple), min_size=1, max_size=12)


def searching(always):
    return mock.patch.object(
        finder, "is_worth_a_search", lambda run, tree: always and len(tree.nodes)
    )


def random_database(width, items=12, sequences=60):
    chance = np.random.default_rng(width)
    rows = []
    for sequence in range(sequences):
        for time in range(chance.integers(12)):
            for item in chance.zipf(1.4, chance.integers(1, width + 1)) % items:
                rows.append((sequence, time, int(item), sequence % 4 / 2, int(chance.integers(3))))
    names = "id", "time", "item", "worth", "price"
    return dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))


@settings(max_examples=60)
@given(logs(), patterns, timings(), st.sampled_from([0, 1, 2]))
def test_a_search_is_exact_whatever_the_supports_promise(log, given, timing, promised):
    (timelines, database), limits = log, oracle.Timing(**timing)
    given = [*given, given[0]]
    held = [[int(bool(oracle.occurrences(line, p, limits))) for line in timelines] for p in given]
    claimed = Patterns.from_elements(given)
    claimed = attrs.evolve(claimed, counts=claimed.counts + promised, baseline=2)
    with searching(True), mock.patch.object(finder, "_MARGIN", 1):
        assert seqframe.count(claimed, database, **timing).counts.tolist() == [*map(sum, held)]
        assert seqframe.matrix(claimed, database, **timing).toarray().T.tolist() == held


@pytest.mark.parametrize("width", [1, 3])
@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"max_gap": 2},
        {"window": 1, "max_span": 6},
        {"weight": "worth"},
        {"same": "price"},
        {"having": "sum(price)>=3", "weight": "worth"},
        {"taxonomy": [(1, 100), (2, 100), (3, 101)]},
    ],
    ids=str,
)
def test_the_search_agrees_with_the_matcher(width, keywords):
    frame = pl.DataFrame(random_database(width))
    columns = {"sequence": "id", "time": "time", "item": "item", "keep": ["worth", "price"]}
    database = seqframe.read(frame, **columns)
    mined = seqframe.mine(database, 6, max_size=4, **keywords)
    other = shuffled(database, chance_of(0, 0)).take(np.arange(len(database) // 2))
    with searching(True):
        assert list(seqframe.count(mined, database, threads=2)) == list(mined)
    for some in mined, mined[::-3]:
        with searching(False):
            counts, held = seqframe.count(some, other).counts, seqframe.matrix(some, other)
        with searching(True), mock.patch.object(retracing, "_HOLDERS_AT_ONCE", 1):
            assert seqframe.count(some, other, threads=2).counts.tolist() == counts.tolist()
            assert (seqframe.matrix(some, other, threads=2) != held).nnz == 0


@pytest.mark.parametrize(
    ("length", "size", "keywords", "is_searched"),
    [
        (20, 4, {}, True),
        (20, 2, {}, False),  # too few
        (2000, 4, {}, False),
        (2000, 4, {"max_gap": 10}, False),  # Each occurs at once.
        (300, 5, {"max_gap": 1}, True),
    ],
)
def test_the_matcher_takes_what_it_is_faster_at(length, size, keywords, is_searched):
    data = np.random.default_rng(0).integers(4, size=(3, length)).tolist()
    lookup = Lookup.of([*map(list, product(range(4), repeat=size))], data, keywords)
    assert finder.is_worth_a_search(lookup.run, lookup.tree) == is_searched


def test_a_listener_hears_again_if_the_threshold_rises_meanwhile():
    """Under a condition, a pattern that has just become too rare is given no holders."""
    frame = pl.DataFrame(random_database(1))
    database = seqframe.read(frame, sequence="id", time="time", item="item", keep=["price"])
    mined, holders = seqframe.mine(database, 2, max_size=3, same="price"), seqframe.Run.holders

    def after_a_rise(run, patterns):
        if isinstance(patterns, seqframe.Candidates) and patterns.size == 2 and run.threshold > 1:
            run.raise_threshold(8)
        return holders(run, patterns)

    mined = mined[mined.counts >= 4]
    with searching(True), mock.patch.object(seqframe.Run, "holders", after_a_rise):
        held = seqframe.matrix(mined, database)
    assert held.sum(axis=0).tolist() == mined.counts.tolist()


def test_names_in_another_order_still_make_one_element():
    given = [[("10", "9")], [("10", "9"), "9"], ["9", ("10", "8")]]
    assert seqframe.count(given, [[(9, 10), 9], [(9, 10)]]).counts.tolist() == [2, 1, 0]


def test_a_lookup_moves_to_other_data():
    lookup = Lookup.of(["a -> b", "c"], [["a", "b"], ["b", "a"]], {"max_gap": 1})
    same_items = lookup.on(Database.from_sequences([["a", "b"], ["a", "b"], ["a", [], "b"]]))
    assert same_items.tree is lookup.tree
    assert same_items.counted().counts.tolist() == [2, 0]
    assert lookup.on(Database.from_sequences([["c", "a"]])).counted().counts.tolist() == [0, 1]


@pytest.mark.parametrize("counting", ["cobj", "cdist"])
def test_progress_reaches_every_pattern(counting):
    data = [list("abcabdacb"), list("bacdcba"), list("dd")]
    mined = seqframe.mine(data, 1, counting=counting)
    pace = Pace.start(None)
    Lookup.of(mined, data, {"threads": 1}).paced(pace).counted()
    assert pace.progress.done == pace.progress.total == len(mined) > 200


@pytest.mark.parametrize("ask", [seqframe.count, seqframe.matrix, seqframe.match])
@pytest.mark.parametrize("always", [True, False])
def test_the_time_limit(ask, always):
    with searching(always), pytest.raises(Stopped, match="0 of 1 patterns done"):
        ask("a -> b", [["a", "b"]], time_limit="1ns")
