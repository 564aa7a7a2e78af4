"""What the hooks return."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import Literal

import attrs

from seqframe.arrays import Array, Codes, Counts, Mask, totals
from seqframe.batch import Candidates, Kept


class Closure(IntEnum):
    """Which sub-patterns of a frequent pattern are sure to be kept. More is stronger."""

    PREFIX = 1
    CONTIGUOUS = 2  # drop an item from the first or last element, or from one of two or more
    ALL = 3


@attrs.frozen(kw_only=True)
class Counting:
    """What a counting scheme needs and guarantees in one run."""

    baseline: int | None  # support is count / baseline
    unit: str = "occurrences"  # what is counted, for messages
    closure: Closure = Closure.PREFIX  # the sub-patterns whose bound holds for a pattern's count
    needs: Literal["sequences", "spans"] = "spans"
    per_sequence: int | None = None  # the most that one sequence adds to a count, if limited
    counts_sequences: bool = False  # whether a count is just the number of sequences that hold it
    obeys_conditions: bool = False  # whether counts and bounds hold under lasting conditions
    # The engine sets these two where sequences have weights.
    scale: int | None = None  # counts and the baseline are this many times what users see
    sums_weights: bool = False  # whether a count is just the weight of the sequences that hold it

    @property
    def by_holders(self) -> bool:
        """Whether a count depends only on which sequences hold the pattern."""
        return self.counts_sequences or self.sums_weights


@attrs.frozen(eq=False)
class Spans:
    """For each candidate, every event at which an occurrence starts, and its earliest end.

    Candidate `c` has entries `starts[c]:starts[c + 1]`. `first` ascends strictly; `last` ascends.
    """

    starts: Counts
    first: Codes
    last: Codes


@attrs.frozen(eq=False)
class Occurrences:
    """Where a batch of candidates occurs."""

    sequences: Counts  # how many sequences hold each
    spans: Spans | None = None  # given if the scheme needs them


@attrs.frozen(eq=False)
class Tallied:
    """The candidates' counts, but for the sequences that the scheme must match itself.

    In those, candidate `c` ends at the events `ends[starts[c]:starts[c + 1]]`.
    """

    counts: Counts
    starts: Counts
    ends: Codes


@attrs.frozen(eq=False)
class Holders:
    """Pattern `r` is held by the ascending `sequences[starts[r]:starts[r + 1]]`."""

    starts: Counts
    sequences: Codes

    def totals(self, weights: Array) -> Array:
        """For each pattern, the sum of its sequences' weights."""
        return totals(self.starts, weights.take(self.sequences))


@attrs.frozen(eq=False)
class Extensions:
    """The extensions by one item that enough sequences may hold. A generator may yield them."""

    candidates: Candidates
    sequences: Array | None  # how many hold each, or None if they must still be located
    tallied: int  # the extensions that the index counted, with those that proved too rare
    # For the survivors: offsets of the work of extending each, as `Kept.split` takes them.
    weigh: Callable[[Kept], Array] | None = None


@attrs.frozen(eq=False)
class Measured:
    """A measure's value for each candidate, and if it can, a bound for what grows from each."""

    values: Array
    bounds: Array | None = None
    closure: Closure = Closure.PREFIX  # the sub-patterns whose bound holds for a pattern's value
    name: str | None = None  # the engine fills this in


@attrs.frozen(eq=False)
class Support:
    """Each candidate's count, and a bound on the count of any pattern that it is a prefix of."""

    counts: Counts
    bounds: Counts
    # The engine adds these before constraints are checked. They are 0 where the bound is too low.
    measures: Mapping[str, Measured] = attrs.Factory(dict)


@attrs.frozen(eq=False, kw_only=True)
class Verdict:
    """What may become of each candidate. A plain bool speaks for the whole batch."""

    report: Mask | bool = True
    extend: Mask | bool = True
    keep: Mask | bool = True  # false only if no pattern that contains it is wanted
    spare: Mask | bool = False  # keep it as a join partner although its bound is too low


@attrs.frozen(eq=False)
class Outcome:
    """The fate of one batch. The last four fields have one value for each of `counted`."""

    generated: Candidates
    survivors: dict[str, Mask]  # by pruner: which of `generated` it let pass
    counted: Candidates
    support: Support
    reported: Mask
    extended: Mask
    kept: Mask
