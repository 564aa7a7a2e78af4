"""How users name items in a constraint: exactly, or by a wildcard after `glob:`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from seqframe import Database, Item
from seqframe.arrays import Mask
from seqframe.database import is_wildcard, matching_names


def several(values: Any) -> tuple[Any, ...]:
    """An option's values as a tuple. One text or number is one value."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        values = [values]
    elif isinstance(values, set | frozenset):
        values = sorted(values, key=str)
    return tuple(value.item() if isinstance(value, np.generic) else value for value in values)


def codes_of(database: Database, name: Item) -> list[int]:
    """The items that one name stands for. A name that matches none is an error."""
    if is_wildcard(name):
        return matching_names(database.names, name)
    return [database.code(name)]


def named(database: Database, names: Iterable[Item]) -> Mask:
    """True for each item that one of the names stands for."""
    mask = np.zeros(len(database.names), np.bool_)
    mask[[code for name in names for code in codes_of(database, name)]] = True
    return mask
