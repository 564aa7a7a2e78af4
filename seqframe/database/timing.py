"""The four timing limits, as data."""

from __future__ import annotations

from collections.abc import Collection
from fractions import Fraction
from functools import cached_property

import attrs

from seqframe.errors import OptionError


@attrs.frozen(cache_hash=True)
class Timing:
    """Limits in exact ticks. `seqframe.reach` turns them into what kernels use."""

    min_gap: Fraction = Fraction(0)
    max_gap: Fraction | None = None
    max_span: Fraction | None = None
    window: Fraction = Fraction(0)

    @cached_property
    def limits(self) -> frozenset[str]:
        """The names of the limits that are set."""
        fields = attrs.fields(Timing)
        return frozenset(f.name for f in fields if getattr(self, f.name) != f.default)

    def __and__(self, other: Timing) -> Timing:
        """Both sets of limits together."""
        for name in self.limits & other.limits:
            if getattr(self, name) != getattr(other, name):
                raise OptionError(f"{name} is given twice, with different values. Give it once.")
        return attrs.evolve(self, **{name: getattr(other, name) for name in other.limits})

    def without(self, limits: Collection[str]) -> Timing:
        """The other limits alone."""
        return Timing(**{name: getattr(self, name) for name in self.limits if name not in limits})

    def check(self) -> None:
        """Refuse limits that no two elements could meet."""
        for name, limit in (("max_gap", self.max_gap), ("max_span", self.max_span)):
            if limit is not None and self.min_gap > 0 and limit <= self.min_gap:
                raise OptionError(
                    f"min_gap and {name} contradict each other: a gap must be more than min_gap "
                    f"and at most {name}. Raise {name} or lower min_gap."
                )


LIMITS = frozenset(field.name for field in attrs.fields(Timing))
