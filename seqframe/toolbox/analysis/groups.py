"""Support in each group of sequences, and how sharply it differs."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

import numpy as np
import polars as pl

from seqframe.errors import InputError, OptionError, suggest
from seqframe.registry.keywords import takes
from seqframe.registry.options import LookupKeywords
from seqframe.results.frames import shares, spelt
from seqframe.toolbox.analysis.labels import labels_of
from seqframe.toolbox.analysis.lookup import GivenPatterns, Lookup, inputs

if TYPE_CHECKING:
    from narwhals.typing import IntoFrame

    from seqframe.reading.sources import Data

Groups: TypeAlias = "Mapping[Any, Any] | Iterable[Any] | str | os.PathLike[str] | IntoFrame"

MAX_GROUPS = 100


@takes(LookupKeywords)
def contrast(
    patterns: GivenPatterns,
    data: Data,
    groups: Groups,
    *,
    target: object = None,
    group: str | None = None,
    sequence: str | None = None,
    **keywords: Unpack[LookupKeywords],
) -> pl.DataFrame:
    """Each pattern's count and support in each group, the largest `difference` first.

    `difference` and `ratio` set the support in one group against that in all the others together.

    Parameters
    ----------
    patterns, data
        As for `count`.
    groups
        A mapping or a pandas Series from a sequence's id to its label, a list with a label for each
        sequence, or a table.
    target
        The group to set against the others, by default that of a pattern's highest support.
    group
        The table's column of labels, by default the one named group, or the only other.
    sequence
        The table's column of ids, if that is in doubt.

    Examples
    --------
    >>> table = seqframe.contrast("a -> b", [["a", "b"], ["b", "a"]], ["ill", "well"])
    >>> table.select("group", "difference").rows()
    [('ill', 1.0)]
    """
    patterns, database = inputs(patterns, data, keywords)
    given = np.array(labels_of(database, groups, group, sequence), object)
    labels, member = np.unique(given, return_inverse=True)
    if not 2 <= len(labels) <= MAX_GROUPS:
        raise InputError(
            f"The sequences fall in {len(labels):,} groups, and a contrast takes "
            f"2 to {MAX_GROUPS}. Check the labels."
        )
    if target is not None and str(target) not in labels:
        raise OptionError(f"No group is named {str(target)!r}.{suggest(target, labels)}")
    weights = Lookup.start(patterns[:0], database, keywords).run.weights
    counted = []
    for number in range(len(labels)):
        members = np.flatnonzero(member == number)
        # Weights that were given by position fit only the whole data.
        own = {} if weights is None else {"weight": weights.values[members] / weights.scale}
        lookup = Lookup.start(patterns, database.take(members), {**keywords, **own})
        counted.append(lookup.counted())
    if any(each.baseline is None for each in counted):
        raise OptionError(
            "This way of counting has no baseline, so groups cannot be compared. "
            "Give max_span and step, or count by sequence with cobj."
        )
    counts = np.array([each.counts for each in counted], np.float64)
    baselines = np.array([each.baseline for each in counted], np.float64)
    chosen = (counts / np.where(baselines > 0, baselines, 1)[:, None]).argmax(axis=0)
    if target is not None:
        chosen[:] = labels.tolist().index(str(target))
    own = counts[chosen, np.arange(len(patterns))]
    inside = shares(own, baselines[chosen])
    outside = shares(counts.sum(axis=0) - own, baselines.sum() - baselines[chosen])
    columns = {
        "pattern": spelt(patterns),
        "group": pl.Series(labels.tolist(), dtype=pl.String).gather(chosen),
        "difference": inside - outside,
        "ratio": (inside / outside).fill_nan(None),
    }
    for label, each in zip(labels, counted, strict=True):
        columns[f"count_{label}"] = pl.Series(each.counts)
        columns[f"support_{label}"] = shares(each.counts, each.baseline or 0)
    return pl.DataFrame(columns).sort(
        "difference", descending=True, nulls_last=True, maintain_order=True
    )
