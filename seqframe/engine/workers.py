"""Threads that share a stack of work. The calling thread works too, so Ctrl-C reaches it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from threading import Condition, Thread
from typing import TypeVar

Task = TypeVar("Task")

_PATIENCE = 0.1  # seconds; once Polars is imported, a wait with no time-out ignores Ctrl-C


def drain(
    first: Task,
    work: Callable[[Task], Iterable[Task]],
    threads: int,
    on_error: Callable[[], None],
) -> None:
    """Do `first` and every task that `work` yields, newest first. Raise the first error."""
    stack = [first]
    errors: list[BaseException] = []
    changed = Condition()
    unfinished = 1

    def serve() -> None:
        nonlocal unfinished
        try:
            while True:
                with changed:
                    while unfinished and not stack and not errors:
                        changed.wait(_PATIENCE)
                    if errors or not stack:
                        return
                    tasks = work(stack.pop())
                for task in tasks:
                    with changed:
                        stack.append(task)
                        unfinished += 1
                        changed.notify()
                    del task  # a finished task may hold much memory
                with changed:
                    unfinished -= 1
                    if not unfinished:
                        changed.notify_all()
        except BaseException as error:
            with changed:
                errors.append(error)
                changed.notify_all()
            on_error()

    helpers = [Thread(target=serve, name="seqframe", daemon=True) for _ in range(threads - 1)]
    for helper in helpers:
        helper.start()
    serve()
    for helper in helpers:
        helper.join()
    if errors:
        stack.clear()
        raise errors[0]
