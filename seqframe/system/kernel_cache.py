"""Numba's cache on disk, made to notice changes in other files and to survive damage.

Numba alone looks only at the file that defines a kernel, and raises if it cannot read or write.
"""

from __future__ import annotations

import hashlib
import pickle
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from enum import EnumMeta
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types
from numba.core import caching, config, serialize, sigutils
from numba.core.runtime import rtsys
from numba.cpython import hashing  # noqa: F401  It defines symbols that machine code may need.

_LIBRARIES = {"numba", "llvmlite", "numpy", *sys.stdlib_module_names}
_COMPILER = str(Path(__file__).parents[1] / "jit.py")
_ADDRESS = re.compile(r" at 0x\w+")


class KernelCache(caching.FunctionCache):
    """One kernel's machine code. Whatever cannot be loaded is compiled again."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import all that it can compile, and SciPy: half a second in all."""
        with suppress(Exception):  # Unpickling a damaged file can raise anything.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        facts = [_source_digest(_COMPILER), str(config.BOUNDSCHECK)]
        arguments, _ = sigutils.normalize_signature(signature)
        facts += _field_names(arguments)
        facts += _facts(self._py_func, seen=set())
        fingerprint = hashlib.sha256("\n".join(facts).encode()).hexdigest()
        return super()._index_key(signature, codegen), fingerprint


class _CheckedFiles(caching.IndexDataCacheFile):
    """Data files with a checksum that covers their key too.

    Numba writes the index first and reuses file names. After a failed write or a race, the index
    can therefore name a sound file that holds other code.
    """

    def save(self, key: Any, data: Any) -> None:
        payload = serialize.dumps(data)
        super().save(key, (_checksum(key, payload), payload))

    def load(self, key: Any) -> Any:
        stored = super().load(key)
        if stored is None:
            return None
        checksum, payload = stored
        return pickle.loads(payload) if checksum == _checksum(key, payload) else None

    def _load_index(self) -> Any:
        with suppress(Exception):  # The next save replaces a damaged index.
            return dict(super()._load_index())
        return {}


def _checksum(key: Any, payload: bytes) -> int:
    return zlib.crc32(payload, zlib.crc32(repr(key).encode()))


def _field_names(kinds: Any) -> Iterator[str]:
    """The fields of the named tuples among these types, whose order Numba's own key ignores."""
    for kind in kinds:
        if isinstance(kind, types.BaseTuple):
            yield from getattr(kind, "fields", ())
            yield from _field_names(kind.types)


def _facts(value: Any, seen: set[Any]) -> Iterator[str]:
    """Text that changes whenever the machine code made from this value would."""
    if isinstance(value, int | float | str | np.generic):
        yield repr(value)
    elif isinstance(value, tuple):
        yield f"{len(value)} values {getattr(value, '_fields', '')}"
        for member in value:
            yield from _facts(member, seen)
    elif isinstance(value, set | frozenset):
        yield from sorted(map(repr, value))
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, CodeType):
        yield f"{value.co_code.hex()} {value.co_names}"
        yield from _facts(value.co_consts, seen)
    elif isinstance(value, ModuleType):
        yield value.__name__
    elif isinstance(value, EnumMeta):
        yield repr(list(value))
    elif isinstance(value, type):
        yield f"{value} {getattr(value, '_fields', '')}"
    elif hasattr(value, "__wrapped__"):  # It is a kernel, an inlined helper or an intrinsic.
        yield repr(sorted(getattr(value, "targetoptions", {}).items()))
        yield from _facts(value.__wrapped__, seen)
    elif isinstance(value, FunctionType) and not _in_library(value.__module__):
        yield from _function_facts(value, seen)
    else:
        yield _ADDRESS.sub("", repr(value))


def _function_facts(function: FunctionType, seen: set[Any]) -> Iterator[str]:
    yield function.__qualname__
    if function in seen:
        return
    seen.add(function)
    code = function.__code__
    yield _source_digest(code.co_filename)
    # The loaded code counts too, because the file may have changed since it was imported.
    yield from _facts(code, seen)
    yield from _facts(function.__defaults__, seen)
    for cell in function.__closure__ or ():
        yield from _facts(cell.cell_contents, seen)
    for value in _globals_of(function):
        yield from _facts(value, seen)


def _globals_of(function: FunctionType) -> Iterator[Any]:
    """The values that a function names, either directly or as attributes of a module."""
    names = dict.fromkeys(_names(function.__code__))
    values = [function.__globals__[name] for name in names if name in function.__globals__]
    opened = set()
    while values:
        value = values.pop()
        yield value
        if isinstance(value, ModuleType) and value not in opened:
            opened.add(value)
            if not _in_library(value.__name__):
                values += [getattr(value, name) for name in names if hasattr(value, name)]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _in_library(module: str | None) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES


@cache
def _source_digest(path: str) -> str:
    try:
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    except OSError:  # A notebook's cell has no file.
        return ""
