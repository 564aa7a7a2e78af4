"""A live line on the terminal while a run lasts."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from seqframe.results.statistics import Statistics


@contextmanager
def showing_progress(statistics: Statistics) -> Iterator[None]:
    """Show a bar if standard error is a terminal. How much work is left cannot be known."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, ProgressColumn, TimeElapsedColumn
    from rich.text import Text

    from seqframe.jit import compiling

    class Status(ProgressColumn):
        def render(self, task: Any) -> Text:
            if compiling():
                return Text("compiling kernels, on first use only")
            total = statistics.total
            return Text(f"{total.reported:,} patterns, {total.counted:,} candidates counted")

    columns = BarColumn(20), TimeElapsedColumn(), Status()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        progress.add_task("", total=None)
        yield
