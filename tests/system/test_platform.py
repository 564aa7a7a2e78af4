"""What seqframe must not assume of the machine: its disk, processes, console and containers."""

import errno
import gc
import importlib
import io
import multiprocessing
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from numba.core import caching
from support import ROOT

import seqframe
from seqframe import cli
from seqframe.engine.budget import to_threads
from seqframe.jit import bare_kernel
from seqframe.system import cgroups, kernel_cache, memory

SHOP = str(ROOT / "examples" / "shop.csv")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this")

SOURCES = {
    "made_constants": """
import numpy as np
from typing import NamedTuple
DIRECT = 1
DOTTED = 2
NESTED = 3
DEFAULT = 4
TABLE = np.array([5] * 2000)
class Pair(NamedTuple):
    left: int; right: int
""",
    "made_helpers": """
from numba import types
from numba.extending import intrinsic
from made_constants import DEFAULT, NESTED
from seqframe.jit import inlined, kernel
@inlined
def helper():
    return NESTED + 10
@kernel
def called(value=DEFAULT):
    return value
def constant(number):
    @intrinsic
    def made(typer):
        return types.int64(), lambda context, *_: context.get_constant(types.int64, number)
    return made
emitted = constant(6)
""",
    "made_kernels": """
import made_constants
from made_constants import DIRECT, TABLE
from made_helpers import called, emitted, helper
from seqframe.jit import kernel
@kernel
def values(pair):
    return DIRECT, made_constants.DOTTED, helper(), called(), TABLE[1000], emitted(), pair.left
""",
}
VALUES = (1, 2, 13, 4, 5, 6, 7)


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Imports the kernel as a new process would. Gives its answer, and whether it was cached."""
    for name, source in SOURCES.items():
        (tmp_path / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.core.config.CACHE_DIR", str(tmp_path / "cache"))

    def forget():
        kernel_cache._source_digest.cache_clear()
        for name in SOURCES:
            sys.modules.pop(name, None)

    def start():
        forget()
        kernel = importlib.import_module("made_kernels").values
        answer = kernel(sys.modules["made_constants"].Pair(7, 8))
        return answer, bool(kernel.stats.cache_hits)

    yield start
    forget()


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_change_in_any_file_that_a_kernel_uses_compiles_it_again(start, tmp_path):
    assert start() == (VALUES, False)
    assert start() == (VALUES, True)
    expected = list(VALUES)
    for name, old, new, place, value in [
        ("constants", "DIRECT = 1", "DIRECT = 21", 0, 21),
        ("constants", "DOTTED = 2", "DOTTED = 22", 1, 22),
        ("constants", "NESTED = 3", "NESTED = 23", 2, 33),
        ("helpers", "NESTED + 10", "NESTED - 10", 2, 13),
        ("constants", "DEFAULT = 4", "DEFAULT = 24", 3, 24),
        ("constants", "[5] * 2000", "[5] * 1000 + [25] + [5] * 999", 4, 25),
        ("helpers", "constant(6)", "constant(26)", 5, 26),
        ("constants", "left: int; right: int", "right: int; left: int", 6, 8),
    ]:
        edit(tmp_path / f"made_{name}.py", old, new)
        expected[place] = value
        assert start() == (tuple(expected), False), new
    assert start() == (tuple(expected), True)


def test_other_compiler_settings_compile_again(start, tmp_path, monkeypatch):
    start()
    (tmp_path / "jit.py").write_text("# Another version.")
    monkeypatch.setattr(kernel_cache, "_COMPILER", str(tmp_path / "jit.py"))
    assert start() == (VALUES, False)
    monkeypatch.setattr("numba.core.config.BOUNDSCHECK", not kernel_cache.config.BOUNDSCHECK)
    assert start() == (VALUES, False)


def test_a_cached_kernel_loads_without_the_compiler(tmp_path):
    (tmp_path / "hashed.py").write_text(
        "import sys, numpy\n"
        "from seqframe.jit import kernel\n"
        "@kernel\n"
        "def same(text):\n"
        "    return len(numpy.empty(2)) * (hash(text) != 0)\n"
        "print(same('a'), 'numba.np.linalg' in sys.modules)\n"
    )
    command = [sys.executable, str(tmp_path / "hashed.py")]
    runs = [subprocess.run(command, capture_output=True, text=True).stdout for _ in range(2)]
    assert runs == ["2 True\n", "2 False\n"]


@bare_kernel
def doubled(number):
    return 2 * number


@bare_kernel
def member(values, place):
    return values[place]


@bare_kernel
def caller(narrow):
    return doubled(1) + doubled(2) + doubled(narrow) + member((4, 0.5), 1)


def test_a_called_kernel_is_compiled_once_and_may_still_take_a_constant(monkeypatch):
    for each in doubled, member, caller:
        monkeypatch.setattr(each, "_cache", caching.NullCache())
    assert caller(np.int32(3)) == 12.5
    assert len(doubled.signatures) == 1
    assert gc.isenabled()


def flip_a_bit(data):
    middle = len(data) // 4
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_replaced(start, tmp_path, suffix):
    start()
    for damage in (lambda data: b"", lambda data: data[:-20], flip_a_bit):
        (path,) = tmp_path.glob(f"cache/*/made_kernels*.{suffix}")
        path.write_bytes(damage(path.read_bytes()))
        assert start() == (VALUES, False)
        assert start() == (VALUES, True)


@pytest.mark.parametrize("failing", ["_save_index", "_save_data"])
def test_a_full_disk_neither_fails_a_run_nor_revives_old_code(
    start, tmp_path, monkeypatch, failing
):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    start()
    edit(tmp_path / "made_kernels.py", "return DIRECT", "return -DIRECT")
    monkeypatch.setattr(caching.IndexDataCacheFile, failing, full)
    for _ in range(2):
        assert start() == ((-1, *VALUES[1:]), False)


GIB = 1 << 30
VERSION_1 = "4:memory:/pod/job\n3:cpu,cpuacct:/pod/job\n1:name=systemd:/\n0::/\n"
VERSION_2 = "0::/pod/job\n"


@pytest.fixture
def container(tmp_path, monkeypatch):
    """Puts the process, of 1 GiB on a large machine, in control groups made of the given files."""

    def enter(memberships, files):
        for name, text in {"memberships": memberships, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    monkeypatch.setattr(cgroups, "_ROOT", tmp_path)
    monkeypatch.setattr(cgroups, "_MEMBERSHIPS", tmp_path / "memberships")
    for name in "memory_limits", "cores":
        monkeypatch.setattr(cgroups, name, getattr(cgroups, name).__wrapped__)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64))
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=99 * GIB))
    monkeypatch.setattr(
        "psutil.Process.memory_info", lambda _: SimpleNamespace(rss=GIB, vms=0, data=0)
    )
    return enter


@on_linux
@pytest.mark.parametrize(
    ("statistics", "used"),
    [
        (None, 1),
        ("", 1),
        (f"file {GIB}\n\nanon\nslab 1 2\nrss many", 1),
        (f"anon {2 * GIB}\nfile {5 * GIB}\nshmem {GIB}", 3),
        (f"rss 0\ntotal_rss {2 * GIB}\ntotal_cache {5 * GIB}", 2),
        (f"rss {2 * GIB}", 2),
    ],
)
@pytest.mark.parametrize(
    ("memberships", "limit"),
    [
        (VERSION_2, "pod/job/memory.max"),
        (VERSION_2, "pod/memory.max"),
        (VERSION_1, "memory/pod/job/memory.limit_in_bytes"),
        (VERSION_1, "memory/memory.limit_in_bytes"),
    ],
)
def test_a_containers_memory_limit(container, memberships, limit, statistics, used):
    files = {limit: 8 * GIB}
    if statistics is not None:
        files[Path(limit).with_name("memory.stat")] = statistics
    container(memberships, files)
    assert memory.free() == (8 - used) * GIB


@on_linux
@pytest.mark.parametrize(
    ("memberships", "files", "threads"),
    [
        (VERSION_2, {"pod/job/cpu.max": "150000 100000"}, 2),
        (VERSION_2, {"pod/job/cpu.max": "800000 100000", "pod/cpu.max": "10000 100000"}, 1),
        (VERSION_2, {"cpu.max": "9900000 100000"}, 64),
        (VERSION_2, {"pod/job/cpu.max": "max 100000", "pod/job/memory.max": "max"}, 64),
        (VERSION_2, {"pod/job/cpu.max": "1 0", "pod/job/memory.max/folder": ""}, 64),
        (VERSION_1, {"cpu/cpu.cfs_quota_us": 300, "cpu/cpu.cfs_period_us": 100}, 3),
        (VERSION_1, {"cpu,cpuacct/cpu.cfs_quota_us": 4, "cpu,cpuacct/cpu.cfs_period_us": 1}, 4),
        (VERSION_1, {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100}, 64),
        (VERSION_1, {"memory/memory.limit_in_bytes": 2**63 - 4096}, 64),
        ("odd\n\n", {}, 64),
    ],
)
def test_a_containers_cpu_quota(container, memberships, files, threads):
    container(memberships, files)
    assert to_threads(None) == threads
    assert to_threads(5) == 5
    assert memory.free() == 99 * GIB


def in_a_fork(task):
    """What the task returns in a forked child, which must not hang."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(task()))
    child.start()
    sender.close()
    try:
        assert receiver.poll(120), "the child hangs"
        return receiver.recv()
    finally:
        child.kill()
        child.join()


