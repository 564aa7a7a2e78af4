"""The counting schemes: counts, baselines, bounds and declarations."""

from datetime import datetime, timedelta
from fractions import Fraction
from itertools import combinations, product
from math import comb

import numpy as np
import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CASES, assert_as_oracle, databases, listed, mine_case, timings

import seqframe
from seqframe import Batch, Closure, Database, Kept, OptionError
from seqframe.batch import encode

SCHEMES = ["cwin", "cminwin", "cdist-o", "cdist"]


def plan(database, scheme, **keywords):
    return (
        seqframe.compose(algorithm="prefixspan", counting=scheme, **keywords).plan(database, 1).run
    )


def supports(run, patterns):
    """{pattern: (count, bound)}"""
    one = np.ones(1, np.int64)
    root = Kept(Batch.root(run.database.names), one, one, one > 0)
    rows, found = [encode(pattern, run.database) for pattern in patterns], {}
    for size in set(map(len, rows)):
        batch = Batch.of_steps(run.database.names, np.array([r for r in rows if len(r) == size]))
        support = run.count(root.propose(batch))
        found |= zip(
            batch, zip(support.counts.tolist(), support.bounds.tolist(), strict=True), strict=True
        )
    return found


def count_of(database, pattern, scheme, **keywords):
    return supports(plan(database, scheme, **keywords), [pattern])[pattern][0]


def stream(items, names="abcdefgh"):
    """One untimed sequence of these item codes."""
    items = np.asarray(items)
    ticks = np.arange(len(items))
    return Database.from_rows(ticks * 0, ticks, items, names[: items.max() + 1], 1)


def for_scheme(scheme, timing):
    return {"max_span": 6, **timing} if scheme == "cwin" else timing


def sub_patterns(pattern, closure):
    """Those with one item less that the closure vouches for."""
    for place, element in enumerate(pattern):
        for item in element:
            is_last = place == len(pattern) - 1 and item == element[-1]
            contiguous = len(element) > 1 or place in (0, len(pattern) - 1)
            if is_last or closure == Closure.ALL or (closure == Closure.CONTIGUOUS and contiguous):
                rest = tuple(other for other in element if other != item)
                if shorter := (*pattern[:place], *filter(None, [rest]), *pattern[place + 1 :]):
                    yield shorter


@pytest.mark.parametrize("scheme", oracle.SCHEMES)
def test_cases(scheme):
    cases = [c for c in CASES.values() if c["counting"] == scheme and not c["taxonomy"]]
    assert cases
    for case in cases:
        mine_case(case, algorithm="prefixspan")


@pytest.mark.parametrize("scheme", SCHEMES)
@given(databases(), st.integers(1, 4), timings())
def test_mining_agrees_with_the_oracle(scheme, lines, least, timing):
    timing = for_scheme(scheme, timing)
    found = assert_as_oracle(lines, least, timing, scheme, algorithm="prefixspan", threads=1)
    assert found.baseline == oracle.baseline(lines, oracle.Timing(**timing), scheme)


dense = st.lists(
    st.lists(
        st.tuples(st.integers(1, 2), st.sampled_from(["a", "b", "c", "ab", "ac"])), max_size=7
    ),
    min_size=1,
    max_size=2,
).map(
    lambda lines: [
        [(sum(gap for gap, _ in line[: n + 1]), list(held)) for n, (_, held) in enumerate(line)]
        for line in lines
    ]
)


@pytest.mark.parametrize("scheme", SCHEMES)
@given(dense, timings())
def test_bounds_and_declarations_hold_and_add_over_sequences(scheme, lines, timing):
    timing = for_scheme(scheme, timing)
    database = Database.from_timelines(lines)
    run = plan(database, scheme, **timing)
    truth = oracle.mine(lines, 1, oracle.Timing(**timing), scheme)
    found = supports(run, truth)
    assert {pattern: count for pattern, (count, _) in found.items()} == truth

    most = dict(truth)  # the highest count of a pattern that each must bound
    for pattern in sorted(truth, key=lambda p: -sum(map(len, p))):
        assert found[pattern][1] >= most[pattern], pattern
        for shorter in sub_patterns(pattern, run.counting.closure):
            most[shorter] = max(most[shorter], most[pattern])

    parts = [supports(plan(database.take([s]), scheme, **timing), truth) for s in range(len(lines))]
    for pattern in truth:
        assert tuple(np.sum([part[pattern] for part in parts], axis=0)) == found[pattern]
        assert all(part[pattern][0] <= (run.counting.per_sequence or np.inf) for part in parts)
