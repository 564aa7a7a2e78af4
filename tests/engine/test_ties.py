"""Events that share a time and keep their order."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_as_oracle, listed, tied_databases, timings

import seqframe
from seqframe import Database, OptionError
from seqframe.testing import oracle

TIMELINE = [(1, ["b"]), (1, ["a"]), (1, ["a"]), (2, ["c"])]


def test_ties_are_merged_or_kept_in_order():
    merged = Database.from_timelines([TIMELINE])
    kept = Database.from_timelines([TIMELINE], ties="order")
    assert merged.timeline(0) == [(1, ("a", "b")), (2, ("c",))]
    assert kept.timeline(0) == [(1, ("b",)), (1, ("a",)), (1, ("a",)), (2, ("c",))]
    assert "3 rows that tie in time" in seqframe.explain(merged, 1)
    assert "tie" not in seqframe.explain(kept, 1)
    with pytest.raises(OptionError, match="'together' or 'order'"):
        Database.from_timelines([TIMELINE], ties="apart")


@pytest.mark.parametrize(
    "algorithm", ["auto", "lapin", "packed", "prefixspan", "gsp", "spade", "camls"]
)
@settings(max_examples=settings().max_examples // 2)
@given(
    data=st.data(),
    scheme=st.just("cobj") | st.sampled_from(oracle.SCHEMES),
    timing=timings(),
    widest=st.integers(1, 2),
    least=st.integers(1, 3),
)
def test_every_algorithm_and_scheme(algorithm, data, scheme, timing, widest, least):
    events = 4 if timing.get("window") else 6 // widest + 1
    timelines = data.draw(tied_databases(widest=widest, events=events, sequences=3))
    timing = {"max_span": 4, **timing} if scheme == "cwin" else timing
    assert_as_oracle(timelines, least, timing, scheme, algorithm=algorithm)


@pytest.mark.parametrize("algorithm", ["auto", "lapin", "packed"])
def test_a_short_gap_may_span_many_tied_events(algorithm):
    database = Database.from_timelines([[(0, [item]) for item in range(40)]], ties="order")
    found = seqframe.mine(database, 1, max_gap=1, max_length=2, algorithm=algorithm)
    assert (((0,), (39,)), 1) in listed(found)
    assert len(found) == 40 + 40 * 39 // 2
