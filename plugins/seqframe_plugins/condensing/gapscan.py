"""BackScan's counterpart under gap limits, where every end of a pattern matters.

A pattern `<P x>` is *absorbed* if, in each sequence that holds `<P>`, some `<P y x>` ends at the
same events. Whatever grows from it then has a super-pattern in the same sequences. One `y` is
tried: the item before the first `x`. Trying more would only prune more.
"""

from __future__ import annotations

import numpy as np

from seqframe import JOIN, Candidates, Run
from seqframe.arrays import Counts
from seqframe_plugins.condensing.ends import items_before, same_ends


def absorbed(run: Run, candidates: Candidates, counts: Counts) -> Counts | None:
    """The rows that are sure to lead to no closed pattern."""
    source = candidates.source
    tested = (counts >= run.threshold) & (candidates.step < JOIN)
    if candidates.size > 1:
        if source is None or source.patterns is not candidates.prefixes:
            return None
        # These have their prefixes' holders, so no other sequence can hold the super-pattern.
        tested &= counts == source.counts.take(candidates.prefix)
    if not tested.any():
        return None
    some = candidates[tested]
    holders = run.holders(some)
    lists = np.flatnonzero(np.diff(holders.starts))
    steps = some.steps[lists]
    inserted = items_before(run, steps, holders.sequences[holders.starts[lists]])
    longer = np.insert(steps, -1, inserted, axis=1)
    alike = same_ends(run, longer, steps, holders, lists)
    return np.flatnonzero(tested)[lists[alike]]
