"""Several results as one set of patterns."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np

from seqframe.arrays import Codes
from seqframe.results.patterns import Patterns
from seqframe.toolbox.analysis.finding.tree import Tree


def united(results: Sequence[Patterns]) -> tuple[Patterns, list[Codes]]:
    """The distinct patterns of results with the same names, and where each result's rows went.

    The patterns are uncounted.
    """
    names, first = results[0].names, 0
    parents, nodes = [], []
    for each in results:
        parents.append(np.where(each.parent < 0, -1, each.parent + first))
        nodes.append(each.nodes + first)
        first += len(each.parent)
    step, ends = np.concatenate([each.step for each in results]), np.concatenate(nodes)
    uncounted = np.zeros(len(ends), np.int64)
    side_by_side = Patterns(names, np.concatenate(parents), step, ends, uncounted, None)
    tree = Tree.of(side_by_side, names, np.arange(len(names), dtype=np.int32))

    is_pattern = tree.copies > 0
    distinct = np.flatnonzero(is_pattern).astype(np.int32)
    union = attrs.evolve(tree, nodes=distinct).patterns
    places = (np.cumsum(is_pattern, dtype=np.int32) - 1)[tree.nodes]
    return union, np.split(places, np.cumsum([len(each) for each in results[:-1]], dtype=int))
