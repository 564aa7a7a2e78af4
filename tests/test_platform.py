"""What seqframe must not assume of the machine: its disk, processes, console and containers."""

import errno
import importlib
import sys

import pytest
from numba.core import caching

from seqframe import kernel_cache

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
