"""Matches, counts on new data, features, rules and contrasts, against the oracle."""

import csv
import io
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import attrs
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from support import CASES, SHARED, databases, listed, mine_case, needs_shared, timings

import seqframe
from seqframe import Database, InputError, OptionError
from seqframe.cli import main
from seqframe.notation import show
from seqframe.testing import oracle
from seqframe_plugins.counting.cobj import Cobj

SHOP = Path(__file__).parents[1] / "examples" / "shop.csv"
elements = st.sets(st.sampled_from("abcz"), min_size=1, max_size=2).map(sorted).map(tuple)
patterns = st.lists(st.lists(elements, min_size=1, max_size=3).map(tuple), max_size=5)


def run(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)])


def test_mined_patterns_count_the_same_on_their_own_data(tmp_path):
    cases = [*islice(CASES.values(), 45)]
    assert {case["counting"] for case in cases} == set(oracle.SCHEMES)
    assert any(case["taxonomy"] for case in cases)
    for case in cases:
        found, database = mine_case(case), Database.from_timelines(case["database"])
        seqframe.write(found, path := tmp_path / "saved.seqframe")
        for given_patterns in found, path:
            assert list(seqframe.count(given_patterns, database)) == list(found), case["name"]


@settings(max_examples=60)
@given(databases(), patterns, timings(), st.sampled_from(oracle.SCHEMES))
def test_counts_on_new_data(timelines, given, timing, scheme):
    timing = {"max_span": 8, **timing} if scheme == "cwin" else timing
    limits = oracle.Timing(**timing)
    counted = seqframe.count(given, Database.from_timelines(timelines), counting=scheme, **timing)
    assert listed(counted) == [
        (p, sum(oracle.count_in(line, p, limits, scheme) for line in timelines)) for p in given
    ]
    assert counted.baseline == oracle.baseline(timelines, limits, scheme)


@settings(max_examples=40)
@given(databases(), patterns, timings(), st.integers(1, 3))
def test_matches_and_the_matrix(timelines, given, timing, most):
    database, limits = Database.from_timelines(timelines), oracle.Timing(**timing)
    found = [[oracle.occurrences(line, p, limits) for line in timelines] for p in given]
    assert seqframe.match(given, database, per_sequence=most, **timing).rows() == [
        (show(pattern), number, min(times), max(times), times)
        for pattern, lines in zip(given, found, strict=True)
        for number, occurrences in enumerate(lines)
        for each in occurrences[:most]
        for times in [[timelines[number][event][0] for event, _ in each]]
    ]
    held = seqframe.matrix(given, database, **timing).toarray().T.tolist()
    assert held == [[int(bool(each)) for each in lines] for lines in found]


@settings(max_examples=40)
@given(databases(alphabet="ab", events=7, sequences=3), timings())
def test_rules(timelines, timing):
    database, limits = Database.from_timelines(timelines), oracle.Timing(**timing)
    parts = [("a",), ("b",), ("a", "b")]
    prefixes = [(("z",),), *((p,) for p in parts), *((p, q) for p in parts for q in parts)]
    given = [(*prefix, outcome) for prefix in prefixes for outcome in [*parts, ("z",)]]

    def ends(pattern, prefix):
        last = slice(sum(map(len, prefix[:-1])), sum(map(len, prefix)))
        found = [oracle.occurrences(line, pattern, limits) for line in timelines]
        return {(n, max(each[last])[0]) for n, line in enumerate(found) for each in line}

    expected = {}
    for pattern in given:
        both = ends(pattern, pattern[:-1]), ends(pattern[:-1], pattern[:-1])
        sequences = (len({number for number, _ in each}) for each in both)
        expected[show(pattern[:-1]), show(pattern[-1:])] = (*sequences, *map(len, both))
    columns = "prefix", "outcome", "sequences", "prefix_sequences", "ends", "prefix_ends"
    rows = seqframe.rules(given, database, **timing).select(columns).rows()
    assert {row[:2]: row[2:] for row in rows} == expected


def test_a_rule_by_hand():
    data = [["a", "b", "a", "x", "a"], ["a", "x", "b"], ["x", "b"], ["x"]]
    found = seqframe.mine(data, 1, max_gap=1)
    rule = seqframe.rules(found, data, outcome="b", min_confidence=0.5).row(0)
    assert rule == pytest.approx(
        ("<x>", "<b>", 2, 4, 1 / 2, (1 / 2) / (3 / 4), 2, 4, 1 / 2, (1 / 2) / (3 / 11))
    )
    assert seqframe.rules(found, data, min_confidence=0.6)["confidence"].min() > 0.6
    assert seqframe.rules(found[:1], data).is_empty()
    with pytest.raises(OptionError, match="no item 'B'"):
        seqframe.rules(found, data, outcome="B")


@needs_shared
def test_the_two_confidences_on_machine_events():
    path = SHARED / "data/logs/machine_events.csv"
    database = seqframe.read(path, sequence="machine", time="time", item="event")
    rule = seqframe.rules("error1 -> failure comp1", database, max_gap="2d")
    assert rule["sequences", "prefix_sequences", "ends", "prefix_ends"].row(0) == (
        85,
        100,
        193,
        1010,
    )


def test_constraints_do_not_get_in_the_way_on_new_data(tmp_path):
    @attrs.frozen
    class Anything(seqframe.Constraint):
        def holds(self, pattern):
            return True

    old, new = [["a", "b", "x"], ["a", "b"]], [["a", "a"], ["c"]]
    found = seqframe.mine(old, 2, excludes=["x"], only=["a", "b"], where=bool, use=[Anything()])
    seqframe.write(found, path := tmp_path / "saved.seqframe")
    for given_patterns in found, path:
        assert seqframe.count(given_patterns, new).counts.tolist() == [1, 0, 0]


