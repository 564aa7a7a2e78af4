"""SPAM's index. Bit `e` of a pattern's bitmap is set if an occurrence ends at event `e`."""

from __future__ import annotations

import attrs

from seqframe import Candidates, Occurrences, Run, hookimpl


@attrs.frozen
class Bitmaps:
    """Count by ANDing vertical bitmaps."""

    thread_safe = True
    honours = frozenset({"min_gap", "max_gap"})

    @hookimpl
    def locate_occurrences(self, run: Run, candidates: Candidates) -> Occurrences | None:
        from seqframe_spam import bitmap_kernels  # imports Numba, so only when a run needs it

        items = bitmap_kernels.ItemBitmaps.of(run)
        if not items.covers(candidates):
            return None
        prefixes = candidates.prefix_state(run, bitmap_kernels.grow)
        return Occurrences(items.intersect(run, prefixes, candidates)[0])
