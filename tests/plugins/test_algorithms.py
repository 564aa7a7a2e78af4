"""GSP, SPADE and CAMLS, and every mix of their parts, against the oracle."""

import json
from itertools import product

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    CASES,
    PUBLIC_DATA,
    ROOT,
    assert_as_oracle,
    databases,
    in_order,
    listed,
    mine_case,
    needs_data,
    timings,
)

import seqframe
from seqframe import Batch, hookimpl
from seqframe.testing import oracle
from seqframe_plugins.camls import occurrences
from seqframe_plugins.gsp import algorithm as gsp
from seqframe_plugins.gsp import index as candidate_trie
from seqframe_plugins.pruning import memory
from seqframe_plugins.shared import joining, vertical

ALGORITHMS = ["gsp", "spade", "camls"]
GENERATORS = ["level-join", "class-join", "itemset-join", "prefix-growth"]
INDEXES = [
    "candidate-trie",
    "id-lists",
    "occurrence-index",
    "projection",
    "scan",
    "bitsets",
    "packed-suffixes",
]
HELPERS = ["apriori", "pruned-list", "non-generator"]
COBJ = [c for c in CASES.values() if c["counting"] == "cobj" and not c["taxonomy"]]
GAPS = timings(("min_gap", "max_gap"))


@attrs.frozen
class Orphans:
    """Proposes every extension, as batches that descend from nothing."""

    joins = None

    @hookimpl
    def generate_candidates(self, run, kept):
        codes = range(len(run.database.names))
        rows = []
        for steps in kept.growing().patterns.steps.tolist():
            rows += [[*steps, code] for code in codes]
            later = codes[(steps[-1] & seqframe.CODE) + 1 :] if steps else ()
            rows += [[*steps, code + seqframe.JOIN] for code in later]
        if rows:
            survivors = yield kept.propose(Batch.of_steps(run.database.names, np.array(rows)))
            yield survivors


@pytest.mark.parametrize(("generator", "index"), list(product(GENERATORS, INDEXES)))
def test_every_mix_passes_the_cases(generator, index):
    """Each case gets one of the eight sets of the other parts, in turn."""
    turn = GENERATORS.index(generator) + 3 * INDEXES.index(index)
    for number, case in enumerate(COBJ, turn):
        helpers = [name for bit, name in enumerate(HELPERS) if number >> bit & 1]
        mine_case(case, use=[generator, index, *helpers], threads=1)


@pytest.mark.parametrize("generator", [*GENERATORS, Orphans()], ids=str)
@given(
    data=st.data(),
    index=st.sampled_from(INDEXES),
    helpers=st.lists(st.sampled_from(HELPERS), unique=True),
    timing=GAPS | timings(),
    scheme=st.just("cobj") | st.sampled_from(oracle.SCHEMES),
    widest=st.integers(1, 3),
    least=st.integers(1, 3),
    threads=st.integers(1, 2),
)
def test_every_mix_agrees_with_the_oracle(
    generator, data, index, helpers, timing, scheme, widest, least, threads
):
    events = 3 if timing.get("window") else [6, 4, 3][widest - 1]
    timelines = data.draw(databases(widest=widest, events=events))
    timing = {"max_span": 4, **timing} if scheme == "cwin" else timing
    use = [generator, index, *helpers]
    assert_as_oracle(timelines, least, timing, scheme, use=use, threads=threads)


@pytest.mark.parametrize("index", INDEXES)
@pytest.mark.parametrize("timing", [{}, {"max_gap": 2}], ids=str)
def test_an_index_answers_for_what_cannot_occur(index, timing):
    class Asks:
        @hookimpl
        def prune_candidates(self, run, candidates):
            holders = np.diff(run.holders(candidates).starts)
            assert not holders[candidates.joins.any(axis=1)].any()
            assert len(run.count(candidates[:0]).counts) == 0

    use = ["class-join", index, Asks()]
    assert len(seqframe.mine([list("abc")], 1, use=use, **timing)) == 7


def random_database(seed, widest, sequences=30, events=9, items=7):
    random = np.random.default_rng(seed)
    weights = 1 / np.arange(2, items + 2)

    def event():
        size = random.integers(1, widest + 1)
        return random.choice(items, size, p=weights / weights.sum()).tolist()

    return seqframe.Database.from_timelines(
        [(time, event()) for time in random.choice(2 * events, events, replace=False).tolist()]
        for _ in range(sequences)
    )


@pytest.fixture
def tiny_pieces(monkeypatch):
    """Makes small inputs take the paths of large ones: slices, chunks, growth and forgetting."""
    monkeypatch.setattr(joining, "SLICE", 40)
    monkeypatch.setattr(gsp, "_ONE_PASS", 100)
    monkeypatch.setattr(vertical, "_WORK", 300)
    monkeypatch.setattr(candidate_trie, "_WORK", 1000)
    monkeypatch.setattr(occurrences, "_SMALL_TABLE", 0)
    monkeypatch.setattr(memory, "_FIRST_SLOTS", 4)
    monkeypatch.setattr(memory, "_ROWS_AT_ONCE", 25)
    monkeypatch.setattr(seqframe.batch, "UNIT_WEIGHT", 30)


@pytest.mark.parametrize("widest", [1, 3])
@pytest.mark.parametrize("timing", [{}, {"min_gap": 1}, {"max_gap": 4}], ids=str)
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_candidates_do_not_depend_on_batches_or_threads(algorithm, timing, widest, request):
    database, least = random_database(widest, widest), 3 * widest

    def run(threads):
        found = seqframe.mine(database, least, algorithm=algorithm, threads=threads, **timing)
        levels = found.statistics.levels
        return listed(found), {size: (at.generated, at.pruned) for size, at in levels.items()}

    whole = run(1)
    assert whole[0] == listed(seqframe.mine(database, least, algorithm="prefixspan", **timing))
    request.getfixturevalue("tiny_pieces")
    assert run(2) == whole


