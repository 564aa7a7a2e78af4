"""The counting schemes: counts, baselines, bounds and declarations."""

from datetime import datetime, timedelta
from fractions import Fraction
from functools import partial
from itertools import product
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import CASES, assert_as_oracle, databases, listed, mine_case, timings

import seqframe
from seqframe import Batch, Closure, Database, Kept, OptionError
from seqframe.batch import encode
from seqframe.matching import Matcher, flat
from seqframe.testing import oracle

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
@settings(max_examples=settings().max_examples // 2)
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
@settings(max_examples=settings().max_examples // 3)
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


class Holding:
    """Checks, for every batch, what the run's services say of its sequences."""

    @seqframe.hookimpl
    def check_constraints(self, run, candidates):
        starts, sequences = Matcher.of(run).sequences(*flat(candidates))
        holders = run.holders(candidates)
        assert np.array_equal(holders.starts, starts)
        assert np.array_equal(holders.sequences, sequences)
        assert np.array_equal(run.locate(candidates).sequences, np.diff(starts))


@pytest.mark.parametrize("scheme", ["cminwin", "cdist"])
@pytest.mark.parametrize("widest", [1, 2])
@pytest.mark.parametrize(
    "timing",
    [
        {},
        {"min_gap": 2},
        {"max_gap": 3},
        {"max_span": 5},
        {"min_gap": 1, "max_gap": 4, "max_span": 9},
    ],
    ids=str,
)
def test_tallied_counts_are_those_of_the_spans(scheme, widest, timing):
    """Too large for the oracle: sequences in which most patterns occur several times."""
    random = np.random.default_rng(widest)
    odds = [0.4, 0.3, 0.15, 0.1, 0.05]
    database = Database.from_timelines(
        [(time, random.choice(5, widest, p=odds).tolist()) for time in np.cumsum(gaps).tolist()]
        for gaps in (random.integers(1, 3, length) for length in random.integers(0, 16, 40))
    )
    for least in 3, 25:
        mine = partial(seqframe.mine, database, least, counting=scheme, max_size=5, **timing)
        tallied, spanned = mine(), mine(use=["scan"])
        assert listed(tallied) == listed(spanned) == listed(mine(use=[Holding()]))
        assert "locate_occurrences" not in {hook for _, hook in tallied.statistics.plugins}
        assert ("projection", "tally_occurrences") in tallied.statistics.plugins
        assert ("scan", "locate_occurrences") in spanned.statistics.plugins


def test_the_worked_example():
    line = Database.from_sequences([["p", "p", ("p", "q"), "q", ("p", "q"), ("p", "q"), "q"]])
    expected = {"cwin": (6, 9), "cminwin": (4, 9), "cdist-o": (8, 7), "cdist": (5, 7)}
    for scheme, (count, baseline) in expected.items():
        found = seqframe.mine(line, 1, counting=scheme, max_gap=2, max_span=2)
        assert (dict(listed(found))[("p",), ("q",)], found.baseline) == (count, baseline)


fractions = st.fractions(Fraction(1, 6), 5, max_denominator=6)


@given(dense, fractions, fractions, st.sampled_from([1, 10**17]))
def test_windows_of_any_length_and_step_are_exact_in_any_unit(lines, span, step, unit):
    lines = [*lines, [(0, ["a", "b"])]]
    pattern, limits = (("a",), ("b",)), oracle.Timing(max_span=span)
    windows = count = 0
    for line in filter(None, lines):
        found = oracle.occurrences(line, pattern, limits)
        spans = [(line[first][0], line[last][0]) for (first, _), (last, _) in found]
        start = line[0][0] - span
        while start <= line[-1][0]:
            count += any(start <= first and last <= start + span for first, last in spans)
            windows, start = windows + 1, start + step
    scaled = Database.from_timelines([[(t * unit, held) for t, held in line] for line in lines])
    run = plan(scaled, "cwin", max_span=str(span * unit), step=str(step * unit))
    assert (supports(run, [pattern])[pattern][0], run.counting.baseline) == (count, windows)


def test_windows_are_never_slid():
    noon = datetime(2024, 1, 1, 12)
    line = Database.from_timelines([[(noon, "a"), (noon + timedelta(days=1), "b")]])
    found = seqframe.mine(line, 1, counting="cwin", max_span="3d", step="1ns")
    day = 86_400 * 10**9
    assert dict(listed(found))[("a",), ("b",)] == 2 * day + 1
    assert found.baseline == 4 * day + 1


@pytest.mark.parametrize(
    ("times", "keywords", "message"),
    [
        ([1, 2], {}, "give max_span"),
        ([1, 2], {"max_span": 2, "step": 0}, "above 0"),
        ([1, 2], {"max_span": 2, "step": "1h"}, "without a unit"),
        ([1, 2], {"max_span": 2, "step": 1e-30}, "Raise step"),
        ([1, 2.5], {"max_span": 2}, "needs step.*decimals"),
        ([datetime(2024, 1, 1)], {"max_span": "1d"}, "needs step.*datetimes"),
    ],
)
def test_windows_that_are_not_defined_are_refused(times, keywords, message):
    database = Database.from_timelines([[(time, "a") for time in times]])
    with pytest.raises(OptionError, match=message):
        seqframe.mine(database, 1, counting="cwin", **keywords)


def test_cminwin_without_windows_takes_only_a_count():
    assert seqframe.mine([["a", "b"]], 1, counting="cminwin").baseline is None
    with pytest.raises(OptionError, match="no baseline"):
        seqframe.mine([["a", "b"]], "5%", counting="cminwin")


def test_a_count_past_int64_is_an_error_and_a_baseline_is_not():
    limits = {"counting": "cwin", "max_span": 2**62}
    apart = seqframe.mine([["a"], ["b"], ["c"]], 1, **limits)
    assert (apart.counts.tolist(), apart.baseline) == ([2**62 + 1] * 3, 3 * (2**62 + 1))
    with pytest.raises(OptionError, match="overflows"):
        seqframe.mine([["a"], ["a"]], 1, **limits)
    assert count_of(stream([0] * 66), (("a",),) * 33, "cdist-o") == comb(66, 33)
    with pytest.raises(OptionError, match="overflows"):
        count_of(stream([0] * 67), (("a",),) * 33, "cdist-o")


def test_partial_occurrences_may_overflow_on_the_way_to_a_small_count():
    database = stream([0] * 200)
    assert count_of(database, (("a",),) * 198, "cdist-o") == comb(200, 198)
    assert count_of(database, (("a",),) * 98, "cdist-o", max_span=99) == sum(
        comb(min(99, 199 - start), 97) for start in range(200)
    )


@pytest.mark.parametrize(("events", "span", "length"), [(200_000, 50_000, 3), (2000, 500, 7)])
def test_overlapping_occurrences_are_counted_and_not_listed(events, span, length):
    database, pattern = stream([0] * events), (("a",),) * length
    expected = sum(comb(min(span, rest), length - 1) for rest in range(events))
    assert count_of(database, pattern, "cdist-o", max_span=span) == expected


def test_the_placements_of_an_element_in_a_wide_window_are_counted():
    database = Database.from_sequences([[tuple("abcdefgh")] * 60])
    assert count_of(database, (tuple("abcdefgh"),), "cdist-o", window=9) == 51 * 10**8 - 50 * 9**8


@pytest.mark.parametrize("min_gap", [0, 3])
def test_both_ways_to_count_crowded_occurrences_agree(min_gap):
    """This max_gap follows from max_span, but it leaves only the general way."""
    rng = np.random.default_rng(0)
    lines = [[tuple({*rng.choice(list("abc"), 2)}) for _ in range(1500)] for _ in range(2)]
    database, limits = Database.from_sequences(lines), {"min_gap": min_gap, "max_span": 40}
    patterns = list(product([("a",), ("b",), ("a", "c")], repeat=3))
    patterns += [(*pattern, ("c",)) for pattern in patterns]
    crowded = supports(plan(database, "cdist-o", **limits), patterns)
    general = supports(plan(database, "cdist-o", max_gap=39, **limits), patterns)
    assert {p: count for p, (count, _) in crowded.items()} == {
        p: c for p, (c, _) in general.items()
    }
    assert all(crowded[p][1] >= general[p][1] for p in patterns)


@pytest.mark.parametrize(
    ("scheme", "least", "timing"),
    [
        ("cdist", 25, {}),
        ("cdist", 25, {"window": 1}),
        ("cdist", 10, {"max_gap": 3}),
        ("cminwin", 10, {"max_gap": 3}),
        ("cminwin", 55, {"window": 1}),
        ("cminwin", 20, {"max_gap": 3, "window": 1}),
        ("cdist-o", 10, {"max_gap": 1}),
        ("cdist-o", 100, {"max_span": 8}),
        ("cdist-o", 100, {"max_span": 6, "window": 1}),
    ],
)
def test_the_bounds_keep_the_search_near_its_answer(scheme, least, timing):
    database = stream(np.random.default_rng(0).integers(0, 3, 200))
    found = seqframe.mine(database, least, counting=scheme, algorithm="prefixspan", **timing)
    assert 0 < found.statistics.total.counted < 100 * len(found)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_pattern_may_have_thousands_of_steps(scheme):
    assert count_of(stream([0] * 3000), (("a",),) * 3000, scheme, max_span=2999) == 1
