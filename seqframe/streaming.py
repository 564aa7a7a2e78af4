"""Hand out a run's patterns as they are found, in memory that does not grow with the answer."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, Queue
from threading import Lock, Thread

import numpy as np

from seqframe.arrays import Codes, Counts, Mask, offsets
from seqframe.batch import Batch
from seqframe.engine import Sink
from seqframe.patterns import Patterns
from seqframe.run import Run
from seqframe.workers import PATIENCE

_STEPS = 1 << 20  # about how many items a batch of the stream holds


def batches(run: Run, search: Callable[[Sink], None], **details: object) -> Iterator[Patterns]:
    """Search on other threads, which wait while the reader lags. Errors follow the last batch."""
    queue: Queue[Patterns | BaseException | None] = Queue(maxsize=2)
    pending: list[tuple[Codes, Counts]] = []
    lock = Lock()
    room = run.budget.max_patterns

    def flush() -> None:
        nonlocal room
        sizes = np.repeat([steps.shape[1] for steps, _ in pending], [len(c) for _, c in pending])
        steps = np.concatenate([steps.ravel() for steps, _ in pending])
        counts = np.concatenate([counts for _, counts in pending])
        pending.clear()
        patterns = Patterns.from_steps(
            run.database.names, offsets(sizes), steps, counts, run.counting.baseline, **details
        )[:room]
        room = None if room is None else room - len(patterns)
        queue.put(patterns)

    def add(batch: Batch, counts: Counts, reported: Mask | None) -> None:
        rows = max(1, _STEPS // batch.size)
        for low in range(0, len(batch), rows):
            some = slice(low, low + rows)
            steps = (batch if len(batch) <= rows else batch[some]).steps
            chosen = slice(None) if reported is None else reported[some]
            with lock:
                pending.append((steps[chosen], counts[some][chosen]))
                if sum(steps.size for steps, _ in pending) >= _STEPS or len(pending) > 500:
                    flush()

    def produce() -> None:
        outcome = None
        try:
            pending.append((np.empty((0, 1), np.int32), np.empty(0, np.int64)))
            try:
                search(add)
            finally:
                if pending:
                    flush()
        except BaseException as error:
            outcome = error
        queue.put(outcome)

    producer = Thread(target=produce, name="seqframe", daemon=True)
    producer.start()
    try:
        while True:
            try:
                found = queue.get(timeout=PATIENCE)
            except Empty:
                continue
            if isinstance(found, BaseException):
                raise found
            if found is None:
                return
            yield found
    finally:
        run.abort()
        while producer.is_alive():
            with suppress(Empty):
                queue.get_nowait()
            producer.join(0.005)