@pytest.mark.parametrize("widest", [1, 3])
def test_the_occurrence_index_flags_what_a_second_count_would(widest):
    database = random_database(widest, widest)

    def mined(index):
        found = seqframe.mine(database, 3 * widest, algorithm="camls", max_gap=4, use=[index])
        levels = found.statistics.levels
        return listed(found), {size: (at.generated, at.pruned) for size, at in levels.items()}

    assert mined("occurrence-index") == mined("scan")


@settings(max_examples=settings().max_examples // 5)
@given(
    use=st.tuples(st.sampled_from(GENERATORS), st.sampled_from(INDEXES[:3])),
    timing=GAPS,
    seed=st.integers(0, 1000),
    widest=st.integers(1, 3),
    items=st.sampled_from([5, 80]),
)
def test_mixes_on_larger_data(use, timing, seed, widest, items):
    database = random_database(seed, widest, items=items)
    least = 2 if items > 5 else 4 * widest
    expected = seqframe.mine(database, least, algorithm="prefixspan", **timing)
    assert listed(seqframe.mine(database, least, use=[*use, *HELPERS], **timing)) == listed(
        expected
    )


@pytest.mark.parametrize("pruner", ["apriori", "pruned-list"])
def test_a_pruner_under_spade_cuts_candidates_and_may_forget(pruner, monkeypatch):
    database = random_database(0, 3)
    plain = seqframe.mine(database, 6, algorithm="spade")
    monkeypatch.setattr(seqframe.batch, "UNIT_WEIGHT", 30)
    pruned = seqframe.mine(database, 6, algorithm="spade", use=[pruner], threads=1)
    monkeypatch.setattr(memory, "_FIRST_SLOTS", 4)
    monkeypatch.setattr(memory, "MOST_SLOTS", 128)
    forgetful = seqframe.mine(database, 6, algorithm="spade", use=[pruner], threads=1)
    assert listed(plain) == listed(pruned) == listed(forgetful)
    counted = [each.statistics.total.counted for each in (pruned, forgetful, plain)]
    assert counted[0] < counted[1] < counted[2]


def test_apriori_does_not_take_another_pruners_drop_for_infrequent():
    class NoDoubles:
        """GSP never needs `<a a>` to build `<a b a>`, though it is a sub-pattern."""

        @hookimpl
        def prune_candidates(self, candidates):
            return (np.diff(candidates.steps) != 0).all(axis=1)

    found = seqframe.mine([["a", "b", "a", "b"]], 1, algorithm="gsp", use=[NoDoubles()])
    assert (("a",), ("b",), ("a",), ("b",)) in dict(listed(found))


def test_a_non_generator_outlives_a_threshold_that_rises_in_its_batch():
    class Raises:
        @hookimpl(trylast=True)
        def check_constraints(self, run, candidates):
            if candidates.size == 2:
                run.raise_threshold(2)

    sequences = [["a", "c", "b"], ["a", "c", "b"], ["a", "b"]]
    found = seqframe.mine(sequences, 1, algorithm="camls", max_gap=1, use=[Raises()])
    assert dict(listed(found))[("a",), ("c",), ("b",)] == 2


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_long_pattern(algorithm):
    found = seqframe.mine([["a"] * 1200], 1, algorithm=algorithm)
    assert len(found) == 1200


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_large_alphabet_of_rare_items(algorithm):
    sequences = [[0, *range(2 + start, 100_000, 4), 1] for start in range(4)]
    found = seqframe.mine(sequences, 2, algorithm=algorithm)
    assert listed(found) == in_order({((0,),): 4, ((1,),): 4, ((0,), (1,)): 4})


@pytest.mark.parametrize(
    ("keywords", "said"),
    [
        ({"algorithm": "gsp", "max_gap": 2}, "apriori: weakened to contiguous"),
        ({"algorithm": "gsp", "counting": "cminwin"}, "apriori: switched off"),
        ({"algorithm": "spade", "max_gap": 2}, "class-join: weakened"),
        (
            {"algorithm": "spade", "counting": "cminwin"},
            "class-join: switched off for prefix-growth",
        ),
        ({"algorithm": "spade", "window": 1}, "id-lists: switched off"),
        ({"algorithm": "camls", "max_gap": 2}, "non-generator: keeps what fails only max_gap"),
        ({"algorithm": "camls", "max_gap": 2, "without": ["non-generator"]}, "join: weakened"),
    ],
)
def test_explain_says_what_was_weakened(keywords, said):
    assert said in seqframe.explain(**keywords)


def test_non_generators_spare_a_join_from_being_weakened():
    assert "weakened" not in seqframe.explain(algorithm="spade", max_gap=2, use=["non-generator"])


@needs_data
@pytest.mark.parametrize("name", ["sepsis-gap", "helpdesk", "groceries", "machines-cwin"])
def test_real_logs(name):
    with (ROOT / "benchmarks" / "workloads.jsonl").open() as lines:
        workload = next(each for each in map(json.loads, lines) if each["name"] == name)
    database = seqframe.read(PUBLIC_DATA / workload["file"], **workload["read"])
    for algorithm in ALGORITHMS:
        found = seqframe.mine(database, algorithm=algorithm, **workload["mine"])
        assert (len(found), found.counts.sum()) == (workload["patterns"], workload["count_sum"])
