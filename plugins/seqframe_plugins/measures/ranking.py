"""Filter and order the answer by any measure. The engine prunes by the measure's bound."""

from __future__ import annotations

import math

import attrs

from seqframe import Run, hookimpl


@attrs.frozen
class By:
    """Order the patterns by the measure of this `name`, descending, and then canonically."""

    name: str

    @property
    def needs_measures(self) -> list[str]:
        return [] if self.name in ("count", "support") else [self.name]

    @hookimpl
    def start_run(self, run: Run) -> None:
        for name in self.needs_measures:
            run.rank_by(name)


@attrs.frozen
class AtLeast:
    """Report only the patterns whose measures reach these `values`, such as utility=5000."""

    values: dict[str, float] = attrs.field()

    @values.validator
    def _check(self, field: object, values: dict[str, float]) -> None:
        if not values or not all(map(math.isfinite, values.values())):
            raise ValueError("give a measure's name and a number, as in utility=5000.")

    @property
    def needs_measures(self) -> list[str]:
        return list(self.values)

    @hookimpl
    def start_run(self, run: Run) -> None:
        run.raise_threshold(1)
        for name, least in self.values.items():
            run.raise_minimum(name, least)
