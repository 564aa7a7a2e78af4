"""Output files that are whole or absent."""

from __future__ import annotations

import errno
import io
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TypeAlias

from seqframe.errors import SeqframeError, Stopped

Target: TypeAlias = str | os.PathLike[str] | None  # None and "-" are standard output

PARTIAL_SUFFIX = ".partial"


def is_stream(path: Target) -> bool:
    """Whether this is a pipe, a device or an open descriptor, which cannot be replaced."""
    if path is None or path == "-":
        return True
    descriptor = re.fullmatch(r"/dev/(stdout|stderr|fd/\d+)|/proc/\w+/fd/\d+", os.fspath(path))
    return bool(descriptor) or (os.path.exists(path) and not os.path.isfile(path))


def partial_of(path: Target) -> str | None:
    """Where a stopped run's patterns go, unless the output is a stream."""
    return None if path is None or is_stream(path) else os.fspath(path) + PARTIAL_SUFFIX


def is_partial(path: Target) -> bool:
    """Whether this is named as a stopped run's file."""
    return os.fspath(path or "").endswith(PARTIAL_SUFFIX)


def is_same(one: str | os.PathLike[str], other: str | os.PathLike[str]) -> bool:
    """Hard links count, and so do names that differ only in case, which many disks ignore."""
    with suppress(OSError):
        if os.path.samefile(one, other):
            return True
    return os.path.realpath(one).casefold() == os.path.realpath(other).casefold()


def check_writable(path: Target) -> None:
    """Refuse now a path that `whole` would refuse later."""
    if path is None or path == "-":
        return
    with _explained(path):
        _check_replaceable(path)
        if not is_stream(path):
            draft = _draft_of(path)
            draft.touch(exist_ok=False)
            draft.unlink()


@contextmanager
def whole(path: Target, *, keep_partial: bool = False) -> Iterator[IO[bytes]]:
    """A binary file that takes the place of `path` only once it is complete.

    With `keep_partial`, what was written before a stop or Ctrl-C becomes `FILE.partial`.
    """
    with _explained(path):
        if path is None or path == "-":
            yield from _standard_output()
            return
        _check_replaceable(path)
        if is_stream(path):
            with open(path, "ab") as file:
                yield file
            return
        draft = _draft_of(path)
        try:
            with draft.open("xb") as file:
                with suppress(FileNotFoundError):
                    shutil.copymode(path, draft)
                yield file
            draft.replace(os.path.realpath(path))
        except (Stopped, KeyboardInterrupt):
            if keep_partial and (partial := partial_of(path)):
                draft.replace(partial)
            raise
        finally:
            draft.unlink(missing_ok=True)


def _standard_output() -> Iterator[IO[bytes]]:
    sys.stdout.flush()
    if hasattr(sys.stdout, "buffer"):
        yield sys.stdout.buffer
    else:  # a notebook
        yield (held := io.BytesIO())
        sys.stdout.write(held.getvalue().decode(errors="replace"))
    sys.stdout.flush()


def _draft_of(path: str | os.PathLike[str]) -> Path:
    real = Path(os.path.realpath(path))
    return real.with_name(f"{real.name[:50]}.{os.urandom(4).hex()}.tmp")


def _check_replaceable(path: str | os.PathLike[str]) -> None:
    if os.path.isdir(path) or not os.path.basename(path):
        raise OSError(errno.EISDIR, "it is a folder")
    with suppress(FileNotFoundError):
        os.stat(path)  # a name that is too long, or links in a loop
        if not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, "it is read-only")


@contextmanager
def _explained(path: Target) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = "its folder does not exist" if error.errno == errno.ENOENT else error.strerror
        raise SeqframeError(
            f"Cannot write {'to standard output' if path is None else path}: "
            f"{str(cause or error).lower()}. Mend that, or choose another path."
        ) from None
