"""A generator that never reads the data, which may then lie elsewhere."""

from __future__ import annotations

import attrs
import numpy as np

from seqframe import CODE, JOIN, Closure, Kept, Proposals, Run, hookimpl
from seqframe_plugins.gsp.algorithm import LevelJoin
from seqframe_plugins.shared import joining


@attrs.frozen
class LevelGrowth:
    """Join each level as GSP does, or where that is unsound, extend by every item."""

    thread_safe = True
    joins = "level"

    @hookimpl
    def generate_candidates(self, run: Run, kept: Kept) -> Proposals:
        if run.closure > Closure.PREFIX:
            yield from LevelJoin().generate_candidates(run, kept)
            return
        items = run.wanted_items
        steps = np.concatenate([items, items + JOIN]) if kept.patterns.size else items
        run.check(64 * len(kept) * len(steps))
        possible = (steps < JOIN) | (steps & CODE > kept.patterns.step[:, None] & CODE)
        rows, columns = np.nonzero(possible & joining.frequent(run, kept)[:, None])
        survivors = yield kept.extended(rows, steps[columns])
        yield survivors.growing()
