"""Measures and fractional counts reach every frame, file and page, and come back."""

import csv
import json
import math
import pickle
from pathlib import Path

import attrs
import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DATA_FOLDER

import seqframe
from seqframe import OptionError, Patterns, Stopped
from seqframe.cli import main
from seqframe.registry import config
from seqframe.toolbox.views import report

LOADABLE = ["csv", "jsonl", "parquet", "seqframe"]
DESCRIBED = ["parquet", "seqframe"]
VISITS = [["tea", "cake"], ["tea"], ["soup", "cake"], ["soup", "tea"]]
WEIGHTS = [1.5, 1, 1, 0.5]
QUESTION = {
    "weight": WEIGHTS, "group": ["new", "old", "new", "old"], "target": "new", "by": "wracc",
    "use": ["chi2"],
}  # fmt: skip
NAMES = [
    "utility",
    "a b",
    'a,"b"',
    "a;b;c;d",
    "=1+1",
    "^.*$",
    "*",
    "<b>",
    "é",
    "7",
    "time",
    "Count",
]
values = st.floats(allow_nan=False) | st.sampled_from([0.0, -0.0, 45.0, 1e22, math.inf, -math.inf])


def run(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)


def whole(patterns):
    """All that a file must keep, to the bit."""
    return repr(list(patterns)), repr(patterns.baseline), patterns.counts.dtype


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def found():
    return seqframe.mine(VISITS, 0.1, **QUESTION)


@st.composite
def results(draw):
    pattern = st.lists(st.sampled_from("abc"), min_size=1, max_size=3).map(tuple)
    given = Patterns.from_elements(draw(st.lists(pattern, min_size=1, max_size=6, unique=True)))

    def column(cells):
        return np.array(draw(st.lists(cells, min_size=len(given), max_size=len(given))))

    amounts = st.integers(1, 3) | st.integers(1, 10**12)
    counts, baseline = column(amounts), draw(amounts)
    if scale := draw(st.sampled_from([None, 10, 10**9])):
        counts, baseline = counts / scale, baseline / scale
    names = draw(st.lists(st.sampled_from(NAMES), max_size=3, unique=True))
    return attrs.evolve(
        given,
        counts=counts,
        baseline=draw(st.sampled_from([baseline, None])),
        measures={name: column(values) for name in names},
        by=draw(st.sampled_from([None, *names])),
    ).in_order()


@pytest.mark.parametrize("suffix", LOADABLE)
@settings(max_examples=60, derandomize=True)
@given(results(), st.integers(0, 6))
def test_every_format_gives_back_what_it_was_given(tmp_path_factory, suffix, written, cut):
    path = tmp_path_factory.getbasetemp() / f"measured.{suffix}"
    seqframe.write([written[:cut], written[cut:]], path)
    loaded = seqframe.load(path)
    assert whole(loaded) == whole(written)
    if suffix in DESCRIBED:
        assert loaded.by == written.by
        seqframe.write(written[:0], path)
        assert seqframe.load(path).to_frame().schema == written.to_frame().schema


@settings(max_examples=30, derandomize=True)
@given(results())
def test_frames_and_pickles_have_the_measures(written):
    expected = [(each.count, each.support, *each.measures.values()) for each in written]
    for nested in False, True:
        frame = written.to_frame(nested=nested)
        assert frame.columns == ["pattern", "count", "support", *written.measures]
        assert [row[1:] for row in frame.rows()] == expected
    assert whole(pickle.loads(pickle.dumps(written))) == whole(written)


def one(**measures):
    measures = {name: np.array([value], float) for name, value in measures.items()}
    given = Patterns.from_elements(["a"])
    return attrs.evolve(given, counts=np.array([2.5]), baseline=5.0, measures=measures)


@pytest.mark.parametrize(
    ("format", "lines"),
    [
        ("table", [
            "count  support            utility      gain  pattern",
            "  2.5    50.0%  20000000000000000  0.333333  a",
        ]),
        ("csv", [
            "pattern,count,support,utility,gain",
            '"<a>",2.5,0.5,20000000000000000,0.3333333333333333',
        ]),
        ("jsonl", [
            '{"pattern": [["a"]], "count": 2.5, "support": 0.5, "utility": 20000000000000000, '
            '"gain": 0.3333333333333333}'
        ]),
        ("spmf", ["a -1 #SUP: 2.5 #UTIL: 20000000000000000 #GAIN: 0.3333333333333333"]),
    ],
)  # fmt: skip
def test_text_formats(capfd, format, lines):
    seqframe.write(one(utility=2e16, gain=1 / 3), format=format)
    assert capfd.readouterr().out.splitlines() == lines


def test_a_result_prints_its_measures(found):
    assert repr(found[:1]).splitlines() == [
        "1 pattern by wracc",
        "  count  chi2     wracc  pattern",
        "    2.5     4  0.234375  cake",
    ]
    assert "<td>2.5</td><td>62.50%</td><td>4</td><td>0.234375</td>" in found._repr_html_()
    assert "'wracc': 0.234375" in repr(found[0])
    with pytest.raises(OptionError, match="Did you mean 'chi2'"):
        found.ranked("chi")


def test_other_programs_read_awkward_names_and_infinity():
    awkward = one(**{"=1+1": math.inf, "<b>\x1b": 1})
    for suffix in "csv", "jsonl", "txt", "spmf":
        seqframe.write(awkward, f"out.{suffix}")
    assert next(csv.reader(Path("out.csv").read_text().splitlines()))[3] == "\t=1+1"
    assert json.loads(Path("out.jsonl").read_text(), parse_constant=pytest.fail)["=1+1"] == math.inf
    for text in repr(awkward), Path("out.txt").read_text(), Path("out.spmf").read_text():
        assert "\x1b" not in text
    assert "<b>" not in awkward._repr_html_()


