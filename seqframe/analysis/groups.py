"""Support in each group of sequences, and how sharply it differs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from seqframe.analysis.lookup import Lookup, as_patterns
from seqframe.analysis.matches import ids_of
from seqframe.composition import as_database
from seqframe.database import Database
from seqframe.errors import InputError, OptionError, suggest
from seqframe.frames import shares, spelt

MAX_GROUPS = 100


def contrast(
    patterns: Any,
    data: Any,
    groups: Any,
    *,
    target: Any = None,
    group: str | None = None,
    **keywords: Any,
) -> pl.DataFrame:
    """Each pattern's count and support in each group, the largest `difference` first.

    `groups` maps a sequence's id to its label, lists a label for each sequence, or is a table whose
    first column holds the ids and whose column `group` holds the labels. That is by default
    the one named group, or the only other.
    `difference` and `ratio` set the support in one group against that in all the others together.
    That group is `target`, or else the one in which the pattern's support is highest.
    """
    patterns, database = as_patterns(patterns), as_database(data)
    labels, member = np.unique(
        np.array(_labels(database, groups, group), object), return_inverse=True
    )
    if not 2 <= len(labels) <= MAX_GROUPS:
        raise InputError(
            f"The sequences fall in {len(labels):,} groups, and a contrast takes "
            f"2 to {MAX_GROUPS}. Check the labels."
        )
    if target is not None and str(target) not in labels:
        raise OptionError(f"No group is named {str(target)!r}.{suggest(target, labels)}")
    counted = [
        Lookup.of(patterns, database.take(np.flatnonzero(member == number)), **keywords).counted()
        for number in range(len(labels))
    ]
    if any(each.baseline is None for each in counted):
        raise OptionError(
            "This way of counting has no baseline, so groups cannot be compared. "
            "Give max_span and step, or count by sequence with cobj."
        )
    counts = np.array([each.counts for each in counted], np.float64)
    baselines = np.array([each.baseline for each in counted], np.float64)
    chosen = (counts / np.maximum(baselines, 1)[:, None]).argmax(axis=0)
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


def _labels(database: Database, groups: Any, column: str | None) -> list[str]:
    """Each sequence's label, as text."""
    ids = [*map(str, ids_of(database))]
    pairs: Iterable[tuple[Any, ...]]
    if isinstance(groups, Mapping):
        pairs = groups.items()
    elif isinstance(groups, list | tuple) or len(getattr(groups, "shape", ())) == 1:
        if len(groups) != len(ids):
            raise InputError(f"There are {len(groups):,} labels for {len(ids):,} sequences.")
        pairs = zip(ids, groups, strict=True)
    else:
        pairs = _table(groups, column).iter_rows()
    known: dict[str, str] = {}
    for sequence, label in pairs:
        if label is None or str(label) in ("", "nan", "<NA>"):
            continue
        if known.setdefault(str(sequence), str(label)) != str(label):
            raise InputError(
                f"The sequence {sequence!r} is in two groups, {known[str(sequence)]!r} and "
                f"{label!r}. Give each sequence one."
            )
    if missing := [sequence for sequence in ids if sequence not in known]:
        raise InputError(
            f"{len(missing):,} of {len(ids):,} sequences have no group, such as {missing[0]!r}. "
            "Give each a label, or filter them out of the data."
        )
    return [known[sequence] for sequence in ids]


def _table(source: Any, column: str | None) -> pl.DataFrame:
    from seqframe.reading import read_table

    table = read_table(source)
    others = table.columns[1:]
    if column is None and "group" in others:  # as `prepare` names it
        column = "group"
    if column not in others and (column is not None or len(others) != 1):
        raise InputError(
            f"The groups have the columns {', '.join(table.columns)}. The first must hold the "
            "sequences' ids; name the one that holds the labels with --group (group=)."
        )
    return table[:, [0, 1 + others.index(column or others[0])]]
