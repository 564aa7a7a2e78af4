"""The array types that pass between the core and its plugins."""

from __future__ import annotations

from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "Array",
    "Codes",
    "Counts",
    "Mask",
    "Word",
    "gather",
    "offsets",
    "owners",
    "pair_keys",
    "pieces",
    "totals",
    "usable",
]

Array: TypeAlias = NDArray[Any]
Codes: TypeAlias = NDArray[np.int32]  # items, steps, events and rows
Counts: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]
Word: TypeAlias = Any  # a kernel's 64-bit integer, which Numba types by itself


def usable(values: Any, dtype: type[np.generic]) -> Array:
    """The values as the one kind of array that kernels are compiled for, copied only if need be."""
    array = np.asarray(values, dtype, order="C")
    return array if array.flags.writeable else array.copy()


def offsets(sizes: Array) -> Counts:
    """Where each of several lists starts when they are laid end to end, and where the last ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def pieces(starts: Array, budget: int) -> list[tuple[int, int]]:
    """Cut lists with these `offsets` into runs (low, high) of about `budget` entries each."""
    rows, total = len(starts) - 1, int(starts[-1] - starts[0])
    if total <= budget or rows == 1:
        return [(0, rows)] if rows else []
    stride = total // (min(total // budget, 4 * rows) + 1) + 1
    cuts = starts.searchsorted(
        np.arange(starts[0], starts[-1], stride, dtype=starts.dtype)
    ).tolist()
    return list(pairwise(sorted({0, *cuts, rows})))


def owners(starts: Array) -> Codes:
    """For lists with these offsets, the list of each entry."""
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def pair_keys(first: Array, second: Array | int) -> Counts:
    """One number for each pair, which sorts as the pairs do. The second takes the low 32 bits."""
    return first.astype(np.int64) << 32 | second


def gather(starts: Array, lists: Array) -> tuple[Array, Counts]:
    """The places of the entries of the chosen lists, and those lists' new offsets."""
    lists = np.asarray(lists, np.int64)
    sizes = starts[1:][lists] - starts[:-1][lists]
    new = offsets(sizes)
    return np.arange(new[-1]) + np.repeat(starts[:-1][lists] - new[:-1], sizes), new


def totals(starts: Array, values: Array) -> Array:
    """The sum of each of the lists `values[starts[i]:starts[i + 1]]`."""
    sums = np.zeros(len(starts) - 1, np.result_type(values, np.int64))
    filled = starts[1:] > starts[:-1]
    if filled.any():
        sums[filled] = np.add.reduceat(values[: starts[-1]], starts[:-1][filled], dtype=sums.dtype)
    return sums
