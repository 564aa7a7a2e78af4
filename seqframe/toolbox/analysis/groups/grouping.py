"""Which group each sequence is in, and the counts of patterns in each group."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np

from seqframe.arrays import Array, owners
from seqframe.engine.records import Holders
from seqframe.engine.roles import not_replaced
from seqframe.errors import InputError, OptionError, suggest
from seqframe.registry.options import plugins_for
from seqframe.registry.resolving import resolve
from seqframe.toolbox.analysis.chance.shuffles import REAL, chance_of
from seqframe.toolbox.analysis.finding.lookup import Lookup

MAX_GROUPS = 100
_HOLDERS_A_COUNT = 16  # Listing this many of a pattern's holders costs about one count of it.


@attrs.frozen(eq=False)
class Grouping:
    """Sequence `s` has the label `labels[member[s]]`. The `target` is a place in `labels` too."""

    labels: list[str]
    member: Array
    target: int | None

    @staticmethod
    def of(given: Sequence[str], target: object) -> Grouping:
        """From each sequence's label."""
        labels = sorted(set(given))
        if not 2 <= len(labels) <= MAX_GROUPS:
            raise InputError(
                f"The sequences fall in {len(labels):,} groups, and a contrast takes "
                f"2 to {MAX_GROUPS}. Check the labels."
            )
        places = {label: place for place, label in enumerate(labels)}
        member = np.array([places[label] for label in given], np.uint8)
        if target is None:
            return Grouping(labels, member, None)
        name = str(target)
        if name not in places and name.lower() in ("true", "false"):
            name = name.lower()  # as a table spells it
        if name not in places:
            raise OptionError(f"No group is named {str(target)!r}.{suggest(target, labels)}")
        return Grouping(labels, member, places[name])

    @property
    def sides(self) -> Array:
        """Each sequence's side: its group, or with a target 1 inside that and 0 outside."""
        return self.member if self.target is None else (self.member == self.target).view(np.uint8)

    @property
    def side_count(self) -> int:
        """How many sides there are."""
        return len(self.labels) if self.target is None else 2

    def shuffled(self, seed: int, number: int) -> Grouping:
        """With the labels dealt out again among the sequences, unless this is the real data."""
        if number == REAL:
            return self
        return attrs.evolve(self, member=chance_of(seed, number).permutation(self.member))

    def spelt(self) -> list[str]:
        """Each sequence's label."""
        return [self.labels[place] for place in self.member.tolist()]


@attrs.frozen(eq=False)
class Tally:
    """For each group, a row of the patterns' counts, and its baseline."""

    counts: Array
    baselines: Array

    @staticmethod
    def of(lookup: Lookup, grouping: Grouping) -> Tally:
        """For the lookup's patterns."""
        weights, counted = lookup.run.weights, []
        if lookup.run.counting.counts_sequences and _has_few_holders(lookup, grouping):
            return _by_holders(lookup, grouping)
        for place in range(len(grouping.labels)):
            members = np.flatnonzero(grouping.member == place)
            within = lookup
            if weights is not None:
                # Weights that were given by position fit only the whole data.
                own = {"weight": weights.values[members] / weights.scale}
                weighting = [*map(resolve, plugins_for(own))]
                parts = (*not_replaced(lookup.parts, weighting), *weighting)
                within = attrs.evolve(lookup, parts=parts)
            counted.append(within.on(lookup.database.take(members)).counted())
        if any(each.baseline is None for each in counted):
            raise OptionError(
                "This way of counting has no baseline, so groups cannot be compared. "
                "Give max_span and step, or count by sequence with cobj."
            )
        baselines = np.array([each.baseline for each in counted], np.float64)
        return Tally(np.array([each.counts for each in counted]), baselines)

    def highest(self, grouping: Grouping) -> Array:
        """For each pattern the target, or else the group in which its support is highest."""
        if grouping.target is not None:
            return np.full(self.counts.shape[1], grouping.target)
        baselines = np.where(self.baselines > 0, self.baselines, 1)
        return (self.counts / baselines[:, None]).argmax(axis=0)


def _has_few_holders(lookup: Lookup, grouping: Grouping) -> bool:
    """Whether listing them beats a count in each group, going by the supports that were mined."""
    patterns = lookup.patterns
    if not len(patterns) or not patterns.baseline:
        return False
    holders = patterns.counts.mean() / patterns.baseline * len(grouping.member)
    return bool(holders <= _HOLDERS_A_COUNT * (len(grouping.labels) - 2))


def _by_holders(lookup: Lookup, grouping: Grouping) -> Tally:
    groups = len(grouping.labels)
    counts = np.zeros((groups, len(lookup.patterns)), np.int64)

    def visit(rows: Array, holders: Holders) -> None:
        cells = owners(holders.starts) * np.int64(groups) + grouping.member.take(holders.sequences)
        found = np.bincount(cells, minlength=len(rows) * groups)
        counts[:, lookup.rows[rows]] = found.reshape(-1, groups).T

    lookup.visit_holders(visit)
    return Tally(counts, np.bincount(grouping.member).astype(float))
