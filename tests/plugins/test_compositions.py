"""Every algorithm, under everything that can be combined with it, against the oracle."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    CASES,
    database_of,
    databases,
    in_order,
    listed,
    mine_case,
    tied_databases,
    timings,
)

import seqframe
from seqframe.testing import measures, oracle
from seqframe.testing.definitions import MEANINGS, RELATIONS, items_of

ALGORITHMS = ["gsp", "spade", "prefixspan", "camls", "lapin", "packed", "auto"]
AGGREGATES = ["sum", "count", "min", "max", "mean"]
TAXONOMIES = [
    [("a", "X"), ("b", "X")],
    [("a", "z"), ("z", "A")],
    [("a", "X"), ("a", "c")],
]
OWN_FUNCTIONS = [
    {"function": lambda p: items_of(p).count("a") < 2, "kind": "anti-monotone"},
    {"function": lambda p: "b" in p[0], "kind": "prefix-anti-monotone"},
    {"function": lambda p: len(p) < 2 or "c" in p[1], "kind": "prefix-anti-monotone"},
    {"function": lambda p: items_of(p).count("a") > 1, "kind": "monotone"},
    {"function": lambda p: "b" not in items_of(p), "kind": "succinct"},
    {"function": lambda p: len(items_of(p)) % 2},
]


@st.composite
def constraints(draw, names, most=3):
    """Keywords of `mine`, and the test that they stand for."""
    choices = {key: st.integers(1, 3) for key in MEANINGS if key.startswith(("min_", "max_"))}
    choices["no_repeats"] = st.just(True)
    choices["use"] = st.sampled_from([[("where", options)] for options in OWN_FUNCTIONS])
    bound = st.tuples(*map(st.sampled_from, (AGGREGATES, list(RELATIONS))), st.integers(-2, 5))
    choices["aggregate"] = st.lists(bound, min_size=1, max_size=2)
    name = st.sampled_from(names or [None])
    for key in ("contains", "excludes", "only", "starts_with", "ends_with") if names else ():
        choices[key] = st.lists(name, min_size=1, max_size=2)
    if names:
        choices["singletons"] = st.lists(st.lists(name, min_size=2, max_size=3), max_size=2)
    keys = draw(st.lists(st.sampled_from(list(choices)), max_size=most, unique=True))
    keywords = {key: draw(choices[key]) for key in keys}
    if "aggregate" in keywords:
        tenths = st.integers(*draw(st.sampled_from([(0, 4), (-3, 0), (-2, 3)])))
        values = {name: Fraction(draw(tenths), 10) for name in names}
        bounds = [
            (a, r, Fraction(n, 1 if a == "count" else 10)) for a, r, n in keywords["aggregate"]
        ]
        keywords["values"] = {name: float(value) for name, value in values.items()}
        keywords["aggregate"] = [f"{a}{r}{float(limit):g}" for a, r, limit in bounds]

    def meets(pattern, key):
        value = keywords[key]
        if key == "aggregate":
            own = [values[item] for item in items_of(pattern)]
            return all(RELATIONS[r](measures.AGGREGATES[a](own), limit) for a, r, limit in bounds)
        if key == "use":
            [(_, options)] = value
            return options["function"](pattern)
        return MEANINGS[key](pattern, value)

    return keywords, lambda pattern: all(meets(pattern, key) for key in keys)


def condensings():
    options = {"closed": st.just(True), "maximal": st.just(True), "top_k": st.integers(1, 12)}
    return st.fixed_dictionaries({}, optional=options)


def check(data, timelines, algorithm, scheme, timing, taxonomy, condensing, most):
    held = {item for line in timelines for _, items in line for item in items}
    names = sorted(held.union(*(oracle.ancestors(item, taxonomy) for item in held)))
    keywords, accepts = data.draw(constraints(names, most))
    optional = "top_k" in condensing and "maximal" not in condensing
    least = data.draw(st.sampled_from([None, 1, 2] if optional else [1, 2, 3]))

    answer = oracle.mine(timelines, least or 1, oracle.Timing(**timing), scheme, taxonomy)
    answer = {pattern: count for pattern, count in answer.items() if accepts(pattern)}
    held = oracle.holders(timelines, answer, oracle.Timing(**timing), taxonomy)
    answer = oracle.maximal(answer, held) if "maximal" in condensing else answer
    answer = oracle.closed(answer, held) if "closed" in condensing else answer

    found = seqframe.mine(
        database_of(timelines),
        least,
        algorithm=algorithm,
        counting=scheme,
        taxonomy=taxonomy or None,
        threads=data.draw(st.integers(1, 2)),
        **timing,
        **keywords,
        **condensing,
    )
    assert listed(found) == in_order(answer)[: condensing.get("top_k")]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_case(algorithm):
    for case in CASES.values():
        mine_case(case, algorithm=algorithm)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@settings(max_examples=settings().max_examples // 2)
@given(
    data=st.data(),
    scheme=st.sampled_from(oracle.SCHEMES),
    timing=timings(),
    taxonomy=st.just([]) | st.sampled_from(TAXONOMIES),
    condensing=condensings(),
)
def test_every_composition(algorithm, data, scheme, timing, taxonomy, condensing):
    small = taxonomy or timing.get("window")
    events = 3 if small else 4
    timelines = data.draw((databases(events=events) | tied_databases(events=events)).filter(any))
    if scheme == "cwin":
        timing = {"max_span": 4, **timing}
    check(data, timelines, algorithm, scheme, timing, taxonomy, condensing, most=3)


@pytest.mark.parametrize("algorithm", ["spade", "prefixspan", "camls", "lapin"])
@settings(max_examples=settings().max_examples // 4)
@given(data=st.data(), condensing=condensings().filter(bool), widest=st.integers(1, 3))
def test_condensing_that_prunes_the_search(algorithm, data, condensing, widest):
    event = st.lists(st.sampled_from("abc"), min_size=1, max_size=widest, unique=True)
    sequence = st.lists(event, min_size=2, max_size=[6, 4, 3][widest - 1])
    sequences = data.draw(st.lists(sequence, min_size=1, max_size=4))
    timelines = [list(enumerate(events)) for events in sequences]
    check(data, timelines, algorithm, "cobj", {}, [], condensing, most=1)
