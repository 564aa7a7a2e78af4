"""Runs that stop early, very large inputs, and engines shared by threads and processes."""

import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from support import CASES, listed

import seqframe
import seqframe_plugins

ENDLESS = [list(range(1, 61))] * 2  # 2^60 patterns
ALGORITHMS = ["lapin", "prefixspan", "gsp", "spade", "camls"]
COMMAND = [sys.executable, "-c", "from seqframe.cli import main; main()"]


@pytest.fixture
def endless(tmp_path):
    path = tmp_path / "endless.txt"
    path.write_text("".join(" -1 ".join(map(str, line)) + " -1 -2\n" for line in ENDLESS))
    return str(path)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_max_patterns_keeps_a_true_partial_result(algorithm):
    with pytest.raises(seqframe.Stopped, match="max_patterns=500") as stop:
        seqframe.mine(ENDLESS, 2, algorithm=algorithm, max_patterns=500)
    partial = listed(stop.value.partial)
    assert len(set(partial)) == 500
    assert all(list(elements) == sorted(set(elements)) and n == 2 for elements, n in partial)


def test_an_answer_of_exactly_max_patterns_is_whole():
    assert len(seqframe.mine([[1, 2, 3]], 1, max_patterns=7)) == 7
    with pytest.raises(seqframe.Stopped):
        seqframe.mine([[1, 2, 3]], 1, max_patterns=6)


def test_time_limit():
    seqframe.mine([[1, 2, 3]], 1)
    with pytest.raises(seqframe.Stopped, match="time_limit") as stop:
        seqframe.mine(ENDLESS, 2, time_limit="200ms")
    assert len(stop.value.partial)


def test_a_stream_that_is_left_ends_its_threads():
    batches = seqframe.stream(ENDLESS, 2)
    assert len(next(batches))
    batches.close()
    assert not [thread for thread in threading.enumerate() if thread.name == "seqframe"]


@pytest.mark.parametrize("flags", [[], ["--unordered"]])
def test_a_stopped_command_keeps_both_the_old_file_and_the_partial(endless, tmp_path, flags):
    target = tmp_path / "out.jsonl"
    target.write_text("earlier")
    arguments = ["mine", endless, "--min-support", "2", "--max-patterns", "100", "-o", str(target)]
    done = subprocess.run([*COMMAND, *arguments, *flags], capture_output=True, text=True)
    assert done.returncode == 1
    assert "max_patterns" in done.stderr and "Traceback" not in done.stderr
    assert target.read_text() == "earlier"
    lines = Path(f"{target}.partial").read_text().splitlines()
    assert [json.loads(line)["count"] for line in lines] == [2] * 100


@pytest.mark.parametrize("flags", [[], ["--unordered"]])
def test_ctrl_c(endless, tmp_path, flags):
    """The predicate fills the pipe, and so holds the run until the signal has been sent."""
    slow = (
        "from seqframe.cli import main\n"
        "def holds(pattern):\n"
        "    if len(pattern) > 2: print('deep', flush=True)\n"
        "    return True\n"
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); main()"
    )
    target = tmp_path / "out.csv"
    arguments = ["mine", endless, "--min-support", "2", "--where", "__main__:holds", *flags]
    with subprocess.Popen(
        [sys.executable, "-c", slow, *arguments, "-o", str(target)],
        stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
    ) as process:  # fmt: skip
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=120)[1]
    assert process.returncode == 130, errors
    assert "Ctrl-C" in errors and "Traceback" not in errors
    assert not target.exists()
    assert len(seqframe.load(f"{target}.partial")) >= 60


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_run_stops_before_memory_runs_out(algorithm, monkeypatch):
    monkeypatch.setattr("seqframe.system.memory.free", lambda: 190 << 20)
    with pytest.raises(
        seqframe.Stopped, match=r"out of memory.*patterns found.*min_support"
    ) as stop:
        seqframe.mine(ENDLESS, 2, algorithm=algorithm)
    assert len(stop.value.partial)


