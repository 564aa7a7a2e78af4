"""Checks of the plugins' options."""

from __future__ import annotations

import os
from typing import Any

import attrs
import numpy as np

from seqframe.database import PerSequence, as_read


def at_least_one(plugin: object, field: attrs.Attribute[int], value: Any) -> None:
    """An attrs validator."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < 1:
        raise ValueError(f"{field.name} is {value!r}, but it must be a whole number of 1 or more.")


def per_sequence(given: Any) -> PerSequence | None:
    """A column's name, or outside values: a mapping by id, or a tuple if they have no ids.

    A table holds the ids in its first column and the values in its second.
    """
    if given is None or isinstance(given, str):
        return given
    if len(getattr(given, "shape", ())) == 2 or isinstance(given, os.PathLike):
        from seqframe.reading import read_table

        table = read_table(given)
        if table.width != 2:
            raise ValueError(f"the table has {table.width} columns, not ids and one of values.")
        pairs = table.rows()
    elif hasattr(given, "items"):  # a mapping, or a pandas Series with its index
        pairs = list(given.items())
    elif isinstance(given, np.ndarray) and given.dtype.kind in "biuf":
        return tuple(given.tolist())
    else:
        return tuple(map(_plain, given))
    values: dict[str, Any] = {}
    for name, value in pairs:
        key = as_read(name) if isinstance(name, bytes) else str(name)
        if values.setdefault(key, _plain(value)) != value and value == value:
            raise ValueError(f"the sequence {name!r} has two values. Give it one.")
    return values


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value
