"""Weights, and measures of groups, against the oracle."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import database_of_rows, in_order, listed, row_databases, timings

import seqframe
from seqframe import Measured, OptionError, PluginError, hookimpl
from seqframe.testing import measures, oracle

ALGORITHMS = ["auto", "lapin", "packed", "prefixspan", "gsp", "spade", "camls"]
SCHEMES = st.just("cobj") | st.sampled_from(oracle.SCHEMES)
WEIGHTS = st.integers(0, 5) | st.sampled_from([0.1, 0.25, 1.5, 7.001])
FEWER = settings(max_examples=settings().max_examples // 3)


def exact_weights(sequences):
    return [
        [{**row, "weight": Fraction(str(row.get("weight", 1)))} for row in s] for s in sequences
    ]


def weighted_counts(sequences, timing, scheme):
    """The weighted count of every pattern that a sequence with any weight holds."""
    rows = [sequence for sequence in exact_weights(sequences) if sequence[0]["weight"]]
    found = oracle.mine([*map(measures.timeline, rows)], 1, timing, scheme)
    return {p: measures.count(rows, p, timing, scheme, weight="weight") for p in found}, rows


def question(scheme, timing):
    timing = {"max_span": 4, **timing} if scheme == "cwin" else timing
    return {"counting": scheme, **timing}, oracle.Timing(**timing)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@FEWER
@given(
    row_databases(rows=5, weight=WEIGHTS),
    SCHEMES,
    st.just({}) | timings(),
    st.sampled_from([1, 2, 4, 1.5, 5.25]),
    st.sampled_from([None, "closed", "top_k"]),
)
def test_weights(algorithm, sequences, scheme, timing, least, condenser):
    keywords, limits = question(scheme, timing)
    counts, rows = weighted_counts(sequences, limits, scheme)
    expected = {pattern: count for pattern, count in counts.items() if count >= least}
    if condenser == "closed":
        held = oracle.holders([*map(measures.timeline, rows)], expected, limits)
        expected, keywords["closed"] = oracle.closed(expected, held), True
    keywords["top_k"] = 3 if condenser == "top_k" else None
    database = database_of_rows(sequences)
    found = seqframe.mine(database, least, weight="weight", algorithm=algorithm, **keywords)
    assert listed(found) == [(p, float(n)) for p, n in in_order(expected)][: keywords["top_k"]]
    assert listed(seqframe.count(found, database)) == listed(found)
    shares = [oracle.baseline([measures.timeline(own)], limits, scheme) for own in rows]
    if None not in shares and rows:
        baseline = sum(share * own[0]["weight"] for share, own in zip(shares, rows, strict=True))
        assert found.baseline == float(baseline)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@FEWER
@given(
    data=st.data(),
    name=st.sampled_from(["wracc", "chi2"]),
    scheme=SCHEMES,
    timing=st.just({}) | timings(),
    weighted=st.booleans(),
    top_k=st.none() | st.integers(1, 6),
    closed=st.booleans(),
)
def test_measures_of_groups(algorithm, data, name, scheme, timing, weighted, top_k, closed):
    columns = {
        "group": st.sampled_from("xy"),
        **({"weight": st.integers(1, 3)} if weighted else {}),
    }
    sequences = data.draw(row_databases(rows=4, sequences=6, **columns))
    least = data.draw(st.sampled_from([None, 0, 0.05] if name == "wracc" else [None, 0.5, 2]))
    keywords, limits = question(scheme, timing)
    counts, rows = weighted_counts(sequences, limits, scheme)
    target = rows[0][0]["group"]
    targets = [own for own in rows if own[0]["group"] == target]

    def value(pattern):
        p, n = (measures.count(part, pattern, limits, weight="weight") for part in (targets, rows))
        sizes = (sum(own[0]["weight"] for own in part) for part in (targets, rows))
        return float(getattr(measures, name)(*map(int, (p, n, *sizes))))

    expected = {p: n for p, n in counts.items() if least is None or value(p) >= least}
    if closed:
        held = oracle.holders([*map(measures.timeline, rows)], expected, limits)
        expected = oracle.closed(expected, held)
    ranked = sorted(in_order(expected), key=lambda row: -value(row[0]))[:top_k]
    found = seqframe.mine(
        database_of_rows(sequences),
        None if top_k or least is not None else 1,
        group="group", target=target, by=name, top_k=top_k, closed=closed, algorithm=algorithm,
        at_least=None if least is None else {name: least},
        weight="weight" if weighted else None,
        **keywords,
    )  # fmt: skip
    assert listed(found) == ranked
    assert found.measures[name].tolist() == [value(pattern) for pattern, _ in ranked]


@pytest.mark.parametrize("algorithm", ["lapin", "packed", "prefixspan"])
@pytest.mark.parametrize("timing", [{}, {"max_gap": 3}], ids=str)
@pytest.mark.parametrize("widest", [1, 2])
def test_whole_weights_repeat_the_sequences(algorithm, timing, widest):
    """Too large for the oracle: more than one word of items."""
    random = np.random.default_rng(0)
    chances = 1 / np.arange(1, 101)
    sequences = [
        random.choice(100, (length, widest), p=chances / chances.sum()).tolist()
        for length in random.integers(0, 10, 300)
    ]
    weights = random.integers(0, 5, len(sequences))
    repeated = [own for own, times in zip(sequences, weights, strict=True) for _ in range(times)]
    found = seqframe.mine(sequences, 9, weight=weights, algorithm=algorithm, **timing)
    assert list(found) == list(seqframe.mine(repeated, 9, **timing))


def test_values_from_outside_are_joined_by_id():
    data = [["a"], ["b"]]
    for weights in (
        {1: 5, 0: 2},
        pd.Series({"1": 5, "0": 2}),
        pd.DataFrame({"id": [1, 0], "w": [5, 2]}),
    ):
        assert listed(seqframe.mine(data, 1, weight=weights)) == [((("b",),), 5), ((("a",),), 2)]
    assert len(seqframe.mine(data, 0.5, weight=[2, 5])) == 1
    assert "count ≥ 2.5 of 7.5 weighted" in seqframe.explain(data, 2.5, weight=[2.5, 5])


def test_a_stream_and_a_stopped_run_have_measures():
    question = {"group": ["x", "y"], "target": "x", "use": ["chi2", "wracc"]}
    data = [list("abc"), list("ab")]
    whole = {p.elements: p.measures for p in seqframe.mine(data, 1, **question)}
    assert whole[("c",),] == {"chi2": 2, "wracc": 0.25}
    batches = seqframe.stream(data, 1, **question)
    assert {p.elements: p.measures for batch in batches for p in batch} == whole
    with pytest.raises(seqframe.Stopped) as stop:
        seqframe.mine(data, 1, max_patterns=3, **question)
    assert all(whole[p.elements] == p.measures for p in stop.value.partial)


class Length:
    """A measure with no bound."""

    measure = "length"

    @hookimpl
    def measure_patterns(self, candidates):
        return Measured(candidates.lengths)


def test_any_measure_orders_and_filters():
    data = [list("abc"), list("ab")]
    found = seqframe.mine(data, use=[Length()], by="length", top_k=2)
    assert [str(pattern) for pattern in found] == ["<a b c>", "<a b>"]
    assert len(seqframe.mine(data, use=[Length()], at_least={"length": 2})) == 4
    assert len(seqframe.mine(data, use=[Length()], at_least={"length": 2}, closed=True)) == 2


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"by": "wrac"}, "no measure 'wrac'"),
        ({"at_least": {"closed": 1}}, "no measure 'closed'"),
        ({"at_least": "wracc=0,1"}, "Write MEASURE=NUMBER"),
        ({"at_least": {"count": 2}}, "--min-support"),
        ({"group": ["x"], "target": "x", "weight": [0]}, "has the weight 0"),
        ({"by": "wracc"}, "--group COLUMN and --target"),
        ({"group": ["x"], "target": "z"}, "No group is named 'z'"),
        ({"use": [Length(), Length()]}, "Two columns .* 'length'"),
    ],
)
def test_a_question_without_meaning_is_refused(keywords, message):
    with pytest.raises(OptionError, match=message):
        seqframe.mine([["a"]], 1, **keywords)


def test_a_measure_must_give_numbers():
    class Careless:
        @hookimpl
        def measure_patterns(self, candidates):
            return Measured(np.full(len(candidates), np.nan))

    with pytest.raises(PluginError, match=r"Careless.*NaN"):
        seqframe.mine([["a"]], 1, use=[Careless()])


@pytest.mark.parametrize("weight", [[0.2, 0.1, 3, 1], {0: 0.2, 1: 0.1, 2: 3, 3: 1}], ids=str)
def test_a_contrast_weighs_as_the_mining_did(weight):
    data = [["a"], ["b"], ["a"], ["b"]]
    found = seqframe.mine(data, 1, weight=weight, contains="b")
    table = seqframe.contrast(found, data, ["x", "x", "y", "y"])
    assert table.select("group", "count_x", "count_y").rows() == [("x", 0.1, 1)]


def test_top_k_raises_no_minimum_under_a_condenser_that_knows_only_counts():
    class Commonest:
        """Keeps one pattern of each size."""

        stable = True

        @hookimpl
        def condense_patterns(self, patterns):
            return patterns[np.sort(np.unique(np.diff(patterns.flat()[0]), return_index=True)[1])]

    data, question = [["a", "b"], ["a"], ["a"]], {"group": list("xyy"), "target": "x"}
    every = seqframe.mine(data, 1, by="wracc", use=[Commonest()], max_size=1, **question)
    best = seqframe.mine(data, by="wracc", top_k=1, use=[Commonest()], max_size=1, **question)
    assert list(best) == list(every[:1])


def test_where_a_pattern_occurs_does_not_depend_on_weights():
    data = [["a"], ["a"], ["b"]]
    features = seqframe.PatternFeatures(1, weight=[2, 0, 1]).fit(data)
    assert features.transform(data).toarray().tolist() == [[1, 0], [1, 0], [0, 1]]
    assert features.transform([["b"]]).toarray().tolist() == [[0, 1]]
    assert seqframe.match(features.patterns_[:1], data)["sequence"].to_list() == [0, 1]


def test_a_result_knows_listed_weights_by_id():
    table = pd.DataFrame({"sequence": ["x", "y"], "time": 1, "item": ["a", "b"]})
    found = seqframe.mine(table, 1, weight=[5, 2])
    assert seqframe.count(found, table).counts.tolist() == [5, 2]
    with pytest.raises(seqframe.InputError, match="no value for the sequence 'z'"):
        seqframe.count(found, table.assign(sequence=["x", "z"]))


def test_a_process_log_gives_a_label_once_and_writes_na_for_a_blank(tmp_path, caplog):
    log = tmp_path / "log.csv"
    log.write_text("case,time,item,who\n1,1,a,ann\n1,2,b,NA\n1,3,c,NA\n2,1,b,bo\n")
    assert len(seqframe.mine(log, 1, same="who", min_length=2)) == 0
    assert "--missing name" in caplog.text
    assert len(seqframe.mine(log, 1, same="who", min_length=2, missing="name")) == 1
    found = seqframe.mine(log, group="who", target="ann", by="wracc", top_k=1)
    assert found[0].measures == {"wracc": 0.25}
