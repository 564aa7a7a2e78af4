"""The one way in which kernels are compiled. Importing this module imports Numba."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first call, cache on disk, and release the GIL.

    The cache does not notice a changed helper in another file, so keep a kernel with its helpers.
    """
    return njit(nogil=True, cache=True, error_model="numpy", no_cfunc_wrapper=True)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """A helper that only kernels call."""
    return njit(inline="always", error_model="numpy")(function)
