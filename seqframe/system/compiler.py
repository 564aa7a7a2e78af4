"""What makes Numba's compiler quicker, without changing the machine code that it makes."""

from __future__ import annotations

import gc
from collections.abc import Callable
from typing import Any

from numba.core import event

_FRAME_WORDS = 1 << 15


def with_deep_stack(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function that nests deeply, from a frame that makes Python reserve one large stack.

    Python otherwise maps and unmaps a small piece of stack whenever a call crosses the end of the
    last piece. If that is a call in a hot loop, it can double the time that a kernel compiles in.
    """
    return function(*arguments)


with_deep_stack.__code__ = with_deep_stack.__code__.replace(co_stacksize=_FRAME_WORDS)


def compiling() -> bool:
    """Whether some thread is compiling a kernel now."""
    return _compilations.depth > 0


class _Compilations(event.Listener):
    """Pauses the garbage collector meanwhile. Numba compiles under one lock, so the calls nest."""

    depth = 0
    was_collecting = False

    def on_start(self, happening: Any) -> None:
        if not self.depth:
            self.was_collecting = gc.isenabled()
            gc.disable()
        self.depth += 1

    def on_end(self, happening: Any) -> None:
        self.depth -= 1
        if not self.depth and self.was_collecting:
            gc.enable()


_compilations = _Compilations()
event.register("numba:compile", _compilations)
