"""What the threshold and the constraints say of patterns that the search is only considering.

They pass through the engine like any candidates, with a note that keeps them from being reported.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator, Iterable
from enum import IntEnum
from typing import TypeAlias, TypeVar

import attrs
import numpy as np

from seqframe import JOIN, Batch, Candidates, Kept, Run, Verdict
from seqframe.arrays import Array
from seqframe_plugins.summary.patterns import Pattern, items_of

T = TypeVar("T")
Asking: TypeAlias = Generator[Candidates, Kept, T]  # a step that may put batches to the engine

_ROW, _WANTED = "considered row", "considered and wanted"  # the names of notes


class Standing(IntEnum):
    DROPPED = 0  # nothing that starts with it is wanted
    UNFINISHED = 1  # it is not wanted, but a larger pattern may be
    WANTED = 2


@attrs.frozen
class Screen:
    run: Run
    root: Kept
    is_needed: bool  # whether anything could rule a pattern out

    def standings(self, patterns: Iterable[Pattern]) -> Asking[dict[Pattern, Standing]]:
        if not self.is_needed:
            return dict.fromkeys(patterns, Standing.WANTED)
        standings = dict.fromkeys(patterns, Standing.DROPPED)
        by_size = defaultdict(list)
        for pattern in standings:
            by_size[len(items_of(pattern))].append(pattern)
        for same in by_size.values():
            batch, places = batch_of(self.run, same)
            survivors = yield self.root.propose(batch, **{_ROW: np.argsort(places)})
            if len(survivors):
                wanted = survivors.notes[_WANTED] & (survivors.counts >= self.run.threshold)
                for row, is_wanted in zip(survivors.notes[_ROW], wanted, strict=True):
                    standings[same[row]] = Standing.WANTED if is_wanted else Standing.UNFINISHED
        return standings


def withhold(candidates: Candidates, verdicts: list[Verdict]) -> list[Verdict]:
    """If the candidates are only considered, note which could be reported, and report none."""
    if _ROW not in candidates.notes:
        return verdicts
    wanted = np.ones(len(candidates), np.bool_)
    for verdict in verdicts:
        wanted &= verdict.report
    candidates.notes = {**candidates.notes, _WANTED: wanted}
    return [*verdicts, Verdict(report=False)]


def batch_of(run: Run, patterns: list[Pattern]) -> tuple[Batch, Array]:
    """Distinct patterns of one size as a batch, and the place of each in it."""
    steps = [
        [item + JOIN * (item != element[0]) for element in pattern for item in element]
        for pattern in patterns
    ]
    return Batch.with_places(run.database.names, np.array(steps))
