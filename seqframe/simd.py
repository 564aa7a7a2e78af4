"""Vector operations for kernels, which Numba's loop vectoriser does not find by itself.

LLVM lowers them to whatever the processor has. None checks bounds: pad what they read.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

__all__ = [
    "add_bits",
    "add_where",
    "at_least_64",
    "bit_counters",
    "bit_sums",
    "equal_32",
    "having_16",
    "spread_4",
    "store_counters",
]

_WORD = ir.IntType(64)
_BYTES = ir.VectorType(ir.IntType(8), 64)
_SUMS = ir.VectorType(ir.IntType(32), 64)


def _vector_at(context: Any, builder: Any, array: Any, value: Any, at: Any, lanes: int) -> Any:
    data = context.make_array(array)(context, builder, value).data
    vector = ir.VectorType(context.get_data_type(array.dtype), lanes)
    return builder.bitcast(builder.gep(data, [at]), vector.as_pointer()), vector


def _splat(builder: Any, vector: Any, value: Any) -> Any:
    first = builder.insert_element(vector(None), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, vector.count)(None))


def _lanes_where(lanes: int, test: Callable[[Any, Any, Any], Any]) -> Any:
    """`f(array, at, value)`: a word whose bit `i` says if `array[at + i]` passes the test."""

    @intrinsic
    def where(typer: Any, array: Any, at: Any, value: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pointer, vector = _vector_at(context, builder, array, arguments[0], arguments[1], lanes)
            spread = _splat(builder, vector, arguments[2])
            passed = test(builder, builder.load(pointer, align=1, typ=vector), spread)
            return builder.zext(builder.bitcast(passed, ir.IntType(lanes)), _WORD)

        return types.uint64(array, types.uint64, array.dtype), emit

    return where


equal_32 = _lanes_where(32, lambda b, lanes, value: b.icmp_unsigned("==", lanes, value))
at_least_64 = _lanes_where(64, lambda b, lanes, value: b.icmp_unsigned(">=", lanes, value))
having_16 = _lanes_where(
    16, lambda b, lanes, bits: b.icmp_unsigned("==", b.and_(lanes, bits), bits)
)


def _zeroed(vector: Any) -> Any:
    """`f()`: 64 counters at zero, which live in registers."""

    @intrinsic
    def zeroed(typer: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            counters = cgutils.alloca_once(builder, vector)
            builder.store(vector(None), counters)
            return builder.bitcast(counters, cgutils.voidptr_t)

        return types.voidptr(), emit

    return zeroed


bit_counters = _zeroed(_BYTES)  # of 8 bits each, for `add_bits`
bit_sums = _zeroed(_SUMS)  # of 32 bits each, for `add_where`


def _load(builder: Any, counters: Any, vector: Any) -> tuple[Any, Any]:
    """A typed pointer to the counters, and their values."""
    pointer = builder.bitcast(counters, vector.as_pointer())
    return pointer, builder.load(pointer, typ=vector)


def _masks(builder: Any, word: Any, vector: Any) -> Any:
    """Lane `i` is all ones if bit `i` of the word is set, and else zero."""
    return builder.sext(builder.bitcast(word, ir.VectorType(cgutils.bool_t, 64)), vector)


@intrinsic
def add_bits(typer: Any, counters: Any, word: Any) -> Any:
    """Add bit `i` of the word to counter `i`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, before = _load(builder, arguments[0], _BYTES)
        builder.store(builder.sub(before, _masks(builder, arguments[1], _BYTES)), pointer)

    return types.void(counters, types.uint64), emit


@intrinsic
def add_where(typer: Any, sums: Any, word: Any, amount: Any) -> Any:
    """Add the amount to sum `i` if bit `i` of the word is set."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, before = _load(builder, arguments[0], _SUMS)
        masks = _masks(builder, arguments[1], _SUMS)
        amounts = builder.and_(masks, _splat(builder, _SUMS, arguments[2]))
        builder.store(builder.add(before, amounts), pointer)

    return types.void(sums, types.uint64, types.uint32), emit


@intrinsic
def store_counters(typer: Any, counters: Any, array: Any) -> Any:
    """Write counters or sums to an array of 64 numbers of their width."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        target, vector = _vector_at(context, builder, array, arguments[1], _WORD(0), 64)
        _, values = _load(builder, arguments[0], vector)
        builder.store(values, target, align=1)

    return types.void(counters, array), emit


@intrinsic
def spread_4(
    typer: Any, target: Any, at: Any, source: Any, start: Any, mask: Any, base: Any
) -> Any:
    """For `i` below 4, `target[at + i] = (source[start + i] & mask) + base + (i << 38)`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        into, wide = _vector_at(context, builder, target, arguments[0], arguments[1], 4)
        pointer, narrow = _vector_at(context, builder, source, arguments[2], arguments[3], 4)
        values = builder.zext(builder.load(pointer, align=1, typ=narrow), wide)
        values = builder.and_(values, _splat(builder, wide, arguments[4]))
        values = builder.add(values, _splat(builder, wide, arguments[5]))
        builder.store(builder.add(values, wide([i << 38 for i in range(4)])), into, align=1)

    word = types.uint64
    return types.void(target, word, source, word, word, word), emit
