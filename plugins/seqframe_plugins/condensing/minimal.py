"""Minimal patterns, the literature's generators: the answer without what a sub-pattern says too.

Whether a pattern is minimal does not depend on the rest of the answer. So it is decided during the
search, as a constraint is, and a result can be streamed or cut by `top-k`.
"""

from __future__ import annotations

import attrs
import numpy as np

from seqframe import Candidates, Run, Support, Verdict, hookimpl
from seqframe.arrays import Counts
from seqframe_plugins.condensing import subpatterns
from seqframe_plugins.condensing.objections import objection_to_pruning


@attrs.frozen
class Minimal:
    """Drop each pattern that has a sub-pattern of equal count in the same sequences."""

    thread_safe = True

    @hookimpl
    def start_run(self, run: Run) -> None:
        objection = objection_to_pruning(run)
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
        patterns, rows = candidates[frequent], np.flatnonzero(frequent)
        report, extend = np.ones((2, len(candidates)), np.bool_)
        for twins in subpatterns.find_twins(run, patterns, support.counts[frequent]):
            report[rows[twins.rows]] = False
            if twins.aligned.any() and not objection_to_pruning(run):
                extend[rows[_ending_alike(run, patterns, twins.only(twins.aligned))]] = False
        return Verdict(report=report, extend=extend)


def _ending_alike(run: Run, patterns: Candidates, twins: subpatterns.Twins) -> Counts:
    """The rows whose twins stay twins, whatever is added to both."""
    from seqframe_plugins.condensing.ends import same_ends

    holders, lists = subpatterns.holders_of(run, patterns, twins.rows)
    steps, smaller = patterns.steps[twins.rows], twins.smaller.steps[twins.places]
    return twins.rows[same_ends(run, steps, smaller, holders, lists)]
