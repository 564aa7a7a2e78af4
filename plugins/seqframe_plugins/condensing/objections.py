"""When `closed`, `maximal` and `minimal` may cut the search."""

from __future__ import annotations

from seqframe import Run


def objection_to_pruning(run: Run) -> str | None:
    """Why a pattern cannot be cut for another that ends at the same events, if it cannot."""
    if not run.counting.by_holders:
        return "the scheme does not count sequences"
    if run.conditions or run.timing.limits - {"min_gap", "max_gap"}:
        return "under these limits or conditions, a pattern's future depends on more than its ends"
    if run.joins == "level":
        return "the generator needs whole levels"
    return None
