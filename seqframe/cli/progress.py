"""A live line on the terminal while a run or an analysis lasts."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from seqframe.results.statistics import Statistics


def showing_progress(statistics: Statistics) -> AbstractContextManager[None]:
    """Show a run's work. How much of it is left cannot be known."""

    def status() -> tuple[str, int, int]:
        total = statistics.total
        return f"{total.reported:,} patterns, {total.counted:,} candidates counted", 0, 0

    return _showing(status)


@contextmanager
def showing_rounds() -> Iterator[None]:
    """Show how many of its rounds an analysis has done."""
    from seqframe.toolbox.pace import WATCHED, Progress

    progress = Progress()

    def status() -> tuple[str, int, int]:
        text = f"{progress.done:,} of {progress.total:,} {progress.rounds}"
        return text if progress.total else "", progress.done, progress.total

    token = WATCHED.set(progress)
    try:
        with _showing(status):
            yield
    finally:
        WATCHED.reset(token)


@contextmanager
def _showing(status: Callable[[], tuple[str, int, int]]) -> Iterator[None]:
    """Show a bar if standard error is a terminal. `status` gives a text, a part and its whole."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress, ProgressColumn, TimeElapsedColumn
    from rich.progress_bar import ProgressBar
    from rich.text import Text

    from seqframe.system.compiler import compiling

    class Bar(ProgressColumn):
        def render(self, task: Any) -> ProgressBar:
            _, done, total = status()
            return ProgressBar(total or None, done, width=20, animation_time=task.get_time())

    class Status(ProgressColumn):
        def render(self, task: Any) -> Text:
            return Text("compiling kernels, on first use only" if compiling() else status()[0])

    columns = Bar(), TimeElapsedColumn(), Status()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        progress.add_task("", total=None)
        yield