@pytest.mark.skipif(sys.platform != "linux", reason="ulimit -v is enforced only on Linux")
@pytest.mark.parametrize("items", [60, 4000])
def test_a_real_cap_gives_the_error(items):
    script = (
        "import resource, psutil, seqframe\n"
        "seqframe.mine([[1, 2, 3]], 1)\n"
        "cap = psutil.Process().memory_info().vms + (600 << 20)\n"
        "resource.setrlimit(resource.RLIMIT_AS, (cap, cap))\n"
        f"try: seqframe.mine([list(range({items}))] * 2, 2)\n"
        "except seqframe.Stopped as stop: print(stop, len(stop.partial) >= 4000)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "out of memory" in done.stdout and done.stdout.endswith("True\n"), done.stderr


@pytest.mark.parametrize("algorithm", ["lapin", "prefixspan"])
def test_one_item_5000_times(algorithm):
    found = seqframe.mine([["a"] * 5000] * 2, 2, algorithm=algorithm)
    assert len(found) == 5000
    assert found[-1].elements == (("a",),) * 5000


def test_a_million_items():
    items = np.tile(np.arange(10**6), 2)
    rows = np.arange(len(items))
    database = seqframe.Database.from_rows(rows // 2, rows % 2, items, range(10**6), 10**6)
    found = seqframe.mine(database, 2)
    assert len(found) == 1_500_000
    assert found[-1].elements == ((999_998,), (999_999,))


def answer(engine):
    database = seqframe.Database.from_timelines(CASES["four-sequences"]["database"])
    return listed(engine.mine(database, 2, threads=2))


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("how", ["threads", "fork", "spawn"])
def test_one_engine_in_several_threads_or_processes(how):
    engine = seqframe.compose(max_gap=2, excludes="f")
    expected = answer(engine)
    if how == "threads":
        pool = ThreadPoolExecutor(4)
    else:
        pool = ProcessPoolExecutor(2, multiprocessing.get_context(how))
    with pool:
        assert list(pool.map(answer, [engine] * 8, timeout=300)) == [expected] * 8


def test_processes_fill_a_cold_cache_together_from_an_unwritable_install(tmp_path):
    """A file in the place of each __pycache__ keeps even root from writing beside the source."""
    for package in seqframe, seqframe_plugins:
        copy = tmp_path / package.__name__
        shutil.copytree(package.__path__[0], copy, ignore=shutil.ignore_patterns("__pycache__"))
        for module in copy.rglob("__init__.py"):
            module.with_name("__pycache__").touch()
    environment = {key: value for key, value in os.environ.items() if "NUMBA" not in key}
    script = "import seqframe; print(len(seqframe.mine([[1, 2, 3]], 1)), seqframe.__file__)"

    def start(cache):
        homes = {"HOME": str(cache), "XDG_CACHE_HOME": str(cache)}
        command = [sys.executable, "-c", script]
        return subprocess.Popen(
            command, cwd=tmp_path, env=environment | homes, stdout=subprocess.PIPE, text=True
        )

    (tmp_path / "nowhere").touch()
    processes = [start(tmp_path / name) for name in ("cache", "cache", "nowhere")]
    outputs = [process.communicate()[0] for process in processes]
    assert list(tmp_path.glob("cache/**/*.nbi"))
    outputs.append(start(tmp_path / "cache").communicate()[0])
    assert set(outputs) == {f"7 {tmp_path / 'seqframe' / '__init__.py'}\n"}


@pytest.mark.parametrize("algorithm", ["lapin", "packed", "prefixspan"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_stream_of_widely_branching_patterns_stays_small(algorithm, order):
    seqframe.mine([[1, 2, 3]], 1, algorithm=algorithm)
    tracemalloc.start()
    batches = seqframe.stream([list(range(500))[::order]] * 2, 2, algorithm=algorithm)
    found = sum(map(len, islice(batches, 60)))
    batches.close()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found > 10**6
    assert peak < 600e6
