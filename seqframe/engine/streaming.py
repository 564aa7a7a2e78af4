"""Hand out a run's patterns as they are found, in memory that does not grow with the answer."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from queue import Empty, Queue
from threading import Lock, Thread
from time import monotonic
from typing import Any

import numpy as np

from seqframe.arrays import Array, Codes, Counts, Mask, offsets
from seqframe.batch import Batch
from seqframe.engine.collector import finished
from seqframe.engine.loop import Sink
from seqframe.engine.run import Run
from seqframe.results.patterns import Patterns

_STEPS = 1 << 20  # about how many items a batch of the stream holds
_SECONDS = 1.0  # a slow run sends what it has this often
_PATIENCE = 0.005  # seconds between looks at whether the search has ended


def batches(run: Run, search: Callable[[Sink], None], **details: Any) -> Iterator[Patterns]:
    """Search on other threads, which wait while the reader lags. Errors follow the last batch."""
    packer = _Packer(run, details)
    errors: list[BaseException] = []

    def produce() -> None:
        try:
            try:
                search(packer.add)
            finally:
                packer.flush()
        except BaseException as error:
            errors.append(error)

    producer = Thread(target=produce, name="seqframe", daemon=True)

    def remaining() -> Iterator[Patterns]:
        while producer.is_alive() or not packer.queue.empty():
            with suppress(Empty):
                yield packer.queue.get(timeout=_PATIENCE)

    producer.start()
    try:
        yield from remaining()
    except KeyboardInterrupt:
        run.abort()
        yield from remaining()
        raise
    finally:
        run.abort()
        deque(remaining(), maxlen=0)
    if errors:
        raise errors.pop()


class _Packer:
    """The engine's sink for a stream. It sends at least one batch, so that a file gets a header."""

    def __init__(self, run: Run, details: dict[str, Any]) -> None:
        self.queue: Queue[Patterns] = Queue(maxsize=2)
        self._run, self._details = run, details
        self._room = run.budget.max_patterns
        none = {name: np.empty(0) for name in run.measures}
        self._pending: list[tuple[Codes, Counts, dict[str, Array]]] = [
            (np.empty((0, 1), np.int32), np.empty(0, np.int64), none)
        ]
        self._steps, self._due = 0, monotonic() + _SECONDS
        self._lock = Lock()

    def add(
        self, batch: Batch, counts: Counts, reported: Mask | None, measures: Mapping[str, Array]
    ) -> None:
        rows = max(1, _STEPS // batch.size)
        for low in range(0, len(batch), rows):
            some = slice(low, low + rows)
            chosen = slice(None) if reported is None else reported[some]
            steps = (batch if len(batch) <= rows else batch[some]).steps[chosen]
            own = {name: values[some][chosen] for name, values in measures.items()}
            with self._lock:
                self._pending.append((steps, counts[some][chosen], own))
                self._steps += steps.size
                if self._steps >= _STEPS or monotonic() > self._due:
                    self.flush()

    def flush(self) -> None:
        if not self._pending:
            return
        run = self._run
        matrices, counts, measured = zip(*self._pending, strict=True)
        sizes = np.repeat([each.shape[1] for each in matrices], [len(each) for each in matrices])
        measures = {name: np.concatenate([own[name] for own in measured]) for name in run.measures}
        patterns = Patterns.from_steps(
            run.database.names, offsets(sizes), np.concatenate(matrices, axis=None),
            np.concatenate(counts), run.counting.baseline, measures=measures, **self._details,
        )  # fmt: skip
        patterns = finished(run, patterns[: self._room])
        if self._room is not None:
            self._room -= len(patterns)
        self.queue.put(patterns)
        self._pending, self._steps, self._due = [], 0, monotonic() + _SECONDS
