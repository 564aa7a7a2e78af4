import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    database_of,
    database_of_rows,
    databases,
    in_order,
    listed,
    row_databases,
    tied_databases,
    timings,
)

import seqframe
from seqframe.testing import oracle
from seqframe.testing.definitions import MEANINGS

ALGORITHMS = ["gsp", "spade", "prefixspan", "camls", "lapin", "packed", "auto"]
LIMITS = {name: st.integers(1, 3) for name in ("min_length", "max_size")}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@settings(max_examples=settings().max_examples // 5)
@given(
    data=st.data(),
    scheme=st.just("cobj") | st.sampled_from(oracle.SCHEMES),
    timing=timings(("min_gap", "max_gap")) | timings(),
    taxonomy=st.sampled_from([[], [], [("a", "X"), ("b", "X")]]),
    limits=st.fixed_dictionaries({}, optional=LIMITS),
    closed=st.booleans(),
    top_k=st.none() | st.integers(1, 8),
)
def test_minimal_as_the_oracle(algorithm, data, scheme, timing, taxonomy, limits, closed, top_k):
    events = 3 if taxonomy or timing.get("window") else 5
    timelines = data.draw((databases(events=events) | tied_databases(events=events)).filter(any))
    timing = {"max_span": 4, **timing} if scheme == "cwin" else timing
    names = sorted({item for line in timelines for _, items in line for item in items})
    if names and data.draw(st.booleans()):
        keyword = data.draw(st.sampled_from(["starts_with", "ends_with", "contains"]))
        limits = {**limits, keyword: [data.draw(st.sampled_from(names))]}
    least = data.draw(st.integers(1, 2))

    full = oracle.mine(timelines, least, oracle.Timing(**timing), scheme, taxonomy)
    held = oracle.holders(timelines, full, oracle.Timing(**timing), taxonomy)
    answer = {
        pattern: count
        for pattern, count in oracle.minimal(full, held).items()
        if all(MEANINGS[keyword](pattern, value) for keyword, value in limits.items())
    }
    answer = oracle.closed(answer, held) if closed else answer

    question = {"counting": scheme, "taxonomy": taxonomy or None, **timing, **limits}
    question |= {"minimal": True, "closed": closed, "top_k": top_k, "algorithm": algorithm}
    found = seqframe.mine(database_of(timelines), least, **question, time_limit=60)
    assert listed(found) == in_order(answer)[:top_k]


@settings(max_examples=settings().max_examples // 3)
@given(row_databases(weight=st.integers(0, 3), group=st.sampled_from("xy")), st.integers(1, 6))
def test_minimal_with_weights_and_a_measure(sequences, top_k):
    database = database_of_rows(sequences)
    weights = [sequence[0]["weight"] for sequence in sequences]
    weighty = [sequence for sequence in sequences if sequence[0]["weight"]]
    if not weighty:
        return
    repeated = [line for line, weight in zip(database, weights, strict=True) for _ in range(weight)]
    full = oracle.mine(repeated, 1)
    minimal = oracle.minimal(full, oracle.holders(repeated, full, oracle.NO_LIMITS))
    question = {"weight": "weight", "group": "group", "target": weighty[0][0]["group"]}
    ranked = listed(seqframe.mine(database, 1, by="wracc", **question))
    found = seqframe.mine(database, minimal=True, by="wracc", top_k=top_k, **question)
    assert listed(found) == [row for row in ranked if row[0] in minimal][:top_k]


@settings(max_examples=settings().max_examples // 3)
@given(
    row_databases(price=st.integers(0, 3)),
    st.sampled_from([{"same": "price"}, {"having": "mean(price)>=2"}, {"having": "sum(price)<4"}]),
)
def test_minimal_under_conditions(sequences, condition):
    full = dict(listed(seqframe.mine(database_of_rows(sequences), 1, **condition)))
    alone = [dict(listed(seqframe.mine(database_of_rows([s]), 1, **condition))) for s in sequences]
    held = {pattern: {n for n, own in enumerate(alone) if pattern in own} for pattern in full}
    found = seqframe.mine(database_of_rows(sequences), 1, minimal=True, **condition)
    assert listed(found) == in_order(oracle.minimal(full, held))


@pytest.mark.parametrize("algorithm", ["auto", "prefixspan", "spade", "camls"])
@pytest.mark.parametrize("timing", [{}, {"max_gap": 2}])
def test_minimal_prunes_the_search(algorithm, timing):
    data = [list(range(60))] * 3
    found = seqframe.mine(data, 2, minimal=True, algorithm=algorithm, time_limit=60, **timing)
    assert listed(found) == [(((item,),), 3) for item in range(60)]
    assert found.statistics.total.counted < 10_000


def test_under_max_gap_the_sub_pattern_may_lack_several_items():
    data = [list("abcdad"), list("abc"), list("bcd")]
    found = [str(pattern) for pattern in seqframe.mine(data, 1, max_gap=1, minimal=True)]
    assert "<a d>" in found
    assert "<a b c d>" not in found


def test_minimal_patterns_stream(monkeypatch):
    from seqframe_plugins.condensing import subpatterns

    data = [list("abcab"), list("bacb"), list("cab"), list("acbb")]
    for timing in {}, {"max_gap": 2}:
        expected = listed(seqframe.mine(data, 1, minimal=True, **timing))
        with monkeypatch.context() as patch:
            patch.setattr(subpatterns, "_AT_ONCE", 4)
            batches = seqframe.stream(data, 1, minimal=True, **timing)
            assert sorted(row for batch in batches for row in listed(batch)) == sorted(expected)
