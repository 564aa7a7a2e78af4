"""Unsigned numbers for kernels. Mixed with a plain integer, one would become signed or a float."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from seqframe.arrays import Word

u64: Callable[..., Word] = np.uint64
ZERO, ONE = u64(0), u64(1)
HALF, LOW = u64(32), u64(0xFFFFFFFF)  # the shift of a word's high half, and the mask of its low one
