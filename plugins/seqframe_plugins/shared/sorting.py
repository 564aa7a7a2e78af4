"""Sorting and searching within a kernel, which may allocate nothing."""

from __future__ import annotations

import numpy as np

from seqframe.arrays import Array, Word
from seqframe.jit import inlined
from seqframe_plugins.shared.words import ONE


@inlined
def sort(items: Array, count: Word) -> None:
    """Shell's sort, which is an insertion sort on the usual few items."""
    stride = 1
    while 9 * stride < count:
        stride = 3 * stride + 1
    while stride:
        for place in range(stride, count):
            item = items[place]
            while place >= stride and items[place - stride] > item:
                items[place] = items[place - stride]
                place -= stride
            items[place] = item
        stride //= 3


@inlined
def search(values: Array, low: Word, high: Word, wanted: Word) -> Word:
    """The first place in `low:high` whose value is not below `wanted`, or `high`."""
    size = high - low
    while size > ONE:
        half = size >> ONE
        low += half * np.uint64(values[low + half - ONE] < wanted)
        size -= half
    return low + np.uint64(low < high and values[low] < wanted)