@on_linux
@pytest.mark.filterwarnings("ignore:.*fork")
def test_after_a_fork_mining_works_and_polars_is_refused(tmp_path):
    database, frame = seqframe.read(SHOP), pl.read_csv(SHOP)
    found = seqframe.mine(database, 2)
    for suffix in "parquet", "seqframe":
        seqframe.write(found, tmp_path / f"found.{suffix}")
    (tmp_path / "log.spmf").write_text("1 -1 2 -1 -2\n")
    (tmp_path / "values.csv").write_text("item,value\nlaptop,1\n")
    labels = [number % 2 for number in range(len(database))]
    working = {
        "database": lambda: seqframe.mine(database, 2, threads=2),
        "lists": lambda: seqframe.mine([["a", "b"]], 1),
        "spmf": lambda: seqframe.read(tmp_path / "log.spmf"),
        "lines": lambda: seqframe.read(tmp_path / "log.spmf", format="lines"),
        "count": lambda: seqframe.count(found, database),
        "write": lambda: seqframe.write(found, tmp_path / "found.csv"),
        "load": lambda: seqframe.load(tmp_path / "found.seqframe"),
        "report": lambda: seqframe.report(found, tmp_path / "found.html"),
    }
    refused = {
        "csv": lambda: seqframe.read(SHOP),
        "frame": lambda: seqframe.mine(frame, 2),
        "describe": lambda: seqframe.describe(SHOP),
        "prepare": lambda: seqframe.prepare(frame),
        "discretise": lambda: seqframe.Discretiser().fit(frame),
        "taxonomy": lambda: seqframe.mine(database, 2, taxonomy=tmp_path / "values.csv"),
        "to_frame": found.to_frame,
        "write parquet": lambda: seqframe.write(found, tmp_path / "other.parquet"),
        "load parquet": lambda: seqframe.load(tmp_path / "found.parquet"),
        "match": lambda: seqframe.match(found, database),
        "rules": lambda: seqframe.rules(found, database),
        "contrast": lambda: seqframe.contrast(found, database, labels),
        "generate": lambda: seqframe.generate("pathways"),
    }

    def outcome(task):
        try:
            task()
        except seqframe.SeqframeError as error:
            return "refused" if "spawn" in str(error) else str(error)
        return "works"

    outcomes = in_a_fork(
        lambda: {name: outcome(task) for name, task in (working | refused).items()}
    )
    assert outcomes == dict.fromkeys(working, "works") | dict.fromkeys(refused, "refused")