def test_columns_that_a_user_added_are_no_measures():
    Path("out.csv").write_text(",pattern,count,support,note,lift\n0,<a>,2,1,,1\n1,<b>,1,0.5,3,2\n")
    assert [each.measures for each in seqframe.load("out.csv")] == [{"lift": 1}, {"lift": 2}]


@pytest.mark.parametrize("suffix", LOADABLE)
def test_batches_with_other_columns_are_refused(suffix):
    with pytest.raises(OptionError, match="differ in their measures"):
        seqframe.write([one(gain=1), one(loss=1)], f"out.{suffix}")


@pytest.mark.parametrize("suffix", LOADABLE)
def test_show_respects_the_order(found, suffix):
    seqframe.write(found, path := f"out.{suffix}")
    assert seqframe.load(path).by == "wracc"
    seqframe.write(found[:3], "top.txt")
    assert run("show", path, "--top", 3).stdout == Path("top.txt").read_text()


@pytest.mark.parametrize("suffix", DESCRIBED)
def test_a_stream_claims_no_order_and_loads_in_it(found, suffix):
    batches = list(seqframe.stream(VISITS, 0.1, **QUESTION))
    assert " by " not in repr(batches[0])
    seqframe.write(batches, path := f"out.{suffix}")
    assert whole(seqframe.load(path)) == whole(found)
    with pytest.raises(Stopped):
        seqframe.write(seqframe.stream(VISITS, 0.1, max_patterns=2, **QUESTION), path)
    stopped = seqframe.load(f"{path}.partial")
    assert len(stopped) == 2 and set(stopped) <= set(found)


def test_the_stated_question():
    Path("visits.spmf").write_text("1 -1 2 -1 -2\n1 -1 -2\n")
    question = seqframe.mine(
        [[1, 2], [1]],
        weight=[1.5, 1],
        group=["x", "y"],
        target="x",
        by="chi2",
        at_least={"chi2": 2},
    ).config
    Path("run.toml").write_text(config.dumps(question))
    stated = run("mine", "visits.spmf", "--config", "run.toml").stderr
    assert "of 2.5 weighted sequences" in stated and ", chi2 ≥ 2; ordered by chi2" in stated
    assert "not ordered" in run("mine", "visits.spmf", "--config", "run.toml", "--unordered").stderr


@pytest.mark.parametrize("suffix", DESCRIBED)
@pytest.mark.parametrize("outside", [list, lambda values: dict(enumerate(values))])
def test_a_saved_question_is_asked_again(suffix, outside):
    question = {"weight": outside(WEIGHTS), "group": outside([True, False, True, False])}
    found = seqframe.mine(VISITS, **question, target=True, by="chi2", at_least={"wracc": 0.01})
    seqframe.write(found, path := f"out.{suffix}")
    run("show", path, "--config", "-o", "run.toml")
    assert whole(seqframe.mine(VISITS, config="run.toml")) == whole(found)
    assert seqframe.count(path, VISITS).counts.tolist() == found.counts.tolist()


@pytest.mark.parametrize("suffix", DESCRIBED)
def test_many_outside_values_are_left_out_and_asked_for(suffix):
    data, weights = VISITS * 2000, WEIGHTS * 2000
    question = {**QUESTION, "weight": weights, "group": QUESTION["group"] * 2000}
    found = seqframe.mine(data, 0.1, **question)
    seqframe.write(found, path := f"out.{suffix}")
    assert Path(path).stat().st_size < 8000
    with pytest.raises(OptionError, match="could not hold the column of weight"):
        seqframe.count(path, data)
    assert seqframe.count(path, data, weight=weights).counts.tolist() == found.counts.tolist()
    assert whole(seqframe.mine(data, config=seqframe.load(path).config, **question)) == whole(found)


def test_a_report_keeps_the_top_by_its_measure(monkeypatch):
    monkeypatch.setattr(report, "IN_A_REPORT", 9)
    random = np.random.default_rng(0)
    found = seqframe.mine(random.integers(0, 3, (9, 4)).tolist(), 1)
    found = attrs.evolve(found, measures={"gain": random.integers(0, 3, len(found)) / 2})
    found = found.ranked("gain")
    page = report.Report(None)
    batches = np.array_split(random.permutation(len(found)), 9)
    page.finish(page.passing(found[rows] for rows in batches), "out.html")
    assert page._rows == list(found[:9])


@pytest.mark.parametrize("suffix", DESCRIBED)
def test_version_2_with_measures_opens(found, suffix):
    loaded = seqframe.load(DATA_FOLDER / "version2" / f"measured.{suffix}")
    assert (whole(loaded), loaded.by) == (whole(found), "wracc")
    assert whole(seqframe.mine(VISITS, config=loaded.config)) == whole(found)


def test_a_contrast_prints_fractional_counts_in_full():
    Path("log.csv").write_text("case,time,item,w,group\n1,1,a,1.0625,x\n2,1,a,2,y\n")
    flags = "--groups", "log.csv", "--weight", "w", "--shuffles", "0"
    printed = run("contrast", "a", "log.csv", *flags).stdout
    assert printed.split()[-4:] == ["1.0625", "1.000", "2", "1.000"]
