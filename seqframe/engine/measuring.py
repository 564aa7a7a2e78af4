"""Measures: ask for them, and hold the candidates to the least values that are wanted."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs
import numpy as np

from seqframe.arrays import Array, Mask
from seqframe.batch import Candidates
from seqframe.engine.records import Measured, Support, Verdict

if TYPE_CHECKING:
    from seqframe.engine.run import Run


def measure(run: Run, candidates: Candidates, support: Support) -> Support:
    """The support with every measure, of the candidates that may be reported or grown."""
    asked = support.bounds >= run.threshold
    if asked.all():
        found = run.hooks.measure_patterns(run=run, candidates=candidates, support=support)
    elif asked.any():
        some = Support(support.counts[asked], support.bounds[asked])
        found = run.hooks.measure_patterns(run=run, candidates=candidates[asked], support=some)
        found = [_spread(measured, asked) for measured in found]
    else:
        found = [Measured(np.zeros(len(candidates)), name=name) for name in run.measures]
    if not run.conditions_last:
        found = _with_relaxed_bounds(run, candidates, found)
    return attrs.evolve(support, measures={measured.name: measured for measured in found})


def _with_relaxed_bounds(run: Run, candidates: Candidates, found: list[Measured]) -> list[Measured]:
    """A pattern's extensions may have holders that it lacks, so its own bounds say nothing.

    The holders under the lasting conditions include them, which helps a measure of holders alone.
    """
    bounded = [m.name for m in found if m.bounds is not None and run.measures_holders(str(m.name))]
    bounds = {}
    if bounded:
        relaxed = run.relaxed("lasting")
        measures = relaxed.measure(candidates, relaxed.count(candidates)).measures
        bounds = {name: measures[name].bounds for name in measures if name in bounded}
    return [attrs.evolve(measured, bounds=bounds.get(str(measured.name))) for measured in found]


def _spread(measured: Measured, asked: Mask) -> Measured:
    """With a row for every candidate. One that was not asked about is not ruled out."""

    def spread(values: Array, otherwise: float) -> Array:
        every = np.full(len(asked), otherwise)
        every[asked] = values
        return every

    bounds = None if measured.bounds is None else spread(measured.bounds, np.inf)
    return attrs.evolve(measured, values=spread(measured.values, 0.0), bounds=bounds)


def verdicts_on_measures(run: Run, support: Support) -> list[Verdict]:
    """Report only what reaches each minimum, and grow only what may lead to that."""
    verdicts = []
    for name, least in run.minimums.items():
        measured = support.measures[name]
        reaches = measured.values >= least
        if measured.bounds is None:
            verdicts.append(Verdict(report=reaches))
            continue
        hopeful = measured.bounds >= least
        # A pattern that is no prefix of a wanted one may still be a join partner.
        keep = reaches | hopeful if measured.closure >= run.closure else True
        verdicts.append(Verdict(report=reaches, extend=hopeful, keep=keep))
    return verdicts
