"""The plots, and their labels."""

import io

import numpy as np
import polars as pl
import pytest
from analysed import SHOP, measured
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

import seqframe
from seqframe.toolbox.views.labels import shortened

SHARED = "of the regional office for northern and western customers"


def test_plot_top_draws_the_measure_that_ranks():
    axes = seqframe.plot_top(measured("$\\bad$"), axes=Figure().add_subplot())
    assert [bar.get_width() for bar in axes.patches] == [10, 9.5, -10]
    assert axes.texts[-1].get_text() == r"1,200.0625, \$\bad\$ -inf"
    axes.figure.savefig(io.BytesIO())


def test_plot_top():
    found = seqframe.mine([["$\\bad$", "b"], ["$\\bad$"]], 1)
    axes = seqframe.plot_top(found, 2, axes=Figure().add_subplot())
    assert [bar.get_width() for bar in axes.patches] == [2, 1]
    axes.figure.savefig(io.BytesIO())  # would raise if the name were taken as a formula


@pytest.mark.parametrize("align", [False, True])
def test_plot_timelines(align):
    data = [["a", "x", "b"], ["b", "a"], ["x", "a", "b"]]
    axes = seqframe.plot_timelines("a -> b", data, align=align, axes=Figure().add_subplot())
    assert [label.get_text() for label in axes.get_yticklabels()] == ["0", "2"]
    times = np.array([line.get_xdata() for line in axes.lines[-2:]]).tolist()
    assert times == ([[0, 0], [2, 1]] if align else [[1, 2], [3, 3]])
    for pattern in "laptop -> sleeve", "absent":
        axes = seqframe.plot_timelines(pattern, SHOP, align=align, axes=Figure().add_subplot())
        axes.figure.savefig(io.BytesIO())
    assert "0 of the 0 sequences" in axes.get_title()


def test_long_labels_keep_what_differs():
    names = [
        f"Request {SHARED} {verdict} by the head {SHARED}" for verdict in ("granted", "denied")
    ]
    data = seqframe.Database.from_rows(
        np.array([0, 0, 1, 1]), np.array([1, 2, 1, 2]), np.array([0, 1, 0, 1]), names, 2, ids=names
    )
    top = seqframe.plot_top(seqframe.mine(data, 1, max_length=1), axes=Figure().add_subplot())
    lines = seqframe.plot_timelines([names], data, axes=Figure().add_subplot())
    for labels in top.get_yticklabels(), lines.get_yticklabels(), lines.get_legend().get_texts():
        texts = [label.get_text() for label in labels]
        assert sorted(("granted" in text, "denied" in text) for text in texts) == [(0, 1), (1, 0)]
        assert max(map(len, texts)) <= 70


@given(st.lists(st.lists(st.sampled_from(["a", "b" * 30, " -> ", "_"])).map("".join), max_size=9))
def test_short_labels_fit_and_stay_apart(labels):
    short = shortened(labels, 26)
    assert len(set(short)) == len(set(labels)) == len(set(zip(short, labels, strict=True)))
    for label, text in zip(labels, short, strict=True):
        assert len(text) <= 26 and (text == label or len(label) > 26)


def test_timelines_need_no_column_of_weights():
    log = pl.DataFrame({"sequence": [1, 2], "time": [1, 1], "item": ["a", "a"], "size": [2, 0]})
    weighed = seqframe.mine(log, 1, weight="size")
    axes = seqframe.plot_timelines(weighed, log.drop("size"))
    assert "2 of the 2 sequences" in axes.get_title()
