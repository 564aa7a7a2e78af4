"""The frame of generators that make PrefixSpan's candidates from faster tables, where they can."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from seqframe import Candidates, Kept, Proposals, Run, hookimpl
from seqframe.arrays import Array
from seqframe_plugins.algorithms.prefixspan import units
from seqframe_plugins.indexes.projection import extensions

MAX_ITEMS = 4096


def frequent_items(run: Run) -> Array:
    return np.flatnonzero(run.database.sequences_holding >= run.min_sequences)


class TableGrowth:
    """Tables are built once the single items are counted, for the threshold may rise until then."""

    __slots__ = ()
    thread_safe = True
    joins = None

    def obstacle(self, run: Run) -> str | None:
        """Why the tables cannot serve this run, if they cannot."""
        if unknown := sorted(run.timing.limits & {"max_span", "window"}):
            return f"its tables do not hold {' or '.join(unknown)}"
        if len(frequent_items(run)) > MAX_ITEMS:
            return f"more than {MAX_ITEMS:,} items are frequent"
        return None

    def extensions(self, run: Run, kept: Kept) -> Candidates:
        """The frequent extensions of patterns of one item or more."""
        raise NotImplementedError

    def units(self, run: Run, prefixes: Kept) -> Iterator[Kept]:
        """The prefixes, ready to be extended, in units of about equal work."""
        raise NotImplementedError

    @hookimpl(trylast=True)
    def start_run(self, run: Run) -> None:
        if reason := self.obstacle(run):
            run.note(self, f"reads the suffixes instead, because {reason}")

    @hookimpl
    def generate_candidates(self, run: Run, kept: Kept) -> Proposals:
        def blocked() -> str | None:
            return run.memo(id(self), lambda: self.obstacle(run))

        if kept.patterns.size:
            survivors = yield (extensions if blocked() else self.extensions)(run, kept)
        else:
            items = frequent_items(run)
            sequences = run.database.sequences_holding[items]
            survivors = yield kept.extended(np.zeros_like(items), items, sequences=sequences)
            survivors = survivors[np.isin(survivors.patterns.step, frequent_items(run))]
        if len(prefixes := survivors.growing()):
            yield from (units if blocked() else self.units)(run, prefixes)
