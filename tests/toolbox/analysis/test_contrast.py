"""Contrasts between groups."""

import logging
import math
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest
from analysed import SHOP, noise, run

import seqframe
from seqframe import InputError, OptionError, Stopped
from seqframe.toolbox.analysis.chance.shuffles import chance_of


def homes(groups, data=SHOP, **keywords):
    """How many of the group `home` buy a laptop, and a phone."""
    found = seqframe.contrast(["laptop", "phone"], data, groups, target="home", **keywords)
    return found.sort("pattern")["count_home"].to_list()


def test_labels_are_joined_by_id(tmp_path):
    labels = {4: "home", 1: "office", 6: "office", 3: "home", 2: "office", 5: "home"}
    expected, series = homes(labels), pd.Series(labels, name="group")
    assert expected != homes(list(labels.values()))
    table = series.rename_axis("customer").reset_index()
    log = pd.read_csv(SHOP).assign(kind=lambda rows: rows["customer"].map(labels))
    log = log[["item", "time", "kind", "customer"]].assign(row=range(len(log)))
    for groups in series, series.to_frame(), series.rename(float), series.rename(" {}".format):
        assert homes(groups) == expected
    for groups in (
        series.rename_axis("id"),
        table,
        table[["group", "customer"]],
        table.set_axis(["id", "x"], axis=1),
    ):
        groups.to_csv(path := tmp_path / "groups.csv")
        assert homes(path) == homes(groups) == expected
    log.to_csv(path := tmp_path / "log.csv")
    assert homes(path, group="kind") == homes(log, group="Kind") == expected
    log.rename(columns={"customer": "who"}).to_csv(path, sep="|", encoding="utf-16")
    flags = ["--sequence", "who", "--encoding", "utf-16", "--group", "kind", "--to", "jsonl"]
    printed = run("contrast", "laptop", path, "--groups", path, *flags).stdout
    assert printed == seqframe.contrast("laptop", SHOP, labels).write_ndjson()
    with pytest.raises(InputError, match="by its index"):
        homes(series.reset_index(drop=True))
    with pytest.raises(InputError, match="Both 'customer' and 'rank'"):
        homes(doubtful := table.assign(rank=range(1, 7))[["rank", "customer", "group"]])
    assert homes(doubtful, sequence="customer") == expected


