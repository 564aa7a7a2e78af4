"""Rules as lists of elements, so that each distinct element is looked for once."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np
import polars as pl

from seqframe.arrays import Array, Codes, Counts, Mask, gather, offsets, owners
from seqframe.batch import JOIN
from seqframe.database import Database
from seqframe.results.frames import lists
from seqframe.results.patterns import Patterns
from seqframe.toolbox.analysis.finding.lookup import Lookup, counted_as
from seqframe.toolbox.analysis.finding.union import united
from seqframe.toolbox.pace import Pace


@attrs.frozen(eq=False)
class Elements:
    """Element `i` is `steps[starts[i]:starts[i + 1]]`, in the data's codes.

    One that has an item that the data lacks has no steps.
    """

    starts: Counts
    steps: Codes

    @property
    def known(self) -> Mask:
        """Which have steps."""
        return np.diff(self.starts) > 0

    def take(self, numbers: Array) -> Elements:
        """Only these, in this order."""
        places, starts = gather(self.starts, numbers)
        return Elements(starts, self.steps[places])

    def flat(self) -> tuple[Counts, Codes]:
        """The known ones, as a matcher takes them."""
        return np.unique(self.starts), self.steps


@attrs.frozen(eq=False)
class Rules:
    """Rule `r` is the `elements` with the numbers `numbers[starts[r]:starts[r + 1]]`."""

    starts: Counts
    numbers: Codes
    elements: Elements

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def outcomes(self) -> Codes:
        """The number of each rule's last element."""
        return self.numbers[self.starts[1:] - 1]

    @property
    def known(self) -> Mask:
        """Which have only known elements."""
        return np.logical_and.reduceat(self.elements.known[self.numbers], self.starts[:-1])

    def take(self, rows: Array) -> Rules:
        """Only these rules, in this order, and only their elements."""
        places, starts = gather(self.starts, rows)
        numbers = self.numbers[places]
        used = np.bincount(numbers, minlength=len(self.elements.starts) - 1) > 0
        renumbered = offsets(used).astype(np.int32)[numbers]
        return Rules(starts, renumbered, self.elements.take(np.flatnonzero(used)))

    def ascending(self) -> Array:
        """The rows in an order that puts those with one prefix together, after that prefix."""
        return self._as_lists().arg_sort().to_numpy()

    def differ_from_previous(self) -> Mask:
        """Which are not the same as the one before."""
        rules = self._as_lists()
        return rules.ne_missing(rules.shift()).to_numpy()

    def _as_lists(self) -> pl.Series:
        return lists(pl.Series(self.numbers), owners(self.starts))

    def prefixes(self) -> Rules:
        """Each without its last element."""
        starts = self.starts - np.arange(len(self.starts))
        return Rules(starts, np.delete(self.numbers, self.starts[1:] - 1), self.elements)

    def flat(self) -> tuple[Counts, Codes]:
        """The known ones, as a matcher takes them."""
        known = self.take(np.flatnonzero(self.known))
        spelt = known.elements.take(known.numbers)
        return spelt.starts[known.starts], spelt.steps


def as_rules(
    patterns: Patterns, database: Database, keywords: Mapping[str, Any], pace: Pace
) -> tuple[Rules, Lookup]:
    """The patterns as rules, and the lookup of their distinct elements in the data."""
    starts, steps = patterns.flat()
    opens = steps < JOIN
    element_starts = np.flatnonzero(np.append(opens, True))
    uncounted = np.zeros(len(element_starts) - 1, np.int64)
    every = Patterns.from_steps(patterns.names, element_starts, steps, uncounted, None)
    distinct, (numbers,) = united([every])
    lookup = Lookup.start(counted_as(distinct, patterns), database, keywords, pace)
    known_starts, known_steps = lookup.known.flat()
    elements = Elements(offsets(lookup.spread(np.diff(known_starts))), known_steps)
    return Rules(offsets(opens)[starts], numbers, elements), lookup
