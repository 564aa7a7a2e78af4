"""Co-occurrence pruning: a pattern is no more common than the pair of its last two items."""

from __future__ import annotations

import attrs
import numpy as np

from seqframe import CODE, JOIN, Candidates, Run, hookimpl
from seqframe.arrays import Mask


@attrs.frozen
class Cmap:
    """Drop candidates whose last two items co-occur in too few sequences."""

    items: int = attrs.field(default=8192, validator=attrs.validators.ge(1))  # how many to tabulate
    thread_safe = True
    monotone = True  # it rejects nothing frequent, so condensers may still cut the search

    @hookimpl
    def start_run(self, run: Run) -> None:
        if run.min_sequences == 1:
            run.note(self, "one sequence can reach the threshold, so only absent pairs are dropped")
        if run.timing.window:
            run.note(self, "I-steps are not pruned, because a window joins items across events")

    @hookimpl
    def prune_candidates(self, run: Run, candidates: Candidates) -> Mask | None:
        from seqframe_spam.cmap_kernels import tabulate

        if candidates.prefixes is None or candidates.size < 2:
            return None
        place, pairs = run.memo(id(self), lambda: tabulate(run, self.items))
        earlier = place[candidates.prefixes.step & CODE][candidates.prefix]
        later, joins = place[candidates.step & CODE], candidates.step >= JOIN
        common = pairs[joins.view(np.uint8), earlier, later] >= run.min_sequences
        unknown = (earlier < 0) | (later < 0)
        return common | unknown | (joins & bool(run.timing.window))
