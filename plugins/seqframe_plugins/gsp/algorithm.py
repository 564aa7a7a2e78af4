"""GSP (Srikant and Agrawal, 1996): join a whole level, prune it, and count it in one pass."""

from __future__ import annotations

from collections.abc import Iterator

import attrs
import numpy as np

from seqframe import CODE, Candidates, Closure, Kept, Proposals, Run, hookimpl
from seqframe_plugins.shared import joining
from seqframe_plugins.shared.joining import Partners

_ONE_PASS = 1 << 22  # A level with more candidates than this takes several passes.
_SUFFIX = "suffix"  # This note is the row of the level before that lacks only the first item.


@attrs.frozen
class Gsp:
    """Level-wise joins, Apriori pruning, and horizontal counting with a trie."""

    @hookimpl
    def choose_parts(self) -> list[str]:
        return ["level-join", "candidate-trie", "apriori"]


@attrs.frozen
class LevelJoin:
    """Join two patterns if one without its first item is the other without its last."""

    thread_safe = True
    joins = "level"
    relies_on = Closure.CONTIGUOUS

    @hookimpl
    def generate_candidates(self, run: Run, kept: Kept) -> Proposals:
        parts = []
        for candidates in _joins(run, kept):
            survivors = yield candidates
            parts.append(survivors)
        if any(part.extend.any() for part in parts):
            # A pattern that is not to be extended may still be the suffix of one that is.
            yield joining.united(kept, parts)


def _joins(run: Run, level: Kept) -> Iterator[Candidates]:
    """The candidates of the next level."""
    patterns = level.patterns
    frequent = joining.frequent(run, level)
    if patterns.size == 0:
        yield joining.single_items(run, level)
    elif patterns.size == 1:
        # Two items make both `<x y>` and `<(x y)>`.
        row_of = np.zeros(len(patterns.names), np.int32)
        row_of[patterns.step] = np.arange(len(level))
        partners = joining.sibling_partners(patterns)
        for rows, steps in partners.only(frequent).pairs(run, _ONE_PASS):
            yield level.extended(rows, steps, **{_SUFFIX: row_of[steps & CODE]})
    else:
        # A pattern joins those whose prefix is its suffix.
        pool = np.flatnonzero(frequent).astype(np.int32)
        prefix, suffix = patterns.prefix[pool], level.notes[_SUFFIX]
        overlap = np.searchsorted(prefix, suffix), np.searchsorted(prefix, suffix, "right")
        partners = Partners.among(pool, *overlap)
        for rows, seconds in partners.only(frequent).pairs(run, _ONE_PASS):
            yield level.extended(rows, patterns.step[seconds], **{_SUFFIX: seconds})
