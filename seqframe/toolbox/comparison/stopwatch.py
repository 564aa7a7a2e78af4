"""Time calls in another process, so that a time-out ends them and peak memory is theirs alone.

The process sends `_RUNNING` whenever the time limit starts afresh, `_PAUSED` while it does not
apply, and last the `Measurement`, or the error that shows the question itself to be wrong.
"""

from __future__ import annotations

import gc
import math
import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen
from threading import Event, Lock, Thread, Timer
from time import perf_counter
from typing import Any, Literal

import attrs
import cloudpickle
import psutil

from seqframe.errors import InputError, OptionError, SeqframeError, Stopped

Status = Literal["ok", "time-out", "stopped", "failed"]

_RUNNING, _PAUSED = "running", "paused"
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_WARM_UPS = 2  # the most calls that are discarded for loading or compiling kernels
_NEGLIGIBLE = 0.05  # a smaller share of a call, spent on that, is subtracted instead


@attrs.frozen
class Task:
    """The call to time, and what to keep of its last result."""

    call: Callable[[], Any]
    summarise: Callable[[Any], Any] = lambda result: None


@attrs.frozen
class Measurement:
    """The times of the calls that ended, and the process's peak memory in bytes."""

    status: Status
    seconds: tuple[float, ...] = ()
    memory: int | None = None
    summary: Any = None
    message: str = ""
    compiled: bool = False


class Stopwatch:
    """A process that times tasks. It starts when it is needed, and again after a failure."""

    def __init__(self) -> None:
        self._process: Popen[bytes] | None = None

    def measure(
        self,
        prepare: Callable[[], Task],
        repeats: int,
        limit: float | None,
        enough: float = math.inf,
    ) -> Measurement:
        """Time `repeats` calls of at most `limit` seconds each, or fewer that take `enough`."""
        try:
            request = cloudpickle.dumps((prepare, repeats, enough))
        except (pickle.PicklingError, TypeError) as error:
            raise OptionError(
                f"A part cannot be sent to another process: {error}. Let it hold options only."
            ) from None
        measurement = self._ask(request, limit)
        if measurement.compiled:  # the compiler's memory is in the peak, and now there is a cache
            self.close()
            measurement = self._ask(request, limit)
        if measurement.status != "ok":
            self.close()
        return measurement

    def close(self) -> None:
        """End the process, so that the next measurement starts with fresh memory."""
        if self._process is not None:
            kill(self._process.pid)
            self._process.communicate()
            self._process = None

    def _ask(self, request: bytes, limit: float | None) -> Measurement:
        if self._process is None:
            self._process = Popen(
                [sys.executable, "-c", _START, *sys.path], stdin=PIPE, stdout=PIPE
            )
        process, late = self._process, Event()
        assert process.stdin and process.stdout

        def time_out() -> None:
            late.set()
            kill(process.pid)

        reply: Any = _PAUSED
        try:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            while reply in (_RUNNING, _PAUSED):
                timer = Timer(limit or 0, time_out)
                if limit and reply == _RUNNING:
                    timer.start()
                try:
                    reply = pickle.load(process.stdout)
                finally:
                    timer.cancel()
        except (EOFError, OSError, pickle.UnpicklingError):
            if not late.is_set():
                return Measurement("failed", message=f"It ended with status {process.wait()}.")
        if late.is_set():
            return Measurement("time-out", message=f"It took more than {limit:g} s.")
        if isinstance(reply, Exception):
            raise reply
        return reply


def kill(pid: int) -> None:
    """End a process and all that it started."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in [*parent.children(recursive=True), parent]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def serve() -> None:
    """Be the timing process: answer each request on standard input."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a plugin prints must not be taken for a reply
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    Thread(target=_end_with, args=[psutil.Process(os.getppid())], daemon=True).start()

    def send(message: object) -> None:
        pickle.dump(message, replies)
        replies.flush()

    timer = _CallTimer(send)
    with suppress(EOFError):
        while request := pickle.load(sys.stdin.buffer):
            try:
                prepare, repeats, enough = pickle.loads(request)
                del request
                send(timer.measure(prepare(), repeats, enough))
            except (InputError, OptionError) as error:
                send(error)
            except Exception as error:
                status: Status = "stopped" if isinstance(error, Stopped) else "failed"
                message = str(error) if isinstance(error, SeqframeError) else repr(error)
                send(Measurement(status, message=message))


def _end_with(parent: psutil.Process) -> None:
    parent.wait()
    os._exit(1)


class _CallTimer:
    """Times calls, less the time for which Numba loads or compiles kernels."""

    def __init__(self, send: Callable[[object], None]) -> None:
        from numba.core import event

        class Listener(event.Listener):
            on_start = on_end = staticmethod(self._notice)

        self._send, self._lock = send, Lock()
        self._depth, self._lost, self._timing, self._compiled = 0, 0.0, False, False
        event.register("numba:compiler_lock", Listener())
        event.register("numba:compile", Listener())

    def measure(self, task: Task, repeats: int, enough: float) -> Measurement:
        gc.collect()
        _reset_peak_memory()
        seconds: list[float] = []
        warm_ups, self._compiled = 0, False
        while len(seconds) < repeats and sum(seconds) < enough:
            result = None  # free it before the next call
            result, taken = self._time(task.call)
            if self._lost > _NEGLIGIBLE * taken and warm_ups < _WARM_UPS:
                warm_ups += 1
            else:
                seconds.append(taken - self._lost)
        memory, compiled = _peak_memory(), self._compiled
        return Measurement("ok", tuple(seconds), memory, task.summarise(result), compiled=compiled)

    def _time(self, call: Callable[[], Any]) -> tuple[Any, float]:
        self._lost, self._timing = 0.0, True
        self._send(_RUNNING)
        began = perf_counter()
        try:
            return call(), perf_counter() - began
        finally:
            self._timing = False
            self._send(_PAUSED)

    def _notice(self, event: Any) -> None:
        with self._lock:
            self._compiled |= event.kind == "numba:compile"
            self._depth += 1 if event.is_start else -1
            if self._timing and self._depth == event.is_start:  # the outermost start or end
                self._lost += -perf_counter() if event.is_start else perf_counter()
                self._send(_PAUSED if event.is_start else _RUNNING)


def _reset_peak_memory() -> None:
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")


def _peak_memory() -> int:
    if sys.platform == "linux":  # where `ru_maxrss` starts at the parent's size
        return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    elif sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    else:
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
