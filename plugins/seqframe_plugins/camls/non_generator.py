"""CAMLS's non-generator flag: a pattern that fails only max_gap is still a join partner."""

from __future__ import annotations

import attrs

from seqframe import Candidates, Closure, Elements, Run, Support, Verdict, hookimpl
from seqframe.arrays import Mask

# An index may leave this note: how many sequences hold each candidate if max_gap is ignored.
UNGAPPED = "sequences without max_gap"


class NonGenerators(dict[Elements, int]):
    """Each non-generator, with its count when max_gap is ignored."""

    def __str__(self) -> str:
        from seqframe.notation import show

        rows = sorted(f"  {show(pattern)}  {count}" for pattern, count in self.items())
        return "\n".join([f"{len(self):,} non-generators, and their counts without max_gap", *rows])


@attrs.frozen
class NonGenerator:
    """Keep a pattern that is frequent only without max_gap as a join partner, unreported."""

    show: bool = False  # list them in the result's `extras`
    thread_safe = True
    monotone = True
    spares = frozenset({"max_gap"})

    @hookimpl
    def start_run(self, run: Run) -> None:
        if self.show:
            run.extras["non-generators"] = NonGenerators()
        if run.timing.max_gap is None:
            return
        if run.closure is Closure.ALL:
            run.note(self, "keeps what fails only max_gap, so that every join stays complete")
        elif run.joins != "siblings":
            run.note(self, "keeps nothing, because this generator joins no siblings")
        else:
            run.note(self, "switched off, because joins are unsound here even without max_gap")

    @hookimpl
    def check_constraints(
        self, run: Run, candidates: Candidates, support: Support
    ) -> Verdict | None:
        sparing = run.closure is Closure.ALL
        if run.timing.max_gap is None or candidates.size == 1 or not (sparing or self.show):
            return None
        frequent = support.bounds >= run.threshold
        flagged = ~frequent
        ungapped = candidates.notes.get(UNGAPPED)
        if ungapped is not None:
            flagged &= ungapped >= run.min_sequences
        if ungapped is None or self.show:
            flagged = self._count_again(run, candidates, flagged)
        # What is frequent now stays a partner, even if a later part raises the threshold.
        return Verdict(spare=frequent | flagged) if sparing else None

    def _count_again(self, run: Run, candidates: Candidates, failed: Mask) -> Mask:
        """Which of the candidates that failed are frequent without max_gap."""
        flagged = failed.copy()
        if failed.any():
            failures = candidates[failed]
            support = run.count(failures, run.timing.without(self.spares))
            passed = support.bounds >= run.threshold
            flagged[failed] = passed
            if self.show:
                counts = support.counts[passed].tolist()
                run.extras["non-generators"].update(zip(failures[passed], counts, strict=True))
        return flagged
