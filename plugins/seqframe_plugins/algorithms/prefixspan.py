"""PrefixSpan (Pei et al., 2001): grow each prefix by the items frequent in its suffixes."""

from __future__ import annotations

import attrs

from seqframe import Kept, Proposals, Run, hookimpl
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
        prefixes = survivors.growing()
        if len(prefixes):
            projection = prefixes.derive(run, frequent_suffixes)
            yield from prefixes.split(projection.starts * _suffix_weight(run))


def _suffix_weight(run: Run) -> int:
    if run.timing.limits & {"max_gap", "max_span"} or run.counting.needs == "spans":
        return 1
    return max(1, len(run.database.items) // (_USUAL_SUFFIX * len(run.database)))
