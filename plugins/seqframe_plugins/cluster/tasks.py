"""What both ways of splitting need of Dask."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from seqframe import OptionError, Run, SeqframeError, Stopped

try:
    import distributed
except ImportError:
    raise OptionError('A cluster needs Dask. In the checkout, run pip install ".[dask]".') from None

_PATIENCE = 10  # seconds to wait for a scheduler or a first worker


def connect(address: str) -> Any:
    """A client of the scheduler at this address."""
    try:
        return distributed.Client(address, timeout=_PATIENCE)
    except (OSError, ValueError) as error:
        raise OptionError(f"No Dask scheduler answers at {address}: {error}") from None


def capacity(client: Any) -> tuple[list[dict[str, Any]], float]:
    """For each of the cluster's threads, the options that send a task there; and the least memory.

    Left to itself, Dask would run all tasks on the worker that holds their input.
    """
    if not isinstance(client, distributed.Client):
        raise OptionError(f"client is {client!r}, but it must be a dask.distributed.Client.")
    try:
        client.wait_for_workers(1, timeout=_PATIENCE)
    except TimeoutError:
        raise SeqframeError("The cluster has no workers. Start one with `dask worker`.") from None
    workers = client.scheduler_info(n_workers=-1)["workers"]
    memory = min((each["memory_limit"] or math.inf) / each["nthreads"] for each in workers.values())
    return [
        {"workers": [address], "allow_other_workers": True}
        for address, worker in workers.items()
        for _ in range(worker["nthreads"])
    ], memory


def place(client: Any, value: Any, **where: Any) -> Any:
    """A future of a local value. Unlike a scattered one, it outlives the loss of any worker."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(_itself, value, pure=False, **where)


def _itself(value: Any) -> Any:
    return value


def results(futures: list[Any], run: Run | None = None) -> Iterator[tuple[int, Any]]:
    """Each future's number and result, as they finish. The run's limits act meanwhile."""
    for number in _as_finished(futures, run):
        yield number, _result(futures[number])


def gather(futures: list[Any], run: Run | None = None) -> list[Any]:
    """All the results, in order. Of several errors, the earliest future's is raised."""
    finished: set[int] = set()
    gathered: list[Any] = []
    for number in _as_finished(futures, run):
        finished.add(number)
        while len(gathered) in finished:
            gathered.append(_result(futures[len(gathered)]))
    return gathered


def _as_finished(futures: list[Any], run: Run | None) -> Iterator[int]:
    numbers = {future: number for number, future in enumerate(futures)}
    finished: SimpleQueue[Any] = SimpleQueue()
    for future in futures:
        future.add_done_callback(finished.put)
    while numbers:
        if run is not None:
            run.check()
        with suppress(Empty):
            yield numbers.pop(finished.get(timeout=0.1))


def _result(future: Any) -> Any:
    try:
        return future.result()
    except distributed.KilledWorker:
        raise Stopped(
            "One task ended several workers in turn, most likely for lack of memory. "
            "Raise min_support or the workers' memory."
        ) from None