def test_a_taxonomy_applies_to_new_items():
    taxonomy = [("a", "X"), ("b", "X"), ("X", "Y")]
    found = seqframe.mine([["a", "a"]], 1, taxonomy=taxonomy, levels=[1])
    assert listed(seqframe.count(found, [["b", "b"], ["X"]])) == [
        ((("X",),), 2),
        ((("X",), ("X",)), 1),
    ]


def test_what_no_file_can_hold_must_be_given_again(tmp_path):
    @attrs.frozen
    class Twice(Cobj):
        @seqframe.hookimpl
        def count_support(self, occurrences):
            return seqframe.Support(2 * occurrences.sequences, 2 * occurrences.sequences)

    found = seqframe.mine([["a"]], 1, counting=Twice())
    seqframe.write(found, path := tmp_path / "saved.seqframe")
    with pytest.raises(OptionError, match="Twice"):
        seqframe.count(path, [["a"]])
    asked = (found, None), (path, Twice()), (path, "cobj")
    assert [seqframe.count(p, [["a"]], counting=c).counts[0] for p, c in asked] == [2, 2, 1]


def test_keywords_replace_what_a_result_carries():
    found, new = seqframe.mine([["a", "b"]], 1, max_gap=1)[-1:], [["a", "x", "b", "b"]]
    asked = {}, {"max_gap": 2}, {"without": ["max-gap"], "counting": "cdist-o"}
    assert [seqframe.count(found, new, **each).counts[0] for each in asked] == [0, 1, 2]
    with pytest.raises(OptionError, match="'closed' is no option"):
        seqframe.count(found, new, closed=True)


def test_text_names_a_number_unless_the_patterns_hold_both():
    assert seqframe.count('("10" + "9")', [[(9, 10)]]).counts.tolist() == [1]
    assert seqframe.count(["7", '"7"'], [[7]]).counts.tolist() == [1, 0]


@pytest.mark.parametrize(
    "time", [0.3, datetime(2024, 3, 1, 8, 30), datetime(2024, 3, 1, tzinfo=UTC)]
)
def test_matches_give_times_as_the_data_has_them(time):
    assert seqframe.match("a", Database.from_timelines([[(time, "a")]]))["times"][0][0] == time


def test_contrast():
    data, labels = [["a", "b"], ["a"], ["b"], ["b"], ["a", "b"], ["b"]], "xxyyyy"
    as_table = pd.DataFrame({"id": range(6), "label": list(labels)})
    for groups in list(labels), dict(enumerate(labels)), as_table, as_table["label"]:
        assert seqframe.contrast(["b", "a"], data, groups).rows() == [
            ("<a>", "x", 0.75, 4.0, 2, 1.0, 1, 0.25),
            ("<b>", "y", 0.5, 2.0, 1, 0.5, 4, 1.0),
        ]
    against = seqframe.contrast(["b", "a"], data, list("xxyyzz"), target="y")
    assert against["pattern", "difference"].rows() == [("<b>", 0.25), ("<a>", -0.75)]
    for groups, cause in (
        ({0: "x"}, "5 of 6 .* no group"),
        (["x"], "1 labels"),
        (["x"] * 6, "1 group"),
    ):
        with pytest.raises(InputError, match=cause):
            seqframe.contrast("a", data, groups)


def test_features_in_a_pipeline():
    lists, labels = [["a", "b", "c"], ["b", "a", "c"]] * 6, [1, 0] * 6
    database = Database.from_sequences(lists)
    pipeline = make_pipeline(seqframe.PatternFeatures("30%", max_length=2), LogisticRegression())
    for data in lists, database, list(database), pd.Series(lists):
        assert cross_val_score(pipeline, data, labels, cv=3, error_score="raise").min() == 1
    search = GridSearchCV(pipeline, {"patternfeatures__max_length": [1, 2]}, cv=2).fit(
        lists, labels
    )
    assert search.best_params_ == {"patternfeatures__max_length": 2}
    features = search.best_estimator_[:-1]
    marked = np.flatnonzero(features.transform([["b", "new", "a"]]).toarray())
    assert features.get_feature_names_out()[marked].tolist() == ["<a>", "<b>", "<b a>"]


def test_the_commands(tmp_path):
    saved, groups = tmp_path / "shop.seqframe", tmp_path / "groups.csv"
    groups.write_text("customer,kind\n1,=A1\n2,=A1\n3,b\n4,b\n5,b\n6,b\n")
    assert run("mine", SHOP, "--min-support", 2, "--max-gap", "3d", "-o", saved).exit_code == 0
    assert run("match", saved, SHOP, "--count").stdout == run("show", saved).stdout
    matched = run("match", "laptop -> sleeve", "mous", SHOP, "--max-gap", "1d")
    assert [line.split()[3] for line in matched.stdout.splitlines()[1:]] == ["2", "4"]
    assert "Did you mean 'mouse'" in matched.stderr
    ruled = run("rules", saved, SHOP, "--outcome", "sleeve", "--to", "jsonl").stdout
    assert ruled == seqframe.rules(saved, SHOP, outcome="sleeve").write_ndjson() != ""
    contrasted = run("contrast", saved, SHOP, "--groups", groups, "--to", "csv").stdout
    assert {row["group"] for row in csv.DictReader(io.StringIO(contrasted))} == {"\t=A1", "b"}
    assert "as spmf" in run("rules", saved, SHOP, "--to", "spmf").stderr
