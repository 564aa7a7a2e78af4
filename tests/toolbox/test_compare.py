import csv
import os
import time
from contextlib import closing
from functools import partial

import attrs
import numpy as np
import pytest
from click.testing import CliRunner

import seqframe
from seqframe.cli import main
from seqframe.toolbox.comparison import Comparison, Row
from seqframe.toolbox.comparison.stopwatch import Stopwatch, Task

DATA = [["a", ("b", "c"), "d"], ["a", "c", "d"], ["b", "a", "c"]]


@pytest.fixture
def stopwatch():
    with closing(Stopwatch()) as stopwatch:
        yield stopwatch


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "in.txt"
    path.write_text("1 -1 2 3 -1 4 -1 -2\n1 -1 3 -1 4 -1 -2\n2 -1 1 -1 3 -1 -2\n")
    return str(path)


def run(*arguments):
    return CliRunner().invoke(main, ["compare", *map(str, arguments)])


def test_a_sweep_gives_each_composition_its_own_candidates():
    seen = []
    compositions = {"mine": {"algorithm": "gsp", "threads": 1}, "theirs": "prefixspan"}
    comparison = seqframe.compare(DATA, compositions, {"min_support": [3, 2]}, on_row=seen.append)
    assert list(comparison) == seen
    assert [(row.value, row.composition) for row in comparison] == [
        (3, "mine"), (3, "theirs"), (2, "mine"), (2, "theirs"),
    ]  # fmt: skip
    for row in comparison:
        algorithm = "gsp" if row.composition == "mine" else "prefixspan"
        found = seqframe.mine(DATA, row.value, algorithm=algorithm)
        assert (row.patterns, row.counted) == (len(found), found.statistics.total.counted)
        assert 0 < row.fastest <= row.seconds <= row.slowest
    assert comparison.to_frame()["agrees"].to_list() == [True] * 4


def test_answers_that_differ_only_in_their_items_are_noticed():
    @attrs.frozen
    class Not:  # a local class, like one in a notebook
        code: int

        @seqframe.hookimpl
        def check_constraints(self, candidates):
            print("printing does no harm", flush=True)
            return seqframe.Verdict(report=candidates.step != self.code)

    compositions = [{"use": [Not(0)]}, {"use": [Not(1)]}]
    with pytest.warns(UserWarning, match="The answers differ at min_support 1"):
        comparison = seqframe.compare([["a"], ["b"]], compositions, min_support=1, repeats=1)
    assert [row.patterns for row in comparison] == [1, 1]
    assert "differs" in str(comparison)


def test_an_approximate_generator_has_a_recall_and_does_not_disagree():
    class Singles:
        approximate = True

        @seqframe.hookimpl
        def generate_candidates(self, run, kept):
            yield run.extensions(kept)

    compositions = {"singles": {"algorithm": Singles()}, "exact": "prefixspan"}
    comparison = seqframe.compare(DATA, compositions, min_support=2, repeats=1)
    assert [(row.patterns, row.recall) for row in comparison] == [(4, 0.5), (8, None)]
    assert [row["agrees"] for row in comparison.records()] == [None, True]
    assert not comparison.disagreement and "50.0%" in str(comparison)


def test_time_outs_stops_and_crashes_are_rows():
    @attrs.frozen
    class Faulty:
        fault: object

        @seqframe.hookimpl
        def prune_candidates(self):
            self.fault()

    hang = {"use": Faulty(partial(time.sleep, 600))}
    (hangs,) = seqframe.compare(DATA, [hang], min_support=1, time_limit=0.5)
    compositions = {
        "exits": {"use": Faulty(partial(os._exit, 7))},
        "raises": {"use": Faulty(lambda: 1 / 0)},
        "stops": {"max_patterns": 1},
    }
    exits, raises, stops = seqframe.compare(DATA, compositions, min_support=1)
    assert (hangs.status, hangs.seconds, hangs.patterns) == ("time-out", 0.5, None)
    assert exits.status == "failed" and "status 7" in exits.message
    assert raises.status == "failed" and "'Faulty' raised in prune_candidates" in raises.message
    assert stops.status == "stopped" and "max_patterns" in stops.message


