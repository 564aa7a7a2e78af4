"""`Pruner`: drop candidates by a plain predicate."""

from __future__ import annotations

import numpy as np

from seqframe.arrays import Mask
from seqframe.authoring.plain import Plain
from seqframe.batch import Candidates
from seqframe.engine.contracts import Breach
from seqframe.engine.run import Run
from seqframe.hookspecs import hookimpl


class Pruner(Plain):
    """Drops candidates before they are counted, and never changes the answer.

    Define `keeps(pattern)`. It may be false only if no frequent pattern contains this one.
    """

    monotone = True  # it rejects nothing frequent, so condensers may still cut the search

    @hookimpl
    def prune_candidates(self, run: Run, candidates: Candidates) -> Mask | None:
        answers = list(map(self._bind(run, "keeps", "pattern"), candidates))
        for answer in answers:
            if not isinstance(answer, bool | np.bool_):
                raise Breach(f"{answer!r} from keeps, not True or False")
        return np.array(answers, np.bool_)
