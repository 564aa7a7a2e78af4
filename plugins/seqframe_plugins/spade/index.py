"""SPADE's index: for each pattern, the (sequence, event) pairs at which an occurrence ends."""

from __future__ import annotations

import attrs

from seqframe import Candidates, Occurrences, Run, hookimpl


@attrs.frozen
class IdLists:
    """Count by temporal and equality joins of vertical id-lists."""

    thread_safe = True
    honours = frozenset({"min_gap", "max_gap"})

    @hookimpl
    def locate_occurrences(self, run: Run, candidates: Candidates) -> Occurrences:
        from seqframe_plugins.shared.vertical import count_by_id_lists

        return Occurrences(count_by_id_lists(run, candidates))
