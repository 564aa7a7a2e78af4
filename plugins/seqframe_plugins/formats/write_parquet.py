"""Stream batches into one Parquet file."""

from __future__ import annotations

import json
import signal
import zlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import chain
from queue import Full, Queue
from typing import IO, Any

import polars as pl
from polars.io.plugins import register_io_source

from seqframe import Patterns
from seqframe.results.frames import item_type, nested_frames, nested_schema
from seqframe.system.forking import require_polars
from seqframe.writing import checksum
from seqframe.writing.storage import PARQUET_KEY, Header

ROW_GROUP = 1 << 14


def write_parquet(batches: Iterable[Patterns], file: IO[bytes]) -> None:
    """Polars pulls frames on a thread of its own. The batches are made on this one, for Ctrl-C."""
    require_polars()
    _reclaim_ctrl_c()
    header = Header()
    batches = header.passing(batches)
    first = next(batches, header.first)
    relay: Any = _Relay(file)
    waiting: Queue[pl.DataFrame | None] = Queue(2)

    def pull(*_: object) -> Iterable[pl.DataFrame]:
        while (frame := waiting.get()) is not None:
            yield frame

    def push(frame: pl.DataFrame | None) -> None:
        while not sink.done():
            with suppress(Full):
                return waiting.put(frame, timeout=0.05)

    def notes(_: object) -> dict[str, str]:
        """Polars asks for these when only the footer is left to write."""
        relay.footer = bytearray()
        fields = {**header.fields(), "items_as_json": item_type(first.names) is None}
        return {PARQUET_KEY: json.dumps(fields), checksum.KEY: checksum.BLANK}

    source = register_io_source(pull, schema=nested_schema(first))  # type: ignore[arg-type]
    with ExitStack() as stack:
        stack.callback(relay.finish)  # after Ctrl-C too, once the pool has ended
        pool = stack.enter_context(ThreadPoolExecutor(1))
        sink = pool.submit(source.sink_parquet, relay, row_group_size=ROW_GROUP, metadata=notes)
        try:
            for frame in nested_frames(chain([first], batches)):
                push(frame)
                if sink.done():
                    break
        finally:
            push(None)
            with suppress(Full):  # a sink that failed may still be waiting for a frame
                waiting.put_nowait(None)
    if relay.error:
        raise relay.error
    sink.result()


def _reclaim_ctrl_c() -> None:
    """Put Python's handler back over that of Polars, which would leave the file with no footer."""
    with suppress(ValueError, TypeError):  # not the main thread, or not Python's handler
        signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))


class _Relay:
    """Sums the bytes on their way to the file, and holds back the footer that gets the sum.

    It keeps the file's own error, such as a full disk, which Polars would turn into text.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._crc = 0
        self.footer: bytearray | None = None
        self.error: OSError | None = None

    def write(self, data: bytes) -> int:
        if self.footer is not None:
            self.footer += data
            return len(data)
        self._crc = zlib.crc32(data, self._crc)
        try:
            return self._file.write(data)
        except OSError as error:
            self.error = error
            raise

    def flush(self) -> None:
        """The file's owner flushes it."""

    def finish(self) -> None:
        if self.footer:
            self._file.write(checksum.sealed(bytes(self.footer), self._crc))
