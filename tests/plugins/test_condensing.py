import math
import random
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import database_of, databases, in_order, listed

import seqframe
from seqframe.notation import show
from seqframe.testing import oracle

GROWERS = ["auto", "prefixspan", "spade", "camls", "lapin"]


def noisy(sequences, length, alphabet, seed=1):
    draw = random.Random(seed)
    return [[draw.choice(alphabet) for _ in range(length)] for _ in range(sequences)]


@pytest.mark.parametrize("algorithm", GROWERS)
@pytest.mark.parametrize("condenser", ["closed", "maximal"])
def test_an_answer_too_large_to_hold_is_condensed(algorithm, condenser):
    found = seqframe.mine([list(range(60))] * 3, 2, algorithm=algorithm, **{condenser: True})
    assert listed(found) == [(tuple((item,) for item in range(60)), 3)]


@pytest.mark.parametrize("algorithm", ["auto", "spade"])
def test_so_is_one_of_large_elements(algorithm):
    events = [tuple(range(low, low + 30)) for low in (0, 20, 40)]
    found = seqframe.mine([events] * 2, 2, algorithm=algorithm, closed=True, min_length=2)
    assert listed(found) == [(tuple(events), 2)]


@pytest.mark.parametrize("algorithm", GROWERS)
def test_pruning_may_begin_in_mid_search(algorithm, monkeypatch):
    from seqframe_plugins.condensing import backscan

    monkeypatch.setattr(backscan, "_FIRST_CREDIT", -10)
    data = [[*start, *range(8)] for start in noisy(6, 2, "abc")]
    full = seqframe.mine(data, 2)
    found = seqframe.mine(data, 2, closed=True, algorithm=algorithm)
    assert listed(found) == in_order(oracle.closed(dict(listed(full))))
    assert found.statistics.total.reported < len(full)


@st.composite
def near_copies(draw):
    """Sequences that share runs and repeat items, so that many patterns are absorbed."""
    widest = draw(st.integers(1, 3))
    event = st.lists(st.sampled_from("abcd"), max_size=widest, unique=True)
    events = draw(st.lists(event, min_size=2, max_size=7 - widest))
    edits = draw(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 1), event), max_size=4))
    copies = [events, *([*events[:at], new, *events[at + cut :]] for at, cut, new in edits)]
    return [list(enumerate(line)) for line in copies]


