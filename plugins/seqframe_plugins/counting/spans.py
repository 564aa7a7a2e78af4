"""The spans of a scheme that `tallies`, for the batches that no index tallied."""

from __future__ import annotations

from seqframe import Candidates, Run, Spans


def spans_of(run: Run, candidates: Candidates, located: Spans | None) -> Spans:
    """Those that were located, or else the matcher's."""
    from seqframe.matching import Matcher, flat

    return located or Matcher.of(run).spans(*flat(candidates))
