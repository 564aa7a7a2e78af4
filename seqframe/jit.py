"""The one way in which kernels are compiled. Importing this module imports Numba."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils, errors
from numba.extending import intrinsic

from seqframe.system.compiler import with_deep_stack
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
    if compiled is function:  # NUMBA_DISABLE_JIT is set.
        return function
    with suppress(RuntimeError, OSError):  # No folder for the cache is writable.
        compiled._cache = KernelCache(function)
    compiled.compile = partial(with_deep_stack, compiled.compile)
    compiled.get_call_template = partial(_type_call, compiled.get_call_template)
    return compiled


def _type_call(template: Callable[..., Any], arguments: Any, keywords: Any) -> Any:
    """Type a call from another kernel. Numba alone compiles anew for each constant and width."""
    kinds = map(types.unliteral, arguments)
    widened = tuple(types.int64 if kind == types.int32 else kind for kind in kinds)
    with suppress(errors.NumbaError):  # It may need a constant, as to index a mixed tuple.
        return template(widened, keywords)
    return template(arguments, keywords)


def sparing(function: Any, small: bool) -> Any:
    """A kernel, or for a small job its Python source, which is done before it could compile."""
    spared = small and getattr(function, "signatures", None) == []
    return function.py_func if spared else function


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
