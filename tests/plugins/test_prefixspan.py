from itertools import product
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CASES, assert_as_oracle, databases, mine_case, timings

import seqframe

PLAIN = [c for c in CASES.values() if c["counting"] == "cobj" and not c["taxonomy"]]
GROWERS = ["prefixspan", "lapin", "packed"]


@pytest.mark.parametrize("algorithm", GROWERS)
def test_cases(algorithm):
    for case in PLAIN:
        mine_case(case, algorithm=algorithm)


@pytest.mark.parametrize("algorithm", GROWERS)
@pytest.mark.parametrize("widest", [1, 3])
@given(data=st.data(), timing=timings(), min_count=st.integers(1, 3), threads=st.integers(1, 2))
def test_agrees_with_the_oracle(algorithm, widest, data, timing, min_count, threads):
    timelines = data.draw(databases(widest=widest, events=7 if widest == 1 else 4))
    with (
        patch("seqframe.batch.UNIT_WEIGHT", data.draw(st.sampled_from([1, 1000]))),
        patch("seqframe_plugins.lapin.bitsets._FOUND_AT_ONCE", 0),  # so that the kernels resume
        patch("seqframe_plugins.prefixspan.projected._FOUND_AT_ONCE", 0),
    ):
        assert_as_oracle(timelines, min_count, timing, algorithm=algorithm, threads=threads)


@given(databases("abcd", widest=1, events=8), st.none() | st.integers(0, 20), st.integers(1, 3))
def test_packed_on_its_own_ground(timelines, max_gap, min_count):
    timing = {} if max_gap is None else {"max_gap": max_gap}
    with patch("seqframe.batch.UNIT_WEIGHT", 1):
        assert_as_oracle(timelines, min_count, timing, algorithm="packed")


@given(
    databases("abcd", widest=2, events=5), st.integers(1, 4), st.integers(0, 2), st.integers(1, 3)
)
def test_the_bitsets_count_under_a_window(timelines, window, min_gap, min_count):
    timing = {"window": window, "min_gap": min_gap}
    found = assert_as_oracle(timelines, min_count, timing, algorithm="lapin")
    assert not {"projection", "scan"} & {part for part, _ in found.statistics.plugins}


_LIMITS = [{}, {"max_gap": 3}, {"max_gap": 15}, {"max_gap": 40, "min_gap": 1}]
_WINDOWS = [{"window": 1, "max_size": 4}, {"window": 20, "min_gap": 2, "max_size": 3}]


@pytest.mark.parametrize("widest", [1, 2])
@pytest.mark.parametrize(
    ("algorithm", "timing"),
    [*product(["lapin", "packed", "auto"], _LIMITS), *product(["lapin"], _WINDOWS)],
    ids=str,
)
def test_the_tables_agree_with_the_scan_past_one_word_and_one_byte(algorithm, widest, timing):
    """Too large for the oracle: 150 items, counts past 255 and sequences past 64 events."""
    random = np.random.default_rng(0)
    weights = 1 / np.arange(1, 151)
    lengths = [*random.integers(0, 12, 600), 90, 200]
    sequences = [
        random.choice(150, (n, widest), p=weights / weights.sum()).tolist() for n in lengths
    ]
    database = seqframe.Database.from_sequences(sequences)
    for min_count in 4, 70:
        expected = seqframe.mine(database, min_count, algorithm="prefixspan", **timing)
        found = seqframe.mine(database, min_count, algorithm=algorithm, **timing)
        for own, other in zip(
            [*found.flat(), found.counts], [*expected.flat(), expected.counts], strict=True
        ):
            assert np.array_equal(own, other)
