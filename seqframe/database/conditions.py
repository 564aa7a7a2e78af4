"""Conditions on the rows of an occurrence, as data that one matcher can search by."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import attrs

from seqframe.arrays import Counts

MAX_TERM = 2**61  # no term may reach this, with either sign


class Term(NamedTuple):
    """The sum, least or greatest of the `values` of an occurrence's rows."""

    fold: Literal["sum", "min", "max"]
    values: Counts  # a whole number for each of `database.rows`


@attrs.frozen(eq=False, slots=False)
class Condition:
    """An occurrence exists only if one or two `terms` add up to `least` or more.

    For example, "the values lie within 5" is min(v) + min(-v) >= -5.
    """

    terms: Sequence[Term]
    least: int

    @cached_property
    def lasting(self) -> bool:
        """Whether every part of an occurrence that meets it does too. Only then can it prune."""
        return all(
            fold == "min" or (fold == "sum" and values.max(initial=0) <= 0)
            for fold, values in self.terms
        )
