"""What the generators that join patterns share.

A join is written as `Partners`: for each pattern, the ranges of a pool that it is joined with.
"""

from __future__ import annotations

from collections.abc import Iterator

import attrs
import numpy as np

from seqframe import CODE, JOIN, Batch, Candidates, Closure, Kept, Run
from seqframe.arrays import Array, Codes, Mask, offsets, pair_keys, pieces

SLICE = 1 << 18  # A batch has about this many candidates, unless one pattern alone makes more.
_CANDIDATE_BYTES = 64
_LIGHTER = 8  # A join costs this much less for each occurrence than a unit's usual work.
_HEAVIEST = 1 << 20  # No pattern weighs more, so that the weights' sum cannot overflow.
_HALF = 32  # A key holds two numbers of this many bits.


@attrs.frozen(eq=False)
class Partners:
    """Row `r` joins `pool[low[r, k]:high[r, k]]`, for each column `k` in turn."""

    pool: Codes
    low: Array
    high: Array

    @staticmethod
    def among(pool: Codes, low: Array, high: Array) -> Partners:
        """With one range for each row."""
        return Partners(pool, low[:, None], high[:, None])

    def only(self, rows: Mask) -> Partners:
        """With no partners for the other rows."""
        return Partners(self.pool, self.low, np.where(rows[:, None], self.high, self.low))

    def then(self, other: Partners) -> Partners:
        """Each row's partners here, followed by those in `other`."""
        low = np.hstack([self.low, other.low + len(self.pool)])
        high = np.hstack([self.high, other.high + len(self.pool)])
        return Partners(np.concatenate([self.pool, other.pool]), low, high)

    def pairs(self, run: Run, limit: int | None = None) -> Iterator[tuple[Codes, Codes]]:
        """Every (row, partner) in order, about `limit` at a time. No row is cut in two."""
        from seqframe_plugins.shared.joining_kernels import expand

        starts = offsets((self.high - self.low).sum(axis=1))
        for first, stop in pieces(starts, limit or SLICE):
            size = starts[stop] - starts[first]
            if size:
                run.check(_CANDIDATE_BYTES * size)
                rows, partners = np.empty(size, np.int32), np.empty(size, np.int32)
                expand(self.pool, self.low, self.high, first, stop, rows, partners)
                yield rows, partners


def single_items(run: Run, root: Kept) -> Candidates:
    """The candidates of size 1."""
    items = run.wanted_items
    return root.extended(np.zeros(len(items), np.int32), items)


def frequent(run: Run, kept: Kept) -> Mask:
    """The rows that still meet the threshold, which may have risen since they were counted."""
    return kept.bounds >= run.threshold


def unpair_keys(keys: Array) -> tuple[Array, Array]:
    return keys >> _HALF, keys & ((1 << _HALF) - 1)


def last_steps(patterns: Batch, rows: Array, least: int, most: int) -> Partners:
    """For these rows, their siblings' last steps from `least` to `most`."""
    keys = pair_keys(patterns.prefix, patterns.step)
    prefix = patterns.prefix[rows]
    low = np.searchsorted(keys, pair_keys(prefix, least))
    high = np.searchsorted(keys, pair_keys(prefix, most), "right")
    return Partners.among(patterns.step, low, high)


def itemset_partners(patterns: Batch) -> Partners:
    """The steps that add a later sibling's last item to the last element."""
    kinds = pair_keys(patterns.prefix, patterns.step >= JOIN)
    later = np.arange(1, len(patterns) + 1)
    return Partners.among(patterns.step | JOIN, later, np.searchsorted(kinds, kinds, "right"))


def sibling_partners(patterns: Batch) -> Partners:
    """The steps that siblings offer: first those that start an element, then those that join."""
    starting = last_steps(patterns, np.arange(len(patterns)), 0, CODE)
    return starting.then(itemset_partners(patterns))


def units(run: Run, survivors: Kept) -> Iterator[Kept]:
    """Whole classes, enough of them at a time that the kernels outweigh the hooks."""
    if survivors.extend.any():
        # Under max_gap, counts understate the lists that are held.
        lighter = _LIGHTER if run.timing.max_gap is None else 1
        weights = offsets(np.minimum(survivors.bounds, _HEAVIEST)) // lighter
        yield from survivors.split(weights, siblings=True)


def united(source: Kept, parts: list[Kept]) -> Kept:
    """The survivors of successive slices of `source`'s extensions, as one unit."""
    if len(parts) == 1:
        return parts[0]
    prefix = np.concatenate([part.patterns.prefix for part in parts])
    step = np.concatenate([part.patterns.step for part in parts])
    return Kept(
        patterns=source.patterns.followed_by(prefix, step),
        counts=np.concatenate([part.counts for part in parts]),
        bounds=np.concatenate([part.bounds for part in parts]),
        extend=np.concatenate([part.extend for part in parts]),
        notes={key: np.concatenate([part.notes[key] for part in parts]) for key in parts[0].notes},
        source=source,
    )


def note_weakening(run: Run, generator: object, remedy: str) -> None:
    """Tell `explain` how a generator stays complete where a sibling may be missing."""
    if run.closure is Closure.CONTIGUOUS:
        run.note(generator, f"weakened, because a sibling may fail max_gap; {remedy}")