@pytest.mark.parametrize(
    ("compositions", "keywords", "message"),
    [
        ([], {}, "nothing to compare"),
        (["gsp", {"algorithm": "gsp"}], {}, "given twice"),
        (["gsp", "gps"], {"min_support": 2}, "gps"),
        (["gsp"], {"sweep": {"min_support": [2, "many"]}}, "many"),
        (["gsp"], {"sweep": {"max_gap": [1], "window": [1]}}, "one option"),
        (["gsp"], {"sweep": {"min_support": "5%"}}, "one option"),
        (["gsp"], {"sweep": {"min_support": [1]}, "min_support": 2}, "swept and also fixed"),
        ([{"max_gap": 1}], {"sweep": {"max_gap": [2]}, "min_support": 2}, "swept and also fixed"),
        (["gsp"], {"min_support": 2, "repeats": 0}, "repeats"),
        (["gsp"], {}, "min_support is missing"),
    ],
)
def test_a_mistake_is_refused_before_any_row(compositions, keywords, message):
    with pytest.raises(seqframe.OptionError, match=message):
        seqframe.compare(DATA, compositions, on_row=pytest.fail, **keywords)


def test_a_call_that_compiles_is_not_a_repeat(stopwatch):
    def prepare():
        import numba

        kernel, calls = numba.njit(lambda: 1), []
        return Task(lambda: calls.append(kernel()), lambda _: len(calls))

    measurement = stopwatch.measure(prepare, 2, 60)
    assert (len(measurement.seconds), measurement.summary) == (2, 3)


def test_peak_memory_is_the_calls_own(stopwatch):
    def peak(size):
        return stopwatch.measure(lambda: Task(lambda: np.ones(size, np.uint8).sum()), 1, 60).memory

    small = peak(1)
    assert 250e6 < peak(300_000_000) - small < 350e6


def test_the_command_writes_a_table_and_a_plot(file, tmp_path):
    table, plot = tmp_path / "out.csv", tmp_path / "out.svg"
    result = run(
        file, "--with", "spade --use pruned-list --threads 1", "--sweep", "max-length.limit=1,2",
        "--min-support", 2, "--repeats", 1, "-o", table, "--plot", plot,
    )  # fmt: skip
    assert result.exit_code == 0, result.output
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert [(row["max-length.limit"], row["patterns"]) for row in rows] == [("1", "4"), ("2", "7")]
    assert rows[0]["composition"] == "spade use=pruned-list threads=1"
    assert "candidates counted" in plot.read_text()


def test_the_command_fails_if_answers_differ_but_keeps_the_table(file):
    result = run(file, "--with", "", "--with", "--max-gap 1", "--min-support", 2, "--repeats", 1)
    assert result.exit_code == 1
    assert "Error: The answers differ" in result.stderr
    assert [row["agrees"] for row in csv.DictReader(result.stdout.splitlines())] == ["False"] * 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--with", "gsp --max-gpa 1"], "--max-gpa"),
        (["--with", "gsp '"], "quotation"),
        (["--with", "gsp", "--sweep", "min-support"], "min-support=10%"),
        (["--with", "gsp", "--plot", "out.doc"], "picture format"),
        (["--with", "gsp", "-o", "no/such/folder.csv"], "folder does not exist"),
    ],
)
def test_the_command_names_a_mistake(file, flags, message):
    result = run(file, *flags)
    assert result.exit_code == 1 and message in result.stderr


def test_labels_stay_text(tmp_path):
    rows = Row("$x", "=1+1", "time-out", 1.0), Row("$x", r"_a $\nonsense$", "ok", 1e-7)
    comparison = Comparison("contains", rows)
    comparison.to_csv(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines()[1].startswith('"$x","\t=1+1","time-out"')
    legend = comparison.plot(tmp_path / "out.png").legends[0]
    assert len(legend.get_texts()) == 3
