"""From what a file holds to items and their codes, without Polars."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any
from unicodedata import normalize

import numpy as np

from seqframe.arrays import Array, Codes

INTEGER = "0|-?[1-9][0-9]{0,17}"  # as Python writes it, so that 007 and 7 stay apart


def as_items(words: list[str]) -> list[Any]:
    """Distinct words as numbers if all are written as Python writes numbers, else as text."""
    if all(map(re.compile(INTEGER).fullmatch, words)):
        return list(map(int, words))
    if all(re.fullmatch(r"-?[0-9]{1,16}\.[0-9]+", word) for word in words):
        numbers = list(map(float, words))
        if list(map(str, numbers)) == words and len(set(numbers)) == len(words):
            return numbers
    return unify(words)


def unify(words: list[str]) -> list[str]:
    """One spelling for words that differ only in how their accents are encoded."""
    known = set(words)
    return [same if (same := normalize("NFC", word)) in known else word for word in words]


def lookalikes(names: Iterable[Any]) -> list[list[Any]]:
    """Groups of distinct texts that differ only in case, spacing or a last full stop."""
    groups = defaultdict(list)
    for name in names:
        if isinstance(name, str):
            groups["".join(normalize("NFKC", name).casefold().split()).rstrip(".")].append(name)
    return [group for group in groups.values() if len(group) > 1]


def encode(numbers: Array) -> tuple[Array, Codes]:
    """The distinct numbers in order, and each number's place among them."""
    if numbers.dtype.kind in "iu" and len(numbers):
        low, high = int(numbers.min()), int(numbers.max())
        room = max(2 * len(numbers), 1 << 16)
        low = 0 if low >= 0 and high < room else low
        if high - low < room and high < 2**63:  # a table is faster than a sort
            places = np.subtract(numbers, low, dtype=np.int64) if low else numbers
            used = np.zeros(high - low + 1, np.bool_)
            used[places] = True
            return np.flatnonzero(used) + low, (np.cumsum(used, dtype=np.int32) - 1)[places]
    distinct, codes = np.unique(numbers, return_inverse=True)
    return distinct, codes.astype(np.int32)
