"""Minimal patterns, the literature's generators: the answer without what a sub-pattern says too.

Whether a pattern is minimal does not depend on the rest of the answer. So it is decided during the
search, as a constraint is, and a result can be streamed or cut by `top-k`.
"""

from __future__ import annotations

import attrs
import numpy as np

from seqframe import Candidates, Closure, Run, Support, Verdict, hookimpl
from seqframe.arrays import Counts, Mask
from seqframe_plugins.condensing import subpatterns


@attrs.frozen
class Minimal:
    """Drop each pattern that has a sub-pattern of equal count in the same sequences."""

    thread_safe = True

    @hookimpl
    def start_run(self, run: Run) -> None:
        objection = _objection(run)
        run.note(
            self,
            f"filters what is reported, because {objection}"
            if objection
            else "prunes the search: a prefix that ends wherever a sub-pattern does is not grown",
        )

    @hookimpl
    def check_constraints(
        self, run: Run, candidates: Candidates, support: Support
    ) -> Verdict | None:
        frequent = support.counts >= run.threshold
        if candidates.size == 1 or not frequent.any():
            return None
        report, extend = np.ones((2, len(candidates)), np.bool_)
        fates = _fates(run, candidates[frequent], support.counts[frequent])
        report[frequent], extend[frequent] = fates
        return Verdict(report=report, extend=extend)


def _fates(run: Run, patterns: Candidates, counts: Counts) -> tuple[Mask, Mask]:
    """Which patterns are minimal, and which may be the prefix of one that is."""
    minimal, hopeful = np.ones((2, len(patterns)), np.bool_)
    prunes = _objection(run) is None
    counts_shrink = run.counting.by_holders and run.counting.closure is Closure.ALL
    counts_shrink = counts_shrink and subpatterns.holders_only_shrink(run)
    search = subpatterns.one_item_less if counts_shrink else subpatterns.any_smaller
    for twins in search(run, patterns, counts):
        minimal[twins.rows] = False
        if prunes and twins.aligned.any():
            hopeful[_ending_alike(run, patterns, twins.only(twins.aligned))] = False
    return minimal, hopeful


def _ending_alike(run: Run, patterns: Candidates, twins: subpatterns.Twins) -> Counts:
    """The rows whose twins stay twins, whatever is added to both."""
    from seqframe_plugins.condensing.ends import same_ends

    holders, lists = subpatterns.holders_of(run, patterns, twins.rows)
    steps, smaller = patterns.steps[twins.rows], twins.smaller.steps[twins.places]
    return twins.rows[same_ends(run, steps, smaller, holders, lists)]


def _objection(run: Run) -> str | None:
    """Why the search cannot be pruned, if it cannot."""
    if not run.counting.by_holders:
        return "the scheme does not count sequences"
    if run.conditions or run.timing.limits - {"min_gap", "max_gap"}:
        return "under these limits or conditions, a pattern's future depends on more than its ends"
    if run.joins == "level":
        return "the generator needs whole levels"
    return None
