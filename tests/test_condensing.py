import random

import pytest
from support import in_order, listed

import seqframe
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

    monkeypatch.setattr(backscan, "_SMALL_RUN", 0)
    data = [[*start, *range(8)] for start in noisy(6, 2, "abc")]
    full = seqframe.mine(data, 2)
    found = seqframe.mine(data, 2, closed=True, algorithm=algorithm)
    assert listed(found) == in_order(oracle.closed(dict(listed(full))))
    assert found.statistics.total.reported < len(full)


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

    monkeypatch.setattr(containment, "_ROWS", 50)
    data = noisy(12, 7, ["a", "b", "c", ("a", "b"), ("b", "c")])
    full = dict(listed(seqframe.mine(data, 4, **keywords)))
    assert len(full) > 100
    assert listed(seqframe.mine(data, 4, closed=True, **keywords)) == in_order(oracle.closed(full))
    assert listed(seqframe.mine(data, 4, maximal=True, **keywords)) == in_order(
        oracle.maximal(full)
    )


@pytest.mark.parametrize("algorithm", [*GROWERS, "gsp"])
def test_top_k_ends_when_the_kth_count_is_one(algorithm):
    found = seqframe.mine([list(range(60))], top_k=70, algorithm=algorithm)
    assert [p.elements for p in found][59:62] == [((59,),), ((0,), (1,)), ((0,), (2,))]


@pytest.mark.parametrize("keywords", [{}, {"closed": True}, {"min_length": 4}])
def test_top_k_needs_no_threshold_and_does_not_wander(keywords):
    data = noisy(200, 60, range(20))
    found = seqframe.mine(data, top_k=300, **keywords)
    given = seqframe.mine(data, int(found.counts[-1]), **keywords)
    assert listed(found) == listed(given[:300])
    assert found.statistics.total.counted <= given.statistics.total.counted + 20


def test_top_k_keeps_a_given_threshold():
    assert listed(seqframe.mine([["a", "b"], ["a"]], 2, top_k=5)) == [((("a",),), 2)]