@on_linux
def test_only_a_fork_after_polars_has_worked_is_refused():
    script = f"""
import os, signal, polars
def read_in_a_fork():
    if not os.fork():
        signal.alarm(120)
        import seqframe
        try:
            print(len(seqframe.read({SHOP!r})), flush=True)
        except seqframe.SeqframeError as error:
            print("spawn" in str(error), flush=True)
        os._exit(0)
    os.wait()
read_in_a_fork()
polars.read_csv({SHOP!r})
read_in_a_fork()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == [str(len(seqframe.read(SHOP))), "True"], done.stderr


COMMANDS = [
    "mine 茶.csv --min-support 1 --statistics",
    "describe 茶.csv",
    "prepare 茶.csv",
    "show 茶.seqframe",
    "match 茶.seqframe 茶.csv",
    "rules 茶.seqframe 茶.csv",
    "contrast 茶.seqframe 茶.csv --groups groups.csv",
    "plugins",
    "explain 茶.csv --min-support 1 --contains 茶",
    "check max-length:limit=1 --questions 1 --item 茶 --algorithm auto --counting cobj",
    "new-plugin tea",
    "generate taxonomy",
    *(f"{name} --help" for name in cli.COMMANDS),
]


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_every_command_prints_to_a_narrow_encoding(tmp_path, monkeypatch, encoding):
    (tmp_path / "茶").mkdir()
    monkeypatch.chdir(tmp_path / "茶")
    Path("茶.csv").write_text("sequence,time,item\nя,1,茶\nя,2,🍰\nü,1,茶\nü,2,🍰\n", "utf-8")
    Path("groups.csv").write_text("sequence,group\nя,Ω\nü,é\n", "utf-8")
    seqframe.write(seqframe.mine("茶.csv", 1), "茶.seqframe")
    printed = {}
    for command in COMMANDS:
        output = io.TextIOWrapper(io.BytesIO(), encoding)
        with redirect_stdout(output), pytest.raises(SystemExit) as ended:
            cli.main(command.split())
        output.flush()
        printed[command] = output.buffer.getvalue()
        assert ended.value.code == 0 and printed[command], command
    assert "茶".encode() in printed["show 茶.seqframe"]
    # Click takes an ASCII stream for a misconfigured one, and writes UTF-8 to it.
    spelling = "茶".encode() if encoding == "ascii" else b"\\u8336"
    assert spelling in printed["describe 茶.csv"]
