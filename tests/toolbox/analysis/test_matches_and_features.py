"""Matches, counts on new data and features, against the oracle."""

import csv
import io
from datetime import UTC, datetime
from decimal import Decimal
from itertools import islice, product

import attrs
import numpy as np
import pandas as pd
import pytest
from analysed import SHOP, logs, run
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from support import CASES, listed, mine_case, timings

import seqframe
from seqframe import Database, InputError, OptionError
from seqframe.notation import show
from seqframe.testing import oracle
from seqframe_plugins.counting.cobj import Cobj

elements = st.sets(st.sampled_from("abcz"), min_size=1, max_size=2).map(sorted).map(tuple)
patterns = st.lists(st.lists(elements, min_size=1, max_size=3).map(tuple), max_size=5)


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
@given(logs(), patterns, timings(), st.sampled_from(oracle.SCHEMES))
def test_counts_on_new_data(log, given, timing, scheme):
    timelines, database = log
    timing = {"max_span": 8, **timing} if scheme == "cwin" else timing
    limits = oracle.Timing(**timing)
    counted = seqframe.count(given, database, counting=scheme, **timing)
    assert listed(counted) == [
        (p, sum(oracle.count_in(line, p, limits, scheme) for line in timelines)) for p in given
    ]
    assert counted.baseline == oracle.baseline(timelines, limits, scheme)


@settings(max_examples=40)
@given(logs(), patterns, timings(), st.integers(1, 3))
def test_matches_and_the_matrix(log, given, timing, most):
    (timelines, database), limits = log, oracle.Timing(**timing)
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


def disjoint(occurrences):
    taken = []
    for each in occurrences:
        if all(set(each).isdisjoint(other) for other in taken):
            taken.append(each)
    return taken


def minimal(occurrences):
    least = {}
    for each in occurrences:
        least.setdefault((min(each)[0], max(each)[0]), each)
    return [
        each
        for (first, last), each in sorted(least.items())
        if sum(first <= low and high <= last for low, high in least) == 1
    ]


@pytest.mark.parametrize(("scheme", "counted"), [("cdist", disjoint), ("cminwin", minimal)])
@settings(max_examples=40)
@given(logs(alphabet="ab", events=8, sequences=3), timings(), st.sampled_from([1, 2, 99]))
def test_matches_are_the_counted_occurrences(scheme, counted, log, timing, most):
    (timelines, database), limits = log, oracle.Timing(**timing)
    parts = [("a",), ("b",), ("a", "b")]
    given = [pattern for length in (1, 2, 3) for pattern in product(parts, repeat=length)]
    found = seqframe.match(given, database, per_sequence=most, counting=scheme, **timing)
    assert found["pattern", "sequence", "times"].rows() == [
        (show(pattern), number, [line[event][0] for event, _ in each])
        for pattern in given
        for number, line in enumerate(timelines)
        for each in counted(oracle.occurrences(line, pattern, limits))[:most]
    ]


def test_each_wait_is_listed_once():
    waits = Database.from_timelines([[(0, "ask"), (5, "reply"), (10, "ask"), (17, "reply")]])
    found = seqframe.match("ask -> reply", waits, counting="cdist", per_sequence=9)
    assert found["start", "end"].rows() == [(0, 5), (10, 17)]
    many = [["a", "b"] * 70_000]
    for scheme in "cdist", "cminwin":
        assert len(seqframe.match("a -> b", many, counting=scheme, per_sequence=10**6)) == 70_000


