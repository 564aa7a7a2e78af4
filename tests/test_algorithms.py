"""GSP, SPADE and CAMLS, and every mix of their parts, against the oracle."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CASES, assert_as_oracle, databases, mine_case, timings

ALGORITHMS = ["gsp", "spade", "camls"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_cases(algorithm):
    for case in CASES.values():
        if case["counting"] == "cobj" and not case["taxonomy"]:
            mine_case(case, algorithm=algorithm)