@settings(max_examples=settings().max_examples // 2)
@given(near_copies(), st.integers(1, 3), st.sampled_from([*GROWERS, "packed"]), st.integers(1, 2))
def test_backscan_loses_no_pattern(timelines, least, algorithm, threads):
    full = oracle.mine(timelines, least)
    for keyword in "closed", "maximal":
        question = {keyword: True, "algorithm": algorithm, "threads": threads}
        found = seqframe.mine(database_of(timelines), least, **question)
        assert listed(found) == in_order(getattr(oracle, keyword)(full))


@pytest.mark.parametrize(
    ("data", "absorbed"),
    [
        (["xab", "xab", "xa"], "<x b>"),  # by an earlier sibling
        (["zxa", "zxa", "xb", "xb"], "<x a>"),  # in the stem, in its own sequences only
        (["xzxya", "zxya", "xyb", "xyb"], "<x y a>"),  # only if x moves to its last place
        ([["x", ("a", "b")]] * 2 + ["xa"], "<x b>"),  # within its last element
        ([[("a", "x", "y")]] * 2 + [[("x", "z")]] * 2, "<(x y)>"),  # by an item that is no sibling
        ([[("x", "z"), "a"]] * 2 + ["xb"] * 2, "<x a>"),  # within an element of the stem
    ],
)
def test_an_absorbed_pattern_is_not_reported(data, absorbed):
    reported = []

    class Watcher:
        @seqframe.hookimpl
        def observe_outcome(self, outcome):
            reported.extend(map(show, outcome.counted[outcome.reported]))

    data = list(map(list, data))
    assert absorbed in map(str, seqframe.mine(data, 2))
    seqframe.mine(data, 2, closed=True, use=[Watcher()])
    assert reported and absorbed not in reported


@pytest.mark.parametrize("width", [1, 2])
def test_more_insertions_than_bits_only_prune_less(width, monkeypatch):
    from seqframe_plugins.condensing import backscan, backscan_kernels

    monkeypatch.setattr(backscan, "_INSERTIONS", 1)
    draw, data = random.Random(1), []
    for number in range(6):
        noise = [f"{number} {n}" for n in range(backscan_kernels.BITS // (number + 1))]
        shared = [tuple(draw.sample("abcd", width)) for _ in range(5)]
        data.append([*shared[:2], *noise, *shared[2:]])
    full = dict(listed(seqframe.mine(data, 3)))
    assert listed(seqframe.mine(data, 3, closed=True)) == in_order(oracle.closed(full))


def test_a_part_that_may_reject_super_patterns_switches_pruning_off():
    class Short:
        @seqframe.hookimpl
        def prune_candidates(self, candidates):
            return candidates.lengths < 3

    data = [list("abcde")] * 2
    assert len(seqframe.mine(data, 2, closed=True, use=[Short()])) == 10
    assert "filters the full answer" in seqframe.explain(data, 2, closed=True, use=[Short()])
    assert "prunes the search" in seqframe.explain(data, 2, closed=True, contains="a")


@pytest.mark.parametrize("keywords", [{}, {"max_gap": 2}, {"ends_with": "a"}])
def test_condensing_in_several_tries(keywords, monkeypatch):
    from seqframe_plugins.condensing import containment

    monkeypatch.setattr(containment, "_STEPS", 150)
    monkeypatch.setattr(containment, "_PAIRS", 20)
    monkeypatch.setattr(containment, "_HOLDERS", 100)
    data = noisy(12, 7, ["a", "b", "c", ("a", "b"), ("b", "c")])
    full = dict(listed(seqframe.mine(data, 4, **keywords)))
    assert len(full) > 100
    timing = oracle.Timing(max_gap=keywords.get("max_gap", math.inf))
    held = oracle.holders(list(seqframe.read(data)), full, timing)
    for keyword, condense in ("closed", oracle.closed), ("maximal", oracle.maximal):
        found = seqframe.mine(data, 4, **keywords, **{keyword: True})
        assert listed(found) == in_order(condense(full, held))


def test_under_max_gap_only_a_pattern_that_implies_another_covers_it():
    data = [list("ac")] * 100 + [list("abc")] * 2
    found = seqframe.mine(data, 2, max_gap=1, maximal=True)
    assert [str(pattern) for pattern in found] == ["<a c>", "<a b c>"]
    same_count = seqframe.mine(data[-4:], 2, max_gap=1, closed=True, min_length=2)
    assert [str(pattern) for pattern in same_count] == ["<a c>", "<a b c>"]
    implied = seqframe.mine([list("abcac")] * 2, 2, max_gap=1, max_length=3, maximal=True)
    assert "<a b c>" in map(str, implied) and "<a c>" not in map(str, implied)


@settings(max_examples=settings().max_examples // 2)
@given(
    databases(events=6, sequences=5),
    st.integers(1, 3),
    st.sampled_from(["cobj", "cdist", "cminwin"]),
    st.sampled_from(["auto", "prefixspan", "spade"]),
)
def test_covering_under_max_gap(timelines, max_gap, scheme, algorithm):
    timing = oracle.Timing(max_gap=max_gap)
    full = oracle.mine(timelines, 1, timing, scheme)
    held = oracle.holders(timelines, full, timing)
    question = {"max_gap": max_gap, "counting": scheme, "algorithm": algorithm}
    for keyword, condense in ("closed", oracle.closed), ("maximal", oracle.maximal):
        found = seqframe.mine(database_of(timelines), 1, **question, **{keyword: True})
        assert listed(found) == in_order(condense(full, held))


def test_long_patterns_are_condensed_without_being_spelt_out():
    data = [list(range(1200))] * 2
    seqframe.mine([[1, 2, 3]], 1, max_gap=1, closed=True)
    tracemalloc.start()
    found = seqframe.mine(data, 2, max_gap=1, closed=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [len(pattern.elements) for pattern in found] == [1200]
    assert peak < 200e6


@pytest.mark.parametrize("algorithm", [*GROWERS, "gsp"])
def test_top_k_ends_when_the_kth_count_is_one(algorithm):
    found = seqframe.mine([list(range(60))], top_k=70, algorithm=algorithm)
    assert [p.elements for p in found][59:62] == [((59,),), ((0,), (1,)), ((0,), (2,))]


@pytest.mark.parametrize("keywords", [{}, {"closed": True}, {"min_length": 4}])
def test_top_k_needs_no_threshold_and_does_not_wander(keywords):
    data = noisy(200, 60, range(20))
    found = seqframe.mine(data, top_k=300, **keywords)
    known = seqframe.mine(data, int(found.counts[-1]), **keywords)
    assert listed(found) == listed(known[:300])
    # The trial searches count too.
    assert 1 < found.statistics.total.counted / known.statistics.total.counted < 50


def test_top_k_keeps_a_given_threshold():
    assert listed(seqframe.mine([["a", "b"], ["a"]], 2, top_k=5)) == [((("a",),), 2)]


@pytest.mark.parametrize("keyword", ["closed", "maximal", "minimal"])
def test_a_scheme_that_counts_sequences_needs_no_closure_to_be_pruned(keyword):
    class Holding:
        @seqframe.hookimpl
        def declare_counting(self):
            return seqframe.Counting(baseline=None, needs="sequences", counts_sequences=True)

        @seqframe.hookimpl
        def count_support(self, occurrences):
            return seqframe.Support(occurrences.sequences, occurrences.sequences)

    data = [[*start, *range(40)] for start in noisy(6, 3, "abc")]
    found = seqframe.mine(data, 2, use=[Holding()], time_limit=60, **{keyword: True})
    assert listed(found) == listed(seqframe.mine(data, 2, **{keyword: True}))
