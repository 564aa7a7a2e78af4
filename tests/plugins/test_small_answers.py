"""A small answer must not cost the whole search."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import PUBLIC_DATA, database_of, in_order, listed, needs_data, timings

import seqframe
from seqframe.testing import oracle

GROWERS = ["auto", "prefixspan", "spade", "camls"]
COPIES = [list(range(60))] * 3
WHOLE = [(tuple((item,) for item in range(60)), 3)]


def mine(data, least, most_counted, **keywords):
    found = seqframe.mine(data, least, time_limit=120, **keywords)
    assert found.statistics.total.counted <= most_counted
    return found


@pytest.mark.parametrize("algorithm", [*GROWERS, "gsp"])
def test_what_leads_to_an_early_item(algorithm):
    assert len(mine(COPIES, 2, 1000, ends_with=3, algorithm=algorithm)) == 8


@pytest.mark.parametrize("algorithm", [*GROWERS, "gsp"])
def test_an_item_of_other_sequences(algorithm):
    found = mine(COPIES + [[70, 71]] * 2, 2, 1000, contains=70, algorithm=algorithm)
    assert [str(pattern) for pattern in found] == ["<70>", "<70 71>"]


@needs_data
@pytest.mark.parametrize(
    ("keywords", "patterns"), [({"ends_with": 48671}, 15), ({"contains": 10837}, 11)], ids=str
)
def test_a_rare_item_in_click_streams(keywords, patterns):
    assert len(mine(PUBLIC_DATA / "spmf/BMS1.txt", 20, 100_000, **keywords)) == patterns


@pytest.mark.parametrize("limit", [{"max_length": 100}, {"max_size": 60}, {"max_element_size": 1}])
def test_closed_with_a_limit_that_excludes_nothing(limit):
    assert listed(mine(COPIES, 2, 50_000, closed=True, **limit)) == WHOLE


@pytest.mark.parametrize("algorithm", [*GROWERS, "gsp"])
def test_top_k_beside_one_big_basket(algorithm):
    data = [[tuple(f"i{n}" for n in range(30))], ["x", "y"]]
    found = mine(data, None, 1000, top_k=3, min_length=2, algorithm=algorithm)
    assert [str(pattern) for pattern in found] == ["<x y>"]


def test_top_k_with_maximal_asks_for_a_threshold():
    with pytest.raises(seqframe.OptionError, match="Give --min-support"):
        seqframe.mine(COPIES, top_k=3, maximal=True)
    assert listed(seqframe.mine(COPIES, 2, top_k=3, maximal=True)) == WHOLE


def test_top_k_with_closed_starts_its_trials_at_the_top():
    draw = random.Random(1)
    dense = [[draw.choice("ab") for _ in range(200)] for _ in range(30)]
    data = dense + [["a", "b"]] * 5 + [["a"]] * 5
    found = mine(data, None, 1000, top_k=2, closed=True, max_gap=5)
    assert listed(found) == [((("a",),), 40), ((("a",), ("b",)), 35)]


@pytest.mark.parametrize("algorithm", GROWERS)
@pytest.mark.parametrize("condenser", ["closed", "maximal"])
def test_condensing_under_max_gap(algorithm, condenser):
    found = mine(COPIES, 2, 10_000, max_gap=2, algorithm=algorithm, **{condenser: True})
    assert listed(found) == WHOLE


@settings(max_examples=settings().max_examples // 2)
@given(
    st.lists(st.sampled_from(["a", "b", "c", "d", "ab", "bc"]), min_size=2, max_size=5),
    st.lists(st.tuples(st.integers(0, 5), st.sampled_from(["", "a", "c"])), max_size=3),
    timings(("min_gap", "max_gap")),
    st.sampled_from(GROWERS),
    st.integers(1, 2),
)
def test_pruning_under_gaps_among_near_copies(events, edits, timing, algorithm, least):
    copies = [events, *([*events[:at], new, *events[at:]] for at, new in edits)]
    timelines = [[(time, list(items)) for time, items in enumerate(line)] for line in copies]
    full = oracle.mine(timelines, least, oracle.Timing(**timing))
    held = oracle.holders(timelines, full, oracle.Timing(**timing))
    for keyword in "closed", "maximal", "minimal":
        question = {keyword: True, "algorithm": algorithm, **timing}
        found = seqframe.mine(database_of(timelines), least, **question)
        assert listed(found) == in_order(getattr(oracle, keyword)(full, held))
