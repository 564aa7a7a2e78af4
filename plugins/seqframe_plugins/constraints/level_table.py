"""A taxonomy from a table with a row for each item and a column for each level.

An ancestor is called `level:name`. Where a name recurs within a level, as many of its own
ancestors' names as tell it apart go before it, as in `subcategory:Dairy/Other`.
"""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeAlias

from seqframe import InputError, Item, reading
from seqframe.database import as_read

if TYPE_CHECKING:
    import polars as pl

Lineage: TypeAlias = tuple[str, ...]  # names from one level up to the top, with "" for a blank

log = logging.getLogger("seqframe")

_REMEDY = "Name its levels from the items upwards with --hierarchy, repeated"


def level_columns(table: pl.DataFrame, given: Sequence[str], place: str) -> tuple[str, ...]:
    """The levels from the items upwards: those that are given, or all columns if they nest."""
    if given:
        names = tuple(reading.find_column(name, table.columns, place) for name in given)
        if len(set(names)) != len(names) or len(names) < 2:
            raise InputError("hierarchy needs two or more different columns, the items' first.")
        return names
    sizes = {cells.name: cells.drop_nulls().n_unique() for cells in table if cells.count()}
    columns = list(sizes)
    if columns and sizes[columns[0]] < sizes[columns[-1]]:
        columns.reverse()
    columns.sort(key=lambda name: -sizes[name])
    if doubt := _doubt(table, columns):
        raise InputError(
            f"{place} has the columns {', '.join(table.columns)}, but {doubt}. {_REMEDY}, or name "
            "two columns child and parent."
        )
    return tuple(columns)


def _doubt(table: pl.DataFrame, columns: list[str]) -> str | None:
    """Why these columns may be no levels, as a price or a brand is none."""
    if len(columns) < 2:
        return "fewer than two are filled"
    for lower, upper in pairwise(columns):
        if table[upper].dtype.is_numeric() or table[upper].dtype.is_nested():
            return f"{upper!r} holds no names"
        if (table[upper].cast(str) == upper).any():
            return f"{upper!r} is also a value, as if the header were missing"
        if 2 * table[upper].count() < len(table):
            return f"{upper!r} is mostly blank"
        links = table[:, [lower, upper]].drop_nulls()
        links = links.with_columns(links[upper].cast(str).str.normalize("NFC"))
        children = links.unique()[lower]
        with_one_parent = children.is_unique().sum()
        if 2 * with_one_parent < children.n_unique():
            return f"most values of {lower!r} lie in more than one {upper!r}"
    return None


def level_pairs(table: pl.DataFrame, levels: Sequence[str], place: str) -> list[tuple[Any, str]]:
    """The (child, parent) pairs. A blank level is passed over."""
    rows = table[:, list(levels)].unique(maintain_order=True).rows()
    rows = [row for row in rows if _name(row[0])]
    written = dict.fromkeys(row[1:] for row in rows)
    lineages = {cells: tuple(map(_name, cells)) for cells in written}
    labels: dict[Lineage, str] = {}
    for depth, level in enumerate(levels[1:]):
        own = {lineage[depth:] for lineage in lineages.values() if lineage[depth]}
        labels |= _labels(level, own, place)
        for group in reading.lookalikes(sorted({lineage[0] for lineage in own}))[:1]:
            log.warning("In %s, %r and %r in %r are kept apart.", place, *group[:2], level)

    chains = {
        cells: [labels[lineage[depth:]] for depth, name in enumerate(lineage) if name]
        for cells, lineage in lineages.items()
    }
    gapped = [row[0] for row in rows if len(chains[row[1:]]) < len(levels) - 1]
    if gapped:
        log.warning(
            "In %s, %s of %s items, such as %r, have a blank level and so no ancestor there.",
            *(place, f"{len(gapped):,}", f"{len(rows):,}", gapped[0]),
        )
    for name in {row[0] for row in rows}.intersection(labels.values()):
        raise InputError(f"In {place}, {name!r} names both an item and an ancestor. Rename one.")
    pairs = [(row[0], chain[0]) for row in rows if (chain := chains[row[1:]])]
    inner = dict.fromkeys(pair for chain in chains.values() for pair in pairwise(chain))
    return [*pairs, *inner]


def _name(cell: Any) -> str:
    return "" if cell is None or cell != cell else as_read(cell)


def _labels(level: str, lineages: set[Lineage], place: str) -> dict[Lineage, str]:
    """The shortest name for each that no other of the level has."""
    labels = {lineage: lineage[0] for lineage in lineages}
    height = max(map(len, lineages), default=0)
    for length in range(2, height + 1):
        uses = Counter(labels.values())
        for lineage in [each for each in lineages if uses[labels[each]] > 1]:
            labels[lineage] = "/".join(reversed(lineage[:length]))
    for label, count in Counter(labels.values()).most_common(1):
        if count > 1:
            raise InputError(f"In {place}, two of {level!r} are both {label!r}. Replace the /.")
    return {lineage: f"{level}:{label}" for lineage, label in labels.items()}


def level_of(ancestor: Item, levels: Sequence[str]) -> int:
    """The level that an ancestor's name starts with, or else 0."""
    fitting = [name for name in levels[1:] if str(ancestor).startswith(f"{name}:")]
    return levels.index(max(fitting, key=len)) if fitting else 0


def refuse_other_items(
    items: Collection[Item], ancestors: Iterable[Item], levels: Sequence[str]
) -> None:
    """For data of which no item is in the first level: it may be in another."""
    spelt = set(map(str, items))
    found: Counter[str] = Counter()
    for ancestor in ancestors:
        level = levels[level_of(ancestor, levels)]
        found[level] += str(ancestor).removeprefix(f"{level}:") in spelt
    for level, count in found.most_common(1):
        if count:
            raise InputError(
                f"The data's items are in the taxonomy's column {level!r}, not in {levels[0]!r}. "
                f"{_REMEDY}, starting with {level!r}."
            )
