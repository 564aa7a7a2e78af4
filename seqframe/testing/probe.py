"""A part that asks the indexes what only measures and weights ask, and shows their answers."""

from __future__ import annotations

import numpy as np

from seqframe.batch import Candidates
from seqframe.engine.records import Support
from seqframe.engine.run import Run
from seqframe.hookspecs import hookimpl

WEIGHTS = np.array([3, 0, 1 << 40, 1, 10])  # repeated over the sequences


def holder_lists(run: Run, patterns: Candidates) -> list[list[int]]:
    """Each pattern's sequences, in the order in which an index gives them."""
    found = run.holders(patterns)
    return [own.tolist() for own in np.split(found.sequences, found.starts[1:-1])]


class Probe:
    """Leaves what `list_holders` and `sum_weights` give for each pattern in a result's `extras`."""

    thread_safe = monotone = needs_holders = True

    @hookimpl
    def check_constraints(self, run: Run, candidates: Candidates, support: Support) -> None:
        patterns = candidates[support.bounds >= run.threshold]
        if len(patterns):
            sums = run.sum_weights(patterns, np.resize(WEIGHTS, len(run.database))).tolist()
            for hook, said in ("list_holders", holder_lists(run, patterns)), ("sum_weights", sums):
                run.extras.setdefault(hook, {}).update(zip(patterns, said, strict=True))
