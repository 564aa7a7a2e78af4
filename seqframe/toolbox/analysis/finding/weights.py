"""A run's weights, whether or not the question has any."""

from __future__ import annotations

import numpy as np

from seqframe.arrays import Array, Counts
from seqframe.engine.run import Run


def weights_of(run: Run) -> Counts:
    """Each sequence's whole weight."""
    return run.weights.values if run.weights else np.ones(len(run.database), np.int64)


def unscaled(run: Run, totals: Counts) -> Array:
    """Totals of those as users see them: whole, unless the weights are not."""
    return totals if run.weights is None or run.weights.scale == 1 else totals / run.weights.scale
