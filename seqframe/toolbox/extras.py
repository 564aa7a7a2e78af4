"""The libraries that only some of the toolbox needs."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from seqframe.errors import SeqframeError


def extra(module: str, name: str) -> Any:
    """A module that comes with one of the package's extras."""
    try:
        return import_module(module)
    except ImportError:
        raise SeqframeError(f"This needs {module}. Install 'seqframe[{name}]'.") from None
