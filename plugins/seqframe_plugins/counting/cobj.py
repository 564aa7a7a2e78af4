"""COBJ: one count for each sequence that holds the pattern."""

from __future__ import annotations

import attrs

from seqframe import Closure, Counting, Occurrences, Run, Support, hookimpl


@attrs.frozen
class Cobj:
    """Count the sequences in which a pattern occurs."""

    thread_safe = True

    @hookimpl
    def declare_counting(self, run: Run) -> Counting:
        return Counting(
            baseline=len(run.database),
            unit="sequences",
            closure=Closure.ALL,
            needs="sequences",
            per_sequence=1,
            counts_sequences=True,
            obeys_conditions=True,
        )

    @hookimpl
    def count_support(self, occurrences: Occurrences) -> Support:
        return Support(occurrences.sequences, occurrences.sequences)
