"""`load`: patterns from a file, through the plugin of its format."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import attrs

from seqframe.engine.contracts import Breach
from seqframe.engine.wiring import connect
from seqframe.errors import InputError
from seqframe.results.patterns import Patterns
from seqframe.system.forking import require_polars
from seqframe.writing.files import is_partial
from seqframe.writing.formats import can_load, declares, installed_formats, loader_for
from seqframe.writing.header import VERSION, NewerVersion

# What parsing a damaged file may raise.
_DAMAGE = (
    ValueError, TypeError, LookupError, ArithmeticError, AttributeError, EOFError, RuntimeError,
)  # fmt: skip


def load(path: str | os.PathLike[str], format: str | None = None) -> Patterns:
    """Read back the patterns that `write` or `seqframe mine -o` wrote.

    Parameters
    ----------
    path
        A `.seqframe`, CSV, JSON Lines or Parquet file, or one of a plugin that can load its own.
    format
        The format's name. By default the path's suffix names it, or else it is `"seqframe"`.

    Returns
    -------
    Patterns
        In canonical order, or in that of the measure `by` which they were ranked. A `.seqframe` or
        Parquet file carries the configuration and the ties that they were mined with. `partial` is
        true if the file says so or ends in `.partial`.

    Examples
    --------
    >>> import seqframe, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = f"{folder}/found.seqframe"
    ...     seqframe.write(seqframe.mine([["a", "b"], ["a"]], 2), path)
    ...     list(seqframe.load(path))
    [Pattern(elements=(('a',),), count=2, support=1.0)]
    """
    part = loader_for(path, format)
    if declares(part, "uses_polars"):
        require_polars()
    with part.blamed("read_patterns"):
        with _explained(path):
            found = connect([part]).read_patterns(path=Path(path))
        if not isinstance(found, Patterns):
            raise Breach(f"{type(found).__name__}, not Patterns")
    partial = found.partial or is_partial(path)
    return attrs.evolve(found, partial=partial).in_order()


@contextmanager
def _explained(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {path}: {str(error.strerror or error).lower()}.") from None
    except NewerVersion as newer:
        raise InputError(
            f"{path} is in format version {newer}, and this seqframe reads up to {VERSION}. "
            "Upgrade seqframe."
        ) from None
    except _DAMAGE as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        suffixes = ", ".join(f".{name}" for name in installed_formats() if can_load(name))
        raise InputError(
            f"{path} is damaged or holds no patterns: {problem}. "
            f"Give a file that `seqframe mine -o` wrote: {suffixes}."
        ) from None
