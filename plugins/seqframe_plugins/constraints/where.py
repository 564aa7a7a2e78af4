"""A user's own function as a constraint."""

from __future__ import annotations

import pkgutil
import runpy
from collections.abc import Callable
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from seqframe import Batch, Constraint, Elements, OptionError, Run, hookimpl
from seqframe.arrays import Mask
from seqframe.constraint import Kind


@attrs.frozen
class Where(Constraint):
    """A pattern is accepted by `function` (or MODULE:NAME), whose class `kind` may declare."""

    function: Any
    kind: Kind | None = None

    @hookimpl
    def start_run(self, run: Run) -> None:
        self._accepts(run)
        super().start_run(run)

    def holds_for(self, run: Run, batch: Batch) -> Mask:
        return np.fromiter(map(bool, map(self._accepts(run), batch)), np.bool_, len(batch))

    def _accepts(self, run: Run) -> Callable[[Elements], object]:
        return run.memo(id(self), lambda: _load(self.function))


def _load(function: Any) -> Callable[[Elements], object]:
    """The function itself, or the one named by MODULE:NAME or FILE.py:NAME."""
    found, problem = function, "it is not a function"
    if isinstance(function, str):
        place, _, name = function.rpartition(":")
        file = Path(place.removesuffix(".py") + ".py")
        try:
            found = runpy.run_path(str(file))[name] if file.is_file() else None
            found = found or pkgutil.resolve_name(function)
        except KeyError as error:
            problem = f"{file} defines no {error}"
        except (ImportError, AttributeError, ValueError) as error:
            problem = str(error)
    if not callable(found):
        raise OptionError(
            f"where cannot use {function!r}: {problem}. Give a function, MODULE:NAME or FILE:NAME."
        )
    return found
