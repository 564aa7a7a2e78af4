"""One small question through every algorithm, scheme, reader, writer and extra.

CI also runs this file alone on the wheel, at the lowest declared versions of the dependencies.
"""

import json
from importlib.metadata import distribution

import polars as pl
import pytest
from click.testing import CliRunner

import seqframe
from seqframe import cli
from seqframe.testing import oracle
from seqframe.testing.questions import ALGORITHMS

SEQUENCES = ["abcab", "acb", "bac"]
TIMELINES = [[(time, [item]) for time, item in enumerate(each, 1)] for each in SEQUENCES]
ROWS = [
    {"sequence": f"s{number}", "time": time, "item": item}
    for number, events in enumerate(TIMELINES)
    for time, (item,) in events
]
ANSWER = oracle.mine(TIMELINES, 2)
PLUGINS = sorted(distribution("seqframe").entry_points.select(group="seqframe").names)


def named(prefix):
    return [name.removeprefix(prefix) for name in PLUGINS if name.startswith(prefix)]


def counts(patterns):
    return {pattern.elements: pattern.count for pattern in patterns}


@pytest.fixture
def log(tmp_path):
    pl.DataFrame(ROWS).write_csv(tmp_path / "log.csv")
    return str(tmp_path / "log.csv")


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_algorithm(log, algorithm):
    assert counts(seqframe.mine(log, 2, algorithm=algorithm)) == ANSWER


@pytest.mark.parametrize("scheme", oracle.SCHEMES)
def test_scheme(log, scheme):
    expected = oracle.mine(TIMELINES, 2, oracle.Timing(max_span=2), scheme)
    assert counts(seqframe.mine(log, 2, counting=scheme, max_span=2)) == expected


def as_xes():
    event = (
        '<event><string key="concept:name" value="{1[0]}"/>'
        '<date key="time:timestamp" value="2024-01-0{0}T00:00:00+01:00"/></event>'
    )
    traces = [
        f'<trace><string key="concept:name" value="s{number}"/>'
        f"{''.join(event.format(*each) for each in events)}</trace>"
        for number, events in enumerate(TIMELINES)
    ]
    return f"<log>{''.join(traces)}</log>"


def as_spmf():
    names = [f"@ITEM={ord(item)}={item}\n" for item in "abc"]
    lines = ["".join(f"{ord(item)} -1 " for item in each) + "-2\n" for each in SEQUENCES]
    return "".join([*names, *lines])


def as_baskets():
    return "".join(f"{row['sequence'][1:]} {row['time']} 1 {row['item']}\n" for row in ROWS)


SAVERS = {
    "baskets": lambda path: path.write_text(as_baskets()),
    "csv": pl.DataFrame(ROWS).write_csv,
    "excel": pl.DataFrame(ROWS).write_excel,
    "jsonl": lambda path: path.write_text("\n".join(map(json.dumps, ROWS))),
    "lines": lambda path: path.write_text("\n".join(map(" ".join, SEQUENCES))),
    "parquet": pl.DataFrame(ROWS).write_parquet,
    "spmf": lambda path: path.write_text(as_spmf()),
    "xes": lambda path: path.write_text(as_xes()),
}


@pytest.mark.parametrize("format", named("from-"))
def test_reader(tmp_path, format):
    path = tmp_path / ("log.xlsx" if format == "excel" else "log")
    SAVERS[format](path)
    assert counts(seqframe.mine(seqframe.read(path, format=format), 2)) == ANSWER


@pytest.mark.parametrize("format", named("to-"))
def test_writer(log, tmp_path, format):
    path = tmp_path / f"result.{format}"
    done = CliRunner().invoke(cli.main, ["mine", log, "--min-support", "2", "-o", str(path)])
    assert done.exit_code == 0, done.output
    if format in ("spmf", "table"):  # These cannot be loaded.
        assert len(path.read_text("utf-8").splitlines()) >= len(ANSWER)
    else:
        assert counts(seqframe.load(path)) == ANSWER


def test_a_pandas_frame_and_a_configuration(tmp_path):
    import pandas as pd

    pd.DataFrame(ROWS).to_csv(tmp_path / "log.csv", index=False)
    saved = tmp_path / "question.toml"
    words = ["mine", str(tmp_path / "log.csv"), "--min-support", "2", "--save-config", str(saved)]
    assert CliRunner().invoke(cli.main, words).exit_code == 0
    assert counts(seqframe.Engine.from_config(saved).mine(pd.DataFrame(ROWS))) == ANSWER


def test_the_progress_bar(monkeypatch):
    from seqframe.cli.progress import showing_progress

    statistics = seqframe.mine([["a"]], 1).statistics
    with CliRunner().isolation(env={"FORCE_COLOR": "1", "TERM": "xterm"}) as (_, errors, _):
        monkeypatch.setattr("sys.stderr.isatty", lambda: True)
        with showing_progress(statistics):
            pass
        assert b"1 patterns" in errors.getvalue()


def test_scikit_learn():
    features = seqframe.PatternFeatures(2).fit_transform([list(each) for each in SEQUENCES])
    assert features.sum() == sum(ANSWER.values())


def test_a_plot(log, tmp_path):
    from matplotlib.figure import Figure

    axes = Figure().subplots()
    seqframe.plot_top(seqframe.mine(log, 2), 3, axes=axes)
    axes.figure.savefig(tmp_path / "top.png")
    assert len(axes.patches) == 3


def test_a_cluster(tmp_path):
    from distributed import Client

    (tmp_path / "parts").mkdir()
    for (name,), rows in pl.DataFrame(ROWS).group_by("sequence"):
        rows.write_parquet(tmp_path / "parts" / f"{name}.parquet")
    local = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with Client(n_workers=2, **local) as client:
        database = seqframe.read_partitioned(tmp_path / "parts", client)
        assert counts(seqframe.mine(database, 2, client=client)) == ANSWER
