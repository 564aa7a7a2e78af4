"""An output file is whole or absent."""

import errno
import io
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

import seqframe
from seqframe import Patterns, SeqframeError, Stopped
from seqframe.cli import main
from seqframe_plugins.formats.output.parquet import ParquetFormat

FORMATS = ["csv", "jsonl", "parquet", "seqframe"]
ONE = Patterns.from_elements(["a -> b"])
CSV = 'pattern,count,support\n"<a b>",0,\n'
PRELUDE = "import seqframe; one = seqframe.Patterns.from_elements(['a -> b'])\n"

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs pipes, links and signals")


def python(code, *arguments, **options):
    return subprocess.Popen([sys.executable, "-c", PRELUDE + code, *map(str, arguments)], **options)


def failing(error):
    yield ONE
    yield ONE
    raise error


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_failure_leaves_the_earlier_file(tmp_path, suffix):
    (path := tmp_path / f"out.{suffix}").write_text("earlier")
    with pytest.raises(ZeroDivisionError):
        seqframe.write(failing(ZeroDivisionError()), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("earlier", [path])


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("stop", [Stopped, KeyboardInterrupt])
def test_a_stopped_stream_is_kept_apart(tmp_path, suffix, stop):
    (path := tmp_path / f"out.{suffix}").write_text("earlier")
    with pytest.raises(stop):
        seqframe.write(failing(stop()), path)
    assert path.read_text() == "earlier"
    assert len(seqframe.load(f"{path}.partial")) == 2


def test_no_room_for_the_file(tmp_path):
    code = """
import resource, sys
sys.dont_write_bytecode = True  # the limit would cut it short
resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))
for path in sys.argv[1:]:
    try:
        seqframe.write(one, path)
    except seqframe.SeqframeError as error:
        print(error)
"""
    paths = [tmp_path / f"out.{suffix}" for suffix in FORMATS]
    for path in paths:
        path.write_text("earlier")
    said = python(code, *paths, stdout=subprocess.PIPE, text=True).communicate()[0].splitlines()
    assert [line.split(". ")[0] for line in said] == [
        f"Cannot write {path}: file too large" for path in paths
    ]
    assert {path: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(
        paths, "earlier"
    )


def test_parquet_stops_taking_batches_when_the_disk_is_full():
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "full")

    many = Patterns.from_elements([[n] for n in range(20_000)])
    batches = iter([many] * 1000)
    with pytest.raises(OSError, match="full"):
        ParquetFormat().write_patterns(batches, Full())
    assert next(batches, None) is not None


def test_a_killed_process_leaves_the_earlier_file(tmp_path):
    code = """
import os, signal, sys
def batches():
    yield from [one] * 100
    os.kill(os.getpid(), signal.SIGKILL)
seqframe.write(batches(), sys.argv[1])
"""
    (path := tmp_path / "out.csv").write_text("earlier")
    assert python(code, path).wait() == -9
    assert path.read_text() == "earlier"


def test_ctrl_c_leaves_a_parquet_file_that_opens(tmp_path):
    code = """
import itertools, os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
def batches():
    for number in itertools.count():
        if number == 10:
            os.kill(os.getpid(), signal.SIGINT)
        yield one
seqframe.write(batches(), sys.argv[1])
"""
    assert python(code, tmp_path / "out.parquet", stderr=subprocess.DEVNULL).wait() != 0
    assert len(seqframe.load(tmp_path / "out.parquet.partial")) == 10


def test_a_link_and_the_mode_survive(tmp_path):
    (real := tmp_path / "real").write_text("earlier")
    real.chmod(0o600)
    (link := tmp_path / "link.csv").symlink_to(real)
    seqframe.write(ONE, link)
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, CSV, 0o600)


def test_a_named_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.csv")
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit(pipe.read_text)
        seqframe.write(ONE, pipe)
    assert (received.result(), pipe.is_fifo()) == (CSV, True)


def test_dev_stdout_appends_where_the_shell_does(tmp_path):
    (log := tmp_path / "log").write_text("earlier\n")
    with log.open("a") as file:
        python("seqframe.write(one, '/dev/stdout', 'csv')", stdout=file).wait()
    assert log.read_text() == f"earlier\n{CSV}"


@pytest.mark.parametrize("format", ["table", "parquet"])
def test_a_closed_pipe_ends_quietly(format):
    code = f"""
from seqframe.cli.flags.output import PatternOutput
PatternOutput(None, {format!r}).write([one] * 10)
"""
    reading, writing = os.pipe()
    os.close(reading)
    process = python(code, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (process.communicate()[1], process.returncode) == (b"", 0)


@pytest.mark.parametrize("flag", ["-o", "--report"])
@pytest.mark.parametrize(("path", "cause"), [("no/out.csv", "does not exist"), (".", "a folder")])
def test_an_unwritable_path_is_refused_before_the_data_is_read(tmp_path, flag, path, cause):
    arguments = ["mine", "absent.csv", "--min-support", "2", flag, str(tmp_path / path)]
    ran = CliRunner().invoke(main, arguments)
    assert ran.exit_code == 1 and cause in ran.stderr
    with pytest.raises(SeqframeError, match=cause):
        seqframe.write(ONE, tmp_path / path, "csv")
