"""The default index: the shared matcher, with no state kept between batches."""

from __future__ import annotations

import attrs

from seqframe import LIMITS, Candidates, Holders, Kept, Occurrences, Run, hookimpl


@attrs.frozen
class Scan:
    """Match each candidate afresh. It is exact for any batch under any timing."""

    thread_safe = True
    honours = LIMITS
    provides = "spans"

    @hookimpl
    def locate_occurrences(self, run: Run, candidates: Candidates) -> Occurrences:
        from seqframe.matching import locate

        return locate(run, candidates)

    @hookimpl
    def list_holders(self, run: Run, kept: Kept) -> Holders:
        from seqframe.matching import Matcher, flat

        matcher = Matcher.of(run.relaxed("none") if run.conditions else run)
        return Holders(*matcher.sequences(*flat(kept.patterns)))

    @hookimpl
    def verify_holders(self, run: Run, kept: Kept, holders: Holders) -> Holders:
        from seqframe.matching import ConditionalMatcher, flat

        return ConditionalMatcher.of(run).verified(*flat(kept.patterns), holders, run.min_sequences)
