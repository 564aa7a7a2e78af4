"""`same` and `having`, in mining and in matching, against the oracle."""

from fractions import Fraction
from itertools import product

import attrs
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    PUBLIC_DATA,
    database_of_rows,
    in_order,
    listed,
    needs_data,
    row_databases,
    timings,
)

import seqframe
from seqframe import Counting, InputError, OptionError, PluginError, Support, hookimpl
from seqframe.database import Condition, Term
from seqframe.matching import conditional
from seqframe.testing import measures, oracle
from seqframe.testing.definitions import RELATIONS

ALGORITHMS = ["auto", "lapin", "packed", "prefixspan", "gsp", "spade", "camls"]
COLUMNS = {"who": st.sampled_from(["x", "x", "y", None]), "price": st.integers(-3, 6)}
SCHEMES = st.just("cobj") | st.sampled_from(oracle.SCHEMES)
TIMINGS = st.just({}) | timings()
FEWER = settings(max_examples=settings().max_examples // 3)


@st.composite
def conditions(draw):
    """Keywords, and the oracle's conditions for them."""
    same = draw(st.booleans())
    keywords, tests = {"same": "who" if same else None, "having": []}, [measures.same("who")] * same
    for _ in range(draw(st.integers(1 - same, 2 - same))):
        function = draw(st.sampled_from(["max", "mean", "min", "range", "sum"]))
        relation = draw(st.sampled_from(sorted(RELATIONS)))
        number = draw(st.sampled_from(["-1", "0", "2", "2.5", "4", "7"]))
        keywords["having"].append(f"{function}(price){relation}{number}")

        def test(value, compare=RELATIONS[relation], limit=Fraction(number)):
            return compare(value, limit)

        tests.append(measures.having(function, "price", test))
    return {key: value for key, value in keywords.items() if value}, tests


def question(scheme, timing):
    timing = {"max_span": 4, **timing} if scheme == "cwin" else timing
    return {"counting": scheme, **timing}, oracle.Timing(**timing)


def occurring(sequences, limits):
    return list(oracle.mine([*map(measures.timeline, sequences)], 1, limits))


def meeting(rows, pattern, limits, tests):
    """The events of each occurrence that meets the conditions."""
    return [
        [event for event, _ in found]
        for found in oracle.occurrences(measures.timeline(rows), pattern, limits)
        if any(all(test(way) for test in tests) for way in product(*measures.rows_at(rows, found)))
    ]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@FEWER
@given(
    sequences=row_databases("ab", rows=6, weight=st.integers(1, 3), **COLUMNS),
    asked=conditions(),
    scheme=SCHEMES,
    timing=TIMINGS,
    least=st.integers(1, 3),
    weight=st.sampled_from([None, None, "weight"]),
    condenser=st.sampled_from([None, "closed", "maximal", "top_k"]),
)
def test_mining(algorithm, sequences, asked, scheme, timing, least, weight, condenser):
    (keywords, limits), (restrictions, tests) = question(scheme, timing), asked
    counts = {
        pattern: measures.count(sequences, pattern, limits, scheme, tests, weight)
        for pattern in occurring(sequences, limits)
    }
    expected = {pattern: count for pattern, count in counts.items() if count >= least}
    if condenser in ("closed", "maximal"):
        held = {
            p: {n for n, rows in enumerate(sequences) if meeting(rows, p, limits, tests)}
            for p in expected
        }
        expected, keywords[condenser] = getattr(oracle, condenser)(expected, held), True
    top_k = 3 if condenser == "top_k" else None
    found = seqframe.mine(
        database_of_rows(sequences), least, algorithm=algorithm, weight=weight, top_k=top_k,
        **keywords, **restrictions,
    )  # fmt: skip
    assert listed(found) == in_order(expected)[:top_k]


@given(row_databases("ab", rows=7, **COLUMNS), conditions(), SCHEMES, TIMINGS)
def test_count_matrix_and_match(sequences, asked, scheme, timing):
    (keywords, limits), (restrictions, tests) = question(scheme, timing), asked
    database, patterns = database_of_rows(sequences), occurring(sequences, limits)
    keywords.update(restrictions)
    expected = [measures.count(sequences, p, limits, scheme, tests) for p in patterns]
    assert seqframe.count(patterns, database, **keywords).counts.tolist() == expected
    found = [[meeting(rows, p, limits, tests) for rows in sequences] for p in patterns]
    matrix = seqframe.matrix(patterns, database, **keywords).toarray().T
    assert matrix.tolist() == [[int(bool(own)) for own in each] for each in found]

    matches = seqframe.match(patterns, database, per_sequence=1000, **keywords)
    times = [[time for time, _ in measures.timeline(rows)] for rows in sequences]
    every = [
        (number, [times[number][event] for event in events])
        for each in found
        for number, own in enumerate(each)
        for events in own
    ]
    rows = matches.select("sequence", "times").rows()
    if scheme in ("cdist", "cminwin"):
        assert len(rows) == sum(expected)
        assert all(row in every for row in rows)
    else:
        assert rows == every


@given(
    row_databases("ab", rows=6, weight=st.integers(0, 3), **COLUMNS),
    st.just(({}, [])) | conditions(),
    TIMINGS,
)
def test_rules_with_conditions_and_weights(sequences, asked, timing):
    limits, (restrictions, tests) = oracle.Timing(**timing), asked
    patterns = [pattern for pattern in occurring(sequences, limits) if len(pattern) > 1]
    expected = []
    for pattern in patterns:
        steps = slice(sum(map(len, pattern[:-2])), sum(map(len, pattern[:-1])))
        totals = np.zeros(4, int)
        for rows in sequences:
            whole, prefix = (
                {max(events[steps]) for events in meeting(rows, each, limits, tests)}
                for each in (pattern, pattern[:-1])
            )
            own = bool(whole), bool(prefix), len(whole & prefix), len(prefix)
            totals += rows[0]["weight"] * np.array(own)
        expected.append(tuple(totals.tolist()))
    found = seqframe.rules(
        patterns, database_of_rows(sequences), weight="weight", **timing, **restrictions
    )
    columns = "sequences", "prefix_sequences", "ends", "prefix_ends"
    assert sorted(found.select(columns).rows()) == sorted(expected)


@FEWER
@given(
    row_databases("ab", rows=5, sequences=6, group=st.sampled_from("xy"), **COLUMNS),
    conditions(),
    st.sampled_from(ALGORITHMS),
    st.sampled_from(["wracc", "chi2"]),
)
def test_a_bound_of_a_measure_prunes_nothing_wanted(sequences, asked, algorithm, name):
    database = database_of_rows(sequences)
    keywords = {"group": "group", "target": sequences[0][0]["group"], "by": name, **asked[0]}
    every = seqframe.mine(database, 1, **keywords)
    assert list(seqframe.mine(database, top_k=2, algorithm=algorithm, **keywords)) == list(
        every[:2]
    )


@FEWER
@given(row_databases("abc", rows=4, **COLUMNS), conditions(), TIMINGS, st.sampled_from(ALGORITHMS))
def test_ancestors_have_their_items_rows(sequences, asked, timing, algorithm):
    limits, (restrictions, tests) = oracle.Timing(**timing), asked
    taxonomy = [("a", "X"), ("b", "X")]
    lines = [*map(measures.timeline, sequences)]
    wider = [[*s, *({**r, "item": "X"} for r in s if r["item"] != "c")] for s in sequences]
    counts = {
        pattern: measures.count(wider, pattern, limits, conditions=tests)
        for pattern in oracle.mine(lines, 1, limits, taxonomy=taxonomy)
        if all("a" not in element for element in pattern)
    }
    database = database_of_rows(sequences)
    found = seqframe.mine(
        database, 1, taxonomy=taxonomy, excludes="a" if "a" in database.names else None,
        algorithm=algorithm, **timing, **restrictions,
    )  # fmt: skip
    assert listed(found) == in_order({pattern: n for pattern, n in counts.items() if n})


def test_tied_rows_in_order_keep_their_values():
    rows = {"sequence": [1] * 4, "time": [5] * 4, "item": list("baab"), "who": list("xyxy")}
    found = seqframe.mine(pl.DataFrame(rows), 1, same="who", ties="order", min_length=2)
    assert [str(pattern) for pattern in found] == ["<a b>", "<b a>"]


def one_sequence(values, items="a"):
    rows = [{"time": t, "item": items[t % len(items)], "v": v} for t, v in enumerate(values)]
    return database_of_rows([rows])


@pytest.mark.parametrize(
    "condition",
    [
        {"same": "v"},
        {"having": "range(v)<9"},
        {"having": "sum(v)>=9000"},
        {"having": "mean(v)<4.5"},
    ],
    ids=str,
)
def test_one_condition_does_not_try_every_occurrence(condition, monkeypatch):
    """There are 10^17 occurrences, of which none meets the condition."""
    monkeypatch.setattr(conditional, "MAX_EFFORT", 10**7)
    database = one_sequence(np.random.default_rng(0).permutation(300).tolist())
    assert seqframe.count([[["a"]] * 10], database, **condition).counts.tolist() == [0]


def test_too_many_occurrences_are_refused(monkeypatch):
    monkeypatch.setattr(conditional, "MAX_EFFORT", 10**4)
    with pytest.raises(OptionError, match=r"<a a a a> has too many .* max_span"):
        seqframe.count("a -> a -> a -> a", one_sequence([1] * 99), same="v", counting="cdist-o")


def test_decimals_add_up_exactly():
    database = one_sequence([0.1, 0.2], "ab")
    assert listed(seqframe.mine(database, 1, having="sum(v) = 0.3")) == [((("a",), ("b",)), 1)]


def test_a_plain_scheme_sees_only_the_occurrences_that_meet_them():
    class Every(seqframe.Scheme):
        def count(self, occurrences):
            return sum(1 for _ in occurrences)

    database = one_sequence([1, 2] * 8)
    assert seqframe.count("a -> a", database, counting=Every(), same="v")[0].count == 2 * 28


def test_a_scheme_that_might_ignore_them_is_refused():
    class Unaware:
        @hookimpl
        def declare_counting(self):
            return Counting(baseline=None)

        @hookimpl
        def count_support(self, occurrences):
            return Support(occurrences.sequences, occurrences.sequences)

    with pytest.raises(OptionError, match="does not declare that it obeys"):
        seqframe.mine(one_sequence([1]), 1, counting=Unaware(), same="v")


def test_a_condition_of_the_wrong_shape_is_blamed():
    @attrs.frozen
    class Short:
        @hookimpl
        def restrict_occurrences(self):
            return [Condition([Term("sum", np.zeros(1, int))], 0)]

    with pytest.raises(PluginError, match=r"Short.*restrict_occurrences"):
        seqframe.mine(one_sequence([1, 2]), 1, use=[Short()])


@pytest.mark.parametrize(
    ("values", "keywords", "error", "message"),
    [
        ([1], {"same": "w"}, InputError, "no column 'w'"),
        ([1, None], {"having": "sum(v)>1"}, InputError, "blank for 'a' at 1"),
        ([1], {"having": "median(v)>1"}, OptionError, "no condition"),
        ([1], {"having": "sum(v)>much"}, OptionError, "no condition"),
        ([9 * 10**17] * 3, {"having": "sum(v)>1"}, OptionError, "overflow"),
    ],
)
def test_errors(values, keywords, error, message):
    with pytest.raises(error, match=message):
        seqframe.mine(one_sequence(values), 1, **keywords)


@needs_data
def test_one_resource_on_the_helpdesk_log():
    log, pattern = PUBLIC_DATA / "logs/helpdesk.csv", "Assign seriousness -> Take in charge ticket"
    database = seqframe.read(log, keep=["Resource"])
    found = seqframe.mine(database, 2000, same="Resource", min_length=2)
    assert (seqframe.notation.parse(pattern), 2038) in listed(found)
    assert len(seqframe.match(pattern, database, same="Resource")) == 2038
    assert seqframe.matrix(pattern, database, same="Resource").sum() == 2038
