"""What `closed` and `maximal` share: both drop only patterns that a super-pattern covers."""

from __future__ import annotations

from seqframe import Candidates, Closure, OptionError, Patterns, Run, Support, Verdict, hookimpl
from seqframe.arrays import Counts, Mask


class Covering:
    """Drops each pattern that another of its group covers, and prunes the search."""

    __slots__ = ()
    thread_safe = True
    monotone = True  # it spares every pattern that the other one needs

    def groups(self, patterns: Patterns) -> Counts:
        """The offsets of the runs of patterns that are compared with each other."""
        raise NotImplementedError

    @hookimpl
    def start_run(self, run: Run) -> None:
        if run.approximate:
            raise OptionError(
                f"{type(self).__name__.lower()} needs every frequent pattern, which an approximate "
                "generator may miss. Leave it out, or choose an exact algorithm."
            )
        objection = self._objection(run)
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
        if run.memo(id(self), lambda: self._objection(run)):
            return None
        lost = self._absorbed(run, candidates, support.counts)
        return None if lost is None else Verdict(report=~lost, extend=~lost)

    @hookimpl
    def condense_patterns(self, run: Run, patterns: Patterns) -> Patterns:
        from seqframe_plugins.condensing.containment import uncovered

        if not len(patterns):
            return patterns
        return patterns[uncovered(run, patterns, self.groups(patterns))]

    def _absorbed(self, run: Run, candidates: Candidates, counts: Counts) -> Mask | None:
        if run.timing.limits:
            from seqframe_plugins.condensing.gapscan import absorbed

            return absorbed(run, candidates, counts)
        if candidates.size == 1:
            return None
        from seqframe_plugins.condensing.backscan import BackScan

        return run.memo((id(self), BackScan), BackScan).absorbed(run, candidates, counts)

    def _objection(self, run: Run) -> str | None:
        """Why the search cannot be pruned, if it cannot."""
        counting = run.counting
        if not counting.by_holders:
            return "the scheme does not count sequences"
        limits = run.timing.limits
        if limits - {"min_gap", "max_gap"} or (not limits and counting.closure != Closure.ALL):
            return "a super-pattern may miss the timing limits"
        if run.conditions:
            return "a super-pattern may not meet the conditions"
        if run.joins == "level":
            return "the generator needs whole levels"
        if not run.monotone:
            return "another part may reject the super-pattern that would cover a pattern"
        return None
