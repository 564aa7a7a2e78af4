"""The one way in which kernels are compiled. Importing this module imports Numba."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils, event
from numba.extending import intrinsic

from seqframe.system.kernel_cache import KernelCache

__all__ = ["bare_kernel", "inlined", "kernel", "lowest_bit", "prefetch", "select"]


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first call, cache on disk, and release the GIL.

    It is compiled again when a helper or a constant that it uses changes, in whichever file.
    """
    return _compiled(function)


def bare_kernel(function: Callable[..., Any]) -> Any:
    """A kernel that allocates nothing, and so counts no references.

    Passing arrays to a helper in a hot loop is then free, where it otherwise costs atomic updates.
    """
    return _compiled(function, _nrt=False)


def _compiled(function: Callable[..., Any], **options: bool) -> Any:
    compiled = njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    with suppress(RuntimeError, OSError):  # No folder for the cache is writable.
        compiled._cache = KernelCache(function)
    return compiled


def inlined(function: Callable[..., Any]) -> Any:
    """A helper that only kernels call."""
    return njit(inline="always", error_model="numpy")(function)


@intrinsic
def prefetch(typer: Any, array: Any, index: Any) -> Any:
    """Ask the processor to fetch `array[index]` into its cache. No index can fault."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])

    return types.void(array, types.uint64), emit


@intrinsic
def lowest_bit(typer: Any, word: Any) -> Any:
    """The place of the lowest set bit of a uint64, or 64 if there is none."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.uint64(types.uint64), emit


@intrinsic
def select(typer: Any, condition: Any, chosen: Any, other: Any) -> Any:
    """`chosen if condition else other` for uint64s, where a branch would often be mispredicted."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        choice = builder.select(*arguments)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return types.uint64(types.boolean, types.uint64, types.uint64), emit


def compiling() -> bool:
    """Whether some thread is compiling a kernel now."""
    return _compilations.depth > 0


class _Compilations(event.Listener):
    depth = 0

    def on_start(self, happening: Any) -> None:
        self.depth += 1

    def on_end(self, happening: Any) -> None:
        self.depth -= 1


_compilations = _Compilations()
event.register("numba:compile", _compilations)
