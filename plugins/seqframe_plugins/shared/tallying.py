"""How an index counts a scheme's occurrences in the pass that finds extensions.

A scheme declares which occurrences it `tallies`. An index that can count those has a method
`tally_occurrences(run, candidates)`, and calls `start_tallying`. No spans are listed from then on.
"""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

import attrs

from seqframe import Candidates, Run, Spans
from seqframe.arrays import Codes, Counts

Kind: TypeAlias = Literal["minimal", "disjoint"]


class Tallied(NamedTuple):
    """The candidates' counts, but for the sequences that the scheme must match itself.

    In those, candidate `c` ends at the events `ends[starts[c]:starts[c + 1]]`.
    """

    counts: Counts
    starts: Counts
    ends: Codes


def start_tallying(run: Run) -> None:
    """Spare the run its spans, if patterns grow by prefix and only the scheme would read them."""
    if _declared(run) and run.joins is None and not run.relocates:
        run.counting = attrs.evolve(run.counting, needs="sequences")


def tallied_kind(run: Run) -> Kind | None:
    """The occurrences that are tallied in this run, if any are."""
    return _declared(run) if run.counting.needs == "sequences" else None


def _declared(run: Run) -> Kind | None:
    kinds = run.declared("tallies", "count_support")
    is_plain = not (run.timing.window or run.conditions or run.weights)
    return kinds[0] if is_plain and len(kinds) == 1 else None


def tallied(run: Run, candidates: Candidates) -> Tallied | None:
    """What the index that found these candidates counted, if one did."""
    if tallied_kind(run):
        for tally in filter(None, run.declared("tally_occurrences", "find_extensions")):
            if found := tally(run, candidates):
                return found
    return None


def spans_of(run: Run, candidates: Candidates, located: Spans | None) -> Spans:
    """The spans of candidates that were not tallied."""
    from seqframe.matching import Matcher, flat

    return located or Matcher.of(run).spans(*flat(candidates))
