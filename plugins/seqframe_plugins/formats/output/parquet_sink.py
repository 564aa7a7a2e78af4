"""Stream frames into one Parquet file."""

from __future__ import annotations

import signal
import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from queue import Full, Queue
from typing import IO, Any

import polars as pl
from polars.io.plugins import register_io_source

from seqframe_plugins.formats.output import parquet_checksum as checksum

ROW_GROUP = 1 << 14


def sink_frames(
    frames: Iterable[pl.DataFrame],
    schema: pl.Schema,
    metadata: Callable[[], dict[str, str]],
    file: IO[bytes],
) -> None:
    """Polars pulls frames on a thread of its own. They are made on this one, for Ctrl-C."""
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
        return {**metadata(), checksum.KEY: checksum.BLANK}

    source = register_io_source(pull, schema=schema)  # type: ignore[arg-type]
    with ExitStack() as stack:
        stack.callback(relay.finish)  # after Ctrl-C too, once the pool has ended
        pool = stack.enter_context(ThreadPoolExecutor(1))
        sink = pool.submit(source.sink_parquet, relay, row_group_size=ROW_GROUP, metadata=notes)
        try:
            for frame in frames:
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


def reclaim_ctrl_c() -> None:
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
