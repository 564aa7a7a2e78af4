"""A run's one pool of threads. The calling thread works too, so Ctrl-C reaches it.

`ThreadPoolExecutor` would not do: Python waits for its threads at exit, and those of a stream that
nobody reads to the end wait for ever.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from threading import Condition, Thread, get_ident
from typing import Any, TypeVar

import attrs

Task = TypeVar("Task")

_PATIENCE = 0.1  # seconds; once Polars is imported, a wait with no time-out ignores Ctrl-C


@attrs.define(eq=False)
class _Job:
    """One call of `drain`."""

    stack: list[Any]
    work: Callable[[Any], Iterable[Any]]
    on_error: Callable[[], None]
    busy: set[int] = attrs.Factory(set)  # the threads that are doing one of its tasks
    errors: list[BaseException] = attrs.Factory(list)
    helpers: list[Thread] = attrs.Factory(list)  # only an outermost job has any

    @property
    def ready(self) -> bool:
        return bool(self.stack) and not self.errors

    @property
    def ended(self) -> bool:
        return bool(self.errors) or not (self.stack or self.busy)


class Workers:
    """The outermost job owns the threads and ends them. Jobs within it share those threads."""

    def __init__(self) -> None:
        self._jobs: list[_Job] = []
        self._changed = Condition()

    @property
    def tasks(self) -> int:
        """How many of the outermost job's tasks are waiting or being done."""
        return sum(len(job.stack) + len(job.busy) for job in self._jobs[:1])

    def drain(
        self,
        tasks: Iterable[Task],
        work: Callable[[Task], Iterable[Task]],
        threads: int,
        on_error: Callable[[], None] = lambda: None,
    ) -> None:
        """Do the tasks and all that `work` yields, last first. Raise the first error."""
        job = _Job(list(tasks), work, on_error)
        try:
            with self._changed:
                outermost = not self._jobs
                job.helpers = [
                    Thread(target=self._serve, args=(job, self._jobs), name="seqframe", daemon=True)
                    for _ in range(threads - 1 if outermost else 0)
                ]
                self._jobs.append(job)
                self._call_for_help(job)
            # A caller within a job may hold a lock that other jobs need, so it does only its own.
            self._serve(job, self._jobs if outermost else [job])
            with self._changed:
                while job.busy:
                    self._changed.wait(_PATIENCE)
            for helper in filter(Thread.is_alive, job.helpers):
                helper.join()
        finally:
            with self._changed:
                self._jobs.remove(job)
        if job.errors:
            job.stack.clear()
            raise job.errors[0]

    def _serve(self, own: _Job, jobs: list[_Job]) -> None:
        """Do the tasks of these jobs, the newest job first, until `own` has ended."""
        while True:
            job = own
            try:
                with self._changed:
                    while not own.ended and not any(each.ready for each in jobs):
                        self._changed.wait(_PATIENCE)
                    if own.ended:
                        return
                    job = next(each for each in reversed(jobs) if each.ready)
                    job.busy.add(get_ident())
                    tasks = job.work(job.stack.pop())
                for task in tasks:
                    with self._changed:
                        job.stack.append(task)
                        self._call_for_help(job)
                    del task  # A finished task may hold much memory.
                self._leave(job)
            except BaseException as error:
                with self._changed:
                    job.errors.append(error)
                self._leave(job)
                job.on_error()

    def _call_for_help(self, job: _Job) -> None:
        """Start or wake the other threads. A lone task is done sooner by the one that made it."""
        if len(job.stack) > 1:
            for helper in self._jobs[0].helpers:
                if helper.ident is None:
                    helper.start()
            self._changed.notify_all()

    def _leave(self, job: _Job) -> None:
        with self._changed:
            job.busy.discard(get_ident())
            if job.ended:
                self._changed.notify_all()
