"""Contrasts between groups."""

import pandas as pd
import pytest
from analysed import SHOP, run

import seqframe
from seqframe import InputError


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
