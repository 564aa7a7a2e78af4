"""The benchmarks' own checks must be able to fail."""

import json
import sys
from contextlib import closing

import pytest
from click.testing import CliRunner
from support import PUBLIC_DATA, needs_data

from benchmarks import __main__ as command_line
from benchmarks import bench, chart, commands, made, workloads
from benchmarks.report import Report
from benchmarks.results import Result, fastest, mean, ratio
from benchmarks.suites import measuring
from benchmarks.workloads import Workload

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmarks need Linux")

OURS = Result("ok", 2.0, 100.0, (3, 7))
LATE_PEER = Result("time-out", 10.0, peer=True)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    for module in (bench, commands, made):
        monkeypatch.setattr(module, "SCRATCH", tmp_path)
    monkeypatch.setattr(commands, "LOG", tmp_path / "log.txt")


def test_a_peers_time_out_counts_as_the_limit_and_is_marked():
    assert str(ratio(LATE_PEER, OURS, "≥ 4")) == "> 5 (≥ 4: met)"
    assert str(mean([ratio(LATE_PEER, OURS)] * 2, "≥ 10")) == "> 5 (≥ 10: **missed**)"


@pytest.mark.parametrize("ours", [OURS.checked((3, 8)), Result("time-out", 1.0), Result("failed")])
def test_our_failures_meet_no_target(ours):
    assert not ratio(LATE_PEER, ours, "≥ 1").met
    assert not ratio(ours, OURS, "≤ 9").met
    assert not mean([ratio(LATE_PEER, OURS), ratio(LATE_PEER, ours)], "≥ 1").met


def test_a_wrong_peer_is_never_the_fastest():
    assert fastest({"wrong": OURS.checked((1, 1)), "late": LATE_PEER}) == "late"


def test_a_report_lists_faults_and_misses_and_feeds_the_chart(tmp_path):
    row = {"workload": "w", "2 threads": OURS, "other": LATE_PEER, "fastest peer": "other"}
    report = Report(tmp_path)
    report.suite("peers", "", [row, {"a": OURS.checked((0, 0)), "b": ratio(OURS, OURS, "≥ 4")}])
    assert (len(report.faults), len(report.missed), report.met) == (1, 1, 0)
    assert "| w | 2 s, 100 MB | > 10 s | other |" in (tmp_path / "report.md").read_text()
    chart.draw(tmp_path / "peers.jsonl", tmp_path / "chart.svg")
    assert "5.0×" in (tmp_path / "chart.svg").read_text()


def test_commands_time_out_fail_and_have_their_own_memory():
    def python(code, limit=60, cap=0):
        return commands.run([sys.executable, "-S", "-c", code], limit, cap)

    assert python("while True: pass", 0.2).status == "time-out"
    assert python("raise SystemExit('no')").message == "Status 1. no"
    assert python("pass").megabytes < 40 < 200 < python("b'x' * 200_000_000").megabytes
    assert "MemoryError" in python("b'x' * 900_000_000", cap=500_000_000).message


def test_both_interfaces_are_checked_against_the_answer(tmp_path):
    path = tmp_path / "in.spmf"
    path.write_bytes(b"0 -1 5 7 -1 -2\r\n\r\n0 -1 7 -1 -2\r\n")
    right = Workload("tiny", path, {"min_support": 2}, answer=(3, 6))
    assert made.spmf(right).read_text() == "1 -1 2 3 -1 -2\n1 -1 3 -1 -2\n"
    runner = bench.Bench()
    with closing(runner.stopwatch):
        for run in (runner.mine, runner.command):
            assert (run(right).status, run(right.expecting((3, 5))).status) == ("ok", "wrong")


@pytest.mark.parametrize(
    ("patterns", "total", "status"),
    [(2, 0.5, "ok"), (2, None, "ok"), (2, 0.4, "wrong"), (3, None, "wrong")],
)
def test_a_measure_is_checked_by_its_total(patterns, total, status):
    question = workloads.Question(None, "wracc", patterns, total, 1)
    assert measuring.judged(OURS, (2, 0.5), question).status == status


def test_the_held_out_workloads_are_new():
    def questions(listing):
        return {(each.path, json.dumps(each.mine)) for each in listing.values()}

    assert not questions(workloads.held_out()) & questions(workloads.listed())


def named_files():
    lines = [
        line for path in workloads.HERE.glob("*.jsonl") for line in path.read_text().split("\n")
    ]
    return {json.loads(line)["file"] for line in lines if line}


def test_the_readme_gives_the_source_of_every_file():
    readme = (workloads.HERE / "README.md").read_text()
    assert named_files()
    assert [name for name in named_files() if f"`{name}`" not in readme] == []


@needs_data
def test_the_data_folder_holds_every_file():
    assert [name for name in named_files() if not (PUBLIC_DATA / name).exists()] == []


def test_the_command_asks_for_absent_data(tmp_path, monkeypatch):
    monkeypatch.setattr(command_line, "DATA", tmp_path / "absent")
    done = CliRunner().invoke(command_line.main, ["floor"])
    assert done.exit_code == 1
    assert "Set SEQFRAME_DATA" in done.output
