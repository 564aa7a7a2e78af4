"""What `closed` and `maximal` share: both drop only patterns that a super-pattern covers."""

from __future__ import annotations

import numpy as np

from seqframe import Candidates, OptionError, Patterns, Run, Support, Verdict, hookimpl
from seqframe.arrays import Counts
from seqframe_plugins.condensing.objections import objection_to_pruning


class Covering:
    """Drops each pattern that another covers, and prunes the search."""

    __slots__ = ()
    thread_safe = True
    monotone = True  # it spares every pattern that the other one needs
    equal_counts = False  # whether a pattern is dropped only for one of the same count

    @hookimpl
    def start_run(self, run: Run) -> None:
        if run.approximate:
            raise OptionError(
                f"{type(self).__name__.lower()} needs every frequent pattern, which an approximate "
                "generator may miss. Leave it out, or choose an exact algorithm."
            )
        objection = _objection(run)
        run.note(
            self,
            f"filters the full answer, because {objection}"
            if objection
            else "prunes the search: a prefix that a super-pattern absorbs is not grown",
        )

    @hookimpl
    def check_constraints(
        self, run: Run, candidates: Candidates, support: Support
    ) -> Verdict | None:
        if run.memo(id(self), lambda: _objection(run)):
            return None
        absorbed = self._absorbed(run, candidates, support.counts)
        if absorbed is None:
            return None
        wanted = np.ones(len(candidates), np.bool_)
        wanted[absorbed] = False
        return Verdict(report=wanted, extend=wanted)

    @hookimpl
    def condense_patterns(self, run: Run, patterns: Patterns) -> Patterns:
        from seqframe_plugins.condensing.containment import uncovered

        if not len(patterns):
            return patterns
        group = patterns.counts if self.equal_counts else np.zeros(len(patterns), np.int8)
        return patterns[uncovered(run, patterns, group)]

    def _absorbed(self, run: Run, candidates: Candidates, counts: Counts) -> Counts | None:
        """The rows that are sure to lead to no closed pattern, or None if none was tested."""
        if run.timing.limits:
            from seqframe_plugins.condensing.gapscan import absorbed

            return absorbed(run, candidates, counts)
        if candidates.size == 1:
            return None
        from seqframe_plugins.condensing.backscan import BackScan

        return run.memo((id(self), BackScan), BackScan).absorbed(run, candidates, counts)


def _objection(run: Run) -> str | None:
    unsure = "another part may reject the super-pattern that would cover a pattern"
    return objection_to_pruning(run) or (None if run.monotone else unsure)
