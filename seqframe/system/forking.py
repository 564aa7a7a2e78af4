"""Polars' threads do not survive `fork`, and a child that waits for them waits for ever."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from time import sleep

from seqframe.errors import SeqframeError

_FLAGS = 6  # This is their place in /proc/self/stat, after the program's name.
_FORKED_WITHOUT_EXEC = 0x40
_LONGEST_THREAD_NAME = 15
_LOOKS = 200
_PAUSE = 0.005  # seconds
_IMPORTED_BY = os.getpid()


def require_polars() -> None:
    """Raise if this process was forked from one that had started Polars' threads."""
    if sys.platform == "linux" and "polars" in sys.modules and _threads_are_lost(os.getpid()):
        raise SeqframeError(
            "This process was forked after Polars started its threads, so reading or making a "
            'table would hang. Start it with multiprocessing.get_context("spawn"), or read the '
            "data before the fork and pass on the Database."
        )


@cache
def _threads_are_lost(process: int) -> bool:
    if process == _IMPORTED_BY and not _forked():
        return False
    import polars as pl

    pl.thread_pool_size()  # This starts the threads, unless Polars believes that they run.
    first = f"{os.environ.get('POLARS_THREAD_NAME', 'polars')}-0"[:_LONGEST_THREAD_NAME]
    for _ in range(_LOOKS):
        names = _thread_names()
        if not names or first.encode() in names:  # Without /proc there is no telling.
            return False
        sleep(_PAUSE)  # A new thread takes its name only once it runs.
    return True


def _forked() -> bool:
    try:
        fields = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return False
    return bool(int(fields[_FLAGS]) & _FORKED_WITHOUT_EXEC)


def _thread_names() -> set[bytes]:
    names = set()
    for path in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):  # The thread has just ended.
            names.add(path.read_bytes().strip())
    return names
