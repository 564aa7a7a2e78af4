"""Filter and order the answer by any measure. The engine prunes by the measure's bound."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import attrs

from seqframe import Run, hookimpl

_OWN_COLUMNS = ("count", "support")


@attrs.frozen
class By:
    """Order the patterns by the measure of this `name`, descending, and then canonically."""

    name: str

    @property
    def needs_measures(self) -> list[str]:
        return [] if self.name in _OWN_COLUMNS else [self.name]

    @hookimpl
    def start_run(self, run: Run) -> None:
        for name in self.needs_measures:
            run.rank_by(name)


def _minimums(given: Mapping[str, float] | str | Iterable[str]) -> dict[str, float]:
    """From a mapping, or from texts such as utility=5000."""
    if isinstance(given, Mapping):
        pairs: list[tuple[Any, Any]] = list(given.items())
    else:
        texts = list(given) if isinstance(given, list | tuple) else [given]
        pairs = [str(text).partition("=")[::2] for text in texts]
    minimums = {}
    for name, least in pairs:
        name = str(name).strip()
        if name in _OWN_COLUMNS:
            raise ValueError(f"{name} is no measure. Give --min-support.")
        with suppress(TypeError, ValueError):
            minimums[name] = float(least)
        if not math.isfinite(minimums.get(name, math.nan)):
            raise ValueError(f"{name!r} has no number. Write MEASURE=NUMBER, as in wracc=0.05.")
    if not minimums:
        raise ValueError("it names no measure. Write MEASURE=NUMBER, as in wracc=0.05.")
    return minimums


@attrs.frozen
class AtLeast:
    """Report only the patterns whose measures reach these `values`, such as utility=5000."""

    values: Any = attrs.field(converter=_minimums)

    @property
    def needs_measures(self) -> list[str]:
        return list(self.values)

    @hookimpl
    def start_run(self, run: Run) -> None:
        run.raise_threshold(1)
        for name, least in self.values.items():
            run.raise_minimum(name, least)
