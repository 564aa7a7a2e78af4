import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CASES, assert_as_oracle, databases, mine_case, timings

PLAIN = [c for c in CASES.values() if c["counting"] == "cobj" and not c["taxonomy"]]
GROWERS = ["prefixspan", "lapin", "short-gaps"]


@pytest.mark.parametrize("algorithm", GROWERS)
def test_cases(algorithm):
    for case in PLAIN:
        mine_case(case, algorithm=algorithm)


@pytest.mark.parametrize("algorithm", GROWERS)
@pytest.mark.parametrize("widest", [1, 3])
@given(data=st.data(), timing=timings(), min_count=st.integers(1, 3), threads=st.integers(1, 2))
def test_agrees_with_the_oracle(algorithm, widest, data, timing, min_count, threads):
    timelines = data.draw(databases(widest=widest, events=7 if widest == 1 else 4))
    assert_as_oracle(timelines, min_count, timing, algorithm=algorithm, threads=threads)