def test_contrast():
    data, labels = [["a", "b"], ["a"], ["b"], ["b"], ["a", "b"], ["b"]], "xxyyyy"
    as_table = pd.DataFrame({"id": range(6), "label": list(labels)})
    for groups in list(labels), dict(enumerate(labels)), as_table, as_table["label"]:
        assert seqframe.contrast(["b", "a"], data, groups, shuffles=0).rows() == [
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


def likelihood_ratio(holds, inside):
    """The logarithm for a two-by-two table, if the pattern is commoner inside."""
    if holds[inside].mean() <= holds[~inside].mean():
        return 0
    cells = [(row, column) for row in (holds, ~holds) for column in (inside, ~inside)]
    seen = [((row & column).sum(), row.sum() * column.mean()) for row, column in cells]
    return sum(count * math.log(count / expected) for count, expected in seen if count)


@pytest.mark.parametrize(
    ("search", "target"),
    [
        ({"min_support": 12}, None),
        ({"min_support": 12}, "y"),
        ({"at_least": {"wracc": 0.04}, "target": "y"}, "y"),
    ],
)
def test_p_values_are_those_of_mining_each_shuffle(search, target):
    data, labels = noise(1), np.array(list("xyz") * 20)
    for sequence in data[1:30:3]:
        sequence[1:3] = "ab"

    def mined(labels):
        return seqframe.mine(data, **search, **({"group": labels} if "target" in search else {}))

    def scores(patterns, labels):
        sides = [labels == "y", labels != "y"] if target else [labels == each for each in "xyz"]
        holds = seqframe.matrix(patterns, data).toarray().T > 0
        return np.array([[likelihood_ratio(own, side) for side in sides] for own in holds])

    shuffles = [chance_of(7, number).permutation(labels) for number in range(1, 20)]
    maxima = np.array([scores(mined(each), each).max(initial=0) for each in shuffles])
    found = mined(labels)
    real = dict(zip(map(str, found), scores(found, labels).max(axis=1), strict=True))
    for some, threads in (found, 1), (found[1:4], 3):
        options = {"target": target, "shuffles": 19, "seed": 7, "threads": threads}
        table = seqframe.contrast(some, data, labels, **options)
        expected = [(1 + (maxima >= real[name] - 1e-9).sum()) / 20 for name in table["pattern"]]
        assert table["p_value"].to_list() == expected
        assert min(expected) < 1


def test_groups_that_mean_nothing_are_seldom_significant():
    """The best five of all patterns would nearly always pass if only they were tested."""
    alarms = {"replayed": 0, "searched": 0, "as text": 0}
    for seed in range(5):
        data, labels = noise(seed), ["x", "y"] * 30
        found = seqframe.mine(data, top_k=5, by="wracc", group=labels, target="x", threads=1)
        for way, given in zip(alarms, (found, None, [*map(str, found)]), strict=True):
            table = seqframe.contrast(given, data, labels, shuffles=19, seed=seed, threads=1)
            alarms[way] += (table["p_value"] <= 0.05).any()
    assert max(alarms["replayed"], alarms["searched"]) <= 1 < alarms["as text"]


def test_a_difference_in_how_often_is_found_under_a_scheme_that_counts_that():
    data = [[*own, *"a" * (1 + 4 * (place % 2))] for place, own in enumerate(noise(0, 40))]
    options = {"groups": ["x", "y"] * 20, "shuffles": 19}
    by_sequence = seqframe.contrast(["a", "zebra"], data, **options)
    assert by_sequence["p_value"].to_list() == [1, 1]
    found = seqframe.mine(data, 5, max_length=1, counting="cdist")
    assert seqframe.contrast(found, data, **options)["pattern", "p_value"].row(0) == ("<a>", 0.05)


def test_one_heavy_sequence_is_one_witness():
    data, labels = [["a", "b"]] + [["a"]] * 19 + [["c"]] * 20, ["x"] * 20 + ["y"] * 20
    table = seqframe.contrast(["b", "c"], data, labels, weight=[1000] + [1] * 39)
    assert table.filter(pattern="<b>")["p_value"].item() > 0.5


def test_patterns_chosen_from_one_group_or_by_other_groups_have_no_p_value(caplog):
    data, labels = noise(0), ["x", "y"] * 30
    other = {"group": ["x"] * 30 + ["y"] * 30, "target": "x"}
    for found, cause in (
        (seqframe.mine(data[::2], 10), "other data"),
        (seqframe.mine(data, top_k=5, by="wracc", **other), "other groups"),
    ):
        with caplog.at_level(logging.WARNING, "seqframe"):
            assert seqframe.contrast(found, data, labels)["p_value"].null_count() == len(found)
        assert cause in caplog.messages[-1]
    only_shown = seqframe.mine(data, 20, **other)
    assert not seqframe.contrast(only_shown, data, labels)["p_value"].null_count()


def test_a_saved_search_gets_back_the_labels_that_its_file_could_not_hold(tmp_path):
    data, labels = noise(0, 1200, 3), ["x", "y"] * 600
    found = seqframe.mine(data, top_k=3, by="chi2", group=labels, target="x")
    seqframe.write(found, path := tmp_path / "found.seqframe")
    table = seqframe.contrast(path, data, labels, shuffles=4)
    assert table.equals(seqframe.contrast(found, data, labels, shuffles=4))
    assert not table["p_value"].null_count()


def test_a_measure_of_a_column_of_labels_is_replayed_as_wracc_is(caplog):
    class Excess(seqframe.Measure):
        columns = MappingProxyType({"kind": "sequence labels"})

        def value(self, sequences):
            return sum(1 if each["kind"] == "x" else -1 for each in sequences)

    rows = [
        (case, time, item, "xy"[case % 2])
        for case, sequence in enumerate(noise(0, 20, 4))
        for time, item in enumerate(sequence)
    ]
    log = pd.DataFrame(rows, columns=["case", "time", "item", "kind"])
    data = seqframe.read(log, keep="kind")
    own = seqframe.mine(data, 4, top_k=1, use=[Excess()], by="Excess")
    built_in = seqframe.mine(data, 4, top_k=1, group="kind", target="x", by="wracc")
    tables = [seqframe.contrast(each, data, group="kind", shuffles=9) for each in (own, built_in)]
    assert tables[0].equals(tables[1])
    assert seqframe.contrast(own, data, ["x"] * 10 + ["y"] * 10)["p_value"].item() is None
    assert "other groups" in caplog.messages[-1]


@pytest.mark.parametrize("groups", [2, 20])
def test_counts_are_those_within_each_group(groups):
    data, labels = noise(0), [place % groups for place in range(60)]
    found = seqframe.mine(data, 16)
    table = seqframe.contrast(found, data, group=labels, shuffles=0)
    for label in 0, groups - 1:
        within = seqframe.count(found, data[label::groups])
        expected = {(str(each), each.count, each.support) for each in within}
        assert set(table["pattern", f"count_{label}", f"support_{label}"].rows()) == expected


def planted():
    """Half of the ill have `p` before `q`, and the others the reverse. Half of them have `r`."""
    data, labels = noise(3, 240), ["ill", "well", "well"] * 80
    for place, sequence in enumerate(data):
        sequence[2:2] = "pq" if place % 6 == 0 else "qp"
        sequence += "r" * (place % 12 in (0, 3))
    return data, labels


def test_the_search_gives_each_difference_once():
    data, labels = planted()
    table = seqframe.contrast(data=data, groups=labels, max_length=4)
    assert sorted(table["pattern", "group", "p_value"].rows()) == [
        ("<p q>", "ill", 0.01),
        ("<q p>", "well", 0.01),
        ("<r>", "ill", 0.01),
    ]
    given = seqframe.contrast(table["pattern"].to_list(), data, labels, shuffles=0)
    assert given.sort("pattern").equals(table.drop("p_value").sort("pattern"))
    against = seqframe.contrast(data=data, groups=labels, target="well", excludes="r", shuffles=0)
    assert against["pattern", "group", "difference"].rows() == [
        ("<q p>", "well", 0.5),
        ("<p q>", "well", -0.5),
    ]


def test_the_search_from_a_file(tmp_path):
    data, labels = planted()
    rows = [
        (case, time, item, labels[case])
        for case, sequence in enumerate(data)
        for time, item in enumerate(sequence)
    ]
    path = tmp_path / "log.csv"
    pd.DataFrame(rows, columns=["case", "time", "item", "state"]).to_csv(path, index=False)
    flags = ["--group", "state", "--max-gap", 1, "--only", "p", "--only", "q"]
    assert run("contrast", path, *flags).stdout.splitlines() == [
        "group  inside  outside  p_value  pattern",
        "ill     50.0%     0.0%     0.01  p -> q",
        "well   100.0%    50.0%     0.01  q -> p",
    ]
    table = seqframe.contrast(path, group="state", max_gap=1, only=["p", "q"])
    assert run("contrast", path, *flags, "--to", "jsonl").stdout == table.write_ndjson()
    assert not run("contrast", path, *flags, "--report", tmp_path / "page.html").exit_code
    assert "contrast" in (tmp_path / "page.html").read_text("utf-8")
    assert "No pattern" in run("contrast", path, "--group", "state", "--only", "p").stdout
    assert "0.010" in run("contrast", "r", path, "--group", "state").stdout
    assert "--group" in run("contrast", path).stderr
    assert "would be lost" in run("contrast", path, *flags, "-o", path).stderr


def test_what_a_contrast_refuses():
    data, labels = noise(0), ["x", "y"] * 30
    for given, keywords, cause in (
        (None, {"top_k": 3}, "leave out top-k"),
        (None, {"counting": "cdist"}, "mine first"),
        ("a", {"max_length": 2}, "max_length guides a search"),
        ("a", {"shuffles": -1}, "shuffles is -1"),
    ):
        with pytest.raises(OptionError, match=cause):
            seqframe.contrast(given, data, labels, **keywords)
    with pytest.raises(OptionError, match="needs data and its groups"):
        seqframe.contrast("a", data)
    with pytest.raises(Stopped, match="time_limit"):
        seqframe.contrast(data=data, groups=labels, time_limit=1e-9)


def test_a_target_alone_changes_the_measure_of_a_configuration():
    data, question = noise(0), {"group": ["x", "y"] * 30, "top_k": 3, "by": "wracc"}
    config = seqframe.mine(data, target="x", **question).config
    changed = seqframe.mine(data, config=config, target="y")
    assert list(changed) == list(seqframe.mine(data, target="y", **question))