def test_wildcards():
    data = [["e1", "stop"], ["e2", "e1", "stop"], [("e1", "e2")]]
    counted = seqframe.count(["glob:e* -> stop", "(glob:e? + glob:e*)"], data)
    assert [(str(p), p.count) for p in counted] == [
        ("<e1 stop>", 2), ("<e2 stop>", 1), ("<(e1 e2)>", 1),
    ]  # fmt: skip
    assert seqframe.rules("glob:e* -> stop", data)["prefix"].to_list() == ["<e1>", "<e2>"]
    ruled = seqframe.rules(seqframe.mine(data, 1), data, outcome="glob:st*")
    assert set(ruled["outcome"]) == {"<stop>"}
    assert seqframe.count("glob:err*", data, taxonomy={"e2": "error"}).counts.tolist() == [2]
    assert len(seqframe.contrast("glob:e*", data, ["x", "y", "y"])) == 2
    assert "no item" not in run("match", "glob:lap*", SHOP).stderr
    with pytest.raises(OptionError, match="no item 'glob:z"):
        seqframe.match("glob:z*", data)
    with pytest.raises(OptionError, match="over 100,000"):
        seqframe.match([["glob:*"] * 20], data)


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


def test_times_too_fine_for_a_float_stay_exact(tmp_path):
    times = ["1700000000.123456789", "1700000000.123456790"]
    (path := tmp_path / "log.csv").write_text(f"case,time,item\n1,{times[0]},a\n1,{times[1]},b\n")
    exact = [*map(Decimal, times)]
    assert seqframe.match("a -> b", path)["start", "end", "times"].row(0) == (*exact, exact)
    for format in "table", "csv", "jsonl":
        printed = run("match", "a -> b", path, "--to", format).stdout
        assert [printed.count(time) for time in times] == [2, 2]


def test_top_keeps_the_best_rows(tmp_path):
    seqframe.write(seqframe.mine(SHOP, 1, max_size=2), saved := tmp_path / "shop.seqframe")
    (groups := tmp_path / "groups.csv").write_text("id,group\n1,a\n2,a\n3,b\n4,b\n5,b\n6,a\n")
    for command in ["rules"], ["contrast", "--groups", groups]:
        arguments = [*command, saved, SHOP, "--to", "jsonl"]
        best = run(*arguments, "--top", 3).stdout.splitlines()
        assert best == run(*arguments).stdout.splitlines()[:3] and len(best) == 3


def test_features_refuse_labels_in_another_order():
    shop, features = seqframe.read(SHOP), seqframe.PatternFeatures(3)
    labels = pd.Series([1, 1, 0, 0, 0, 1], index=shop.ids)
    model = make_pipeline(features, LogisticRegression())
    assert len(cross_val_score(model, shop, labels, cv=3, error_score="raise")) == 3
    for data in shop, SHOP, pd.Series([["a"]] * 6, index=shop.ids):
        with pytest.raises(InputError, match="by position"):
            model.fit(data, labels[::-1])


def test_features_follow_the_conventions():
    features = clone(seqframe.PatternFeatures(3, max_gap="3d").set_output(transform="pandas"))
    assert (features.max_gap, features.closed) == ("3d", None)
    assert repr(features) == "PatternFeatures(max_gap='3d', min_support=3)"
    for data in seqframe.read(SHOP), pd.read_csv(SHOP):
        frame = features.fit_transform(data)
        assert frame.index.tolist() == [1, 2, 3, 4, 5, 6]
        assert frame["<laptop sleeve>"].sum() == 3
    with pytest.raises(ValueError, match="max_gapp"):
        features.set_params(max_gapp=1)
    estimator_checks.check_estimator(seqframe.PatternFeatures(1, max_length=1), on_skip=None)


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
    expected = seqframe.rules(saved, SHOP, outcome="sleeve")
    in_seconds = expected["lead_time"].dt.total_seconds(fractional=True)
    assert ruled == expected.with_columns(in_seconds).write_ndjson() != ""
    contrasted = run("contrast", saved, SHOP, "--groups", groups, "--to", "csv").stdout
    assert {row["group"] for row in csv.DictReader(io.StringIO(contrasted))} == {"\t=A1", "b"}
    assert "as spmf" in run("rules", saved, SHOP, "--to", "spmf").stderr
