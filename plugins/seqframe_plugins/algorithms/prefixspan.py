"""PrefixSpan (Pei et al., 2001): grow each prefix by the items frequent in its suffixes."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from seqframe import Kept, Proposals, Run, hookimpl
from seqframe.arrays import Array
from seqframe_plugins.indexes.projection import extensions, frequent_suffixes

_USUAL_SUFFIX = 32  # items; longer sequences make smaller units of work


@attrs.frozen
class PrefixSpan:
    """Pattern growth in projected databases."""

    @hookimpl
    def choose_parts(self) -> list[str]:
        return ["prefix-growth", "projection"]


@attrs.frozen
class PrefixGrowth:
    """Extend each prefix by the items that are frequent in its projected database."""

    thread_safe = True
    joins = None

    @hookimpl
    def generate_candidates(self, run: Run, kept: Kept) -> Proposals:
        survivors = yield extensions(run, kept)
        yield from units(run, survivors.growing())


def units(run: Run, prefixes: Kept) -> Iterator[Kept]:
    """Project the prefixes in one pass, and cut them into units of about equal work."""
    if not len(prefixes):
        return
    weight = 1
    if not run.timing.limits & {"max_gap", "max_span"} and run.counting.needs == "sequences":
        weight = max(1, len(run.database.items) // (_USUAL_SUFFIX * len(run.database)))
    yield from split(run, prefixes, prefixes.derive(run, frequent_suffixes).starts * weight)


def split(run: Run, prefixes: Kept, starts: Array) -> Iterator[Kept]:
    """Units start small, so that threads share a short run, and grow, so that hooks cost less."""
    return prefixes.split(starts // min(2 + run.statistics.total.counted // 10_000, 8))
