"""Checks of the plugins' options."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np


def at_least_one(plugin: object, field: attrs.Attribute[int], value: Any) -> None:
    """An attrs validator."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < 1:
        raise ValueError(f"{field.name} is {value!r}, but it must be a whole number of 1 or more.")
