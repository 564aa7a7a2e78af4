"""What the generators that join patterns share.

A join is written as `Partners`: for each pattern, the ranges of a pool that it is joined with.
"""

from __future__ import annotations

from collections.abc import Iterator

import attrs
import numpy as np

from seqframe import JOIN, Batch, Candidates, Closure, Kept, Run
from seqframe.arrays import Array, Codes, Mask, offsets, pieces

SLICE = 1 << 18  # candidates in one batch, unless one pattern alone makes more
_LIGHTER = 8  # a join costs this much less for each occurrence than a unit's usual work


@attrs.frozen(eq=False)
class Partners:
    """Row `r` joins `pool[low[r, k]:high[r, k]]`, for each column `k` in turn."""

    pool: Codes
    low: Array
    high: Array

    @staticmethod
    def among(pool: Codes, *ranges: tuple[Array, Array]) -> Partners:
        low, high = (np.stack(ends, axis=1, dtype=np.int64) for ends in zip(*ranges, strict=True))
        return Partners(pool, low, high)

    def only(self, rows: Mask) -> Partners:
        """With no partners for the other rows."""
        return Partners(self.pool, self.low, np.where(rows[:, None], self.high, self.low))

    def pairs(self, run: Run, limit: int | None = None) -> Iterator[tuple[Codes, Codes]]:
        """Every (row, partner) in order, about `limit` at a time. No row is cut in two."""
        from seqframe_plugins.shared.joining_kernels import expand

        starts = offsets((self.high - self.low).sum(axis=1))
        for first, stop in pieces(starts, limit or SLICE):
            if size := starts[stop] - starts[first]:
                run.check(64 * size)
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


def classes(patterns: Batch) -> tuple[Array, Array, Array]:
    """For each row, its siblings: `low:middle` start an element, and `middle:high` join one."""
    kinds = 2 * patterns.prefix.astype(np.int64)
    keys = kinds + (patterns.step >= JOIN)
    low, middle, high = (np.searchsorted(keys, kinds + kind) for kind in range(3))
    return low, middle, high


def sibling_partners(patterns: Batch) -> Partners:
    """The steps that siblings offer: first those that start an element, then those that join."""
    low, middle, high = classes(patterns)
    later, joined = np.arange(1, len(patterns) + 1), len(patterns)
    same_kind_end = np.where(patterns.step < JOIN, middle, high)
    pool = np.concatenate([patterns.step, patterns.step | JOIN])
    return Partners.among(pool, (low, middle), (joined + later, joined + same_kind_end))


def units(run: Run, survivors: Kept) -> Iterator[Kept]:
    """Whole classes, enough of them at a time that the kernels outweigh the hooks."""
    if survivors.extend.any():
        # Under max_gap, counts understate the lists that are held.
        lighter = _LIGHTER if run.timing.max_gap is None else 1
        weights = offsets(np.minimum(survivors.bounds, 1 << 20)) // lighter
        yield from survivors.split(weights, siblings=True)


def united(source: Kept, parts: list[Kept]) -> Kept:
    """The survivors of successive slices of `source`'s extensions, as one unit."""
    if len(parts) == 1:
        return parts[0]
    prefix, step, counts, bounds, extend = (
        np.concatenate(column)
        for column in zip(
            *((p.patterns.prefix, p.patterns.step, p.counts, p.bounds, p.extend) for p in parts),
            strict=True,
        )
    )
    notes = {key: np.concatenate([part.notes[key] for part in parts]) for key in parts[0].notes}
    return Kept(source.patterns.followed_by(prefix, step), counts, bounds, extend, notes, source)


def note_weakening(run: Run, generator: object, remedy: str) -> None:
    """Tell `explain` how a generator stays complete where a sibling may be missing."""
    if run.closure is Closure.CONTIGUOUS:
        run.note(generator, f"weakened, because a sibling may fail max_gap; {remedy}")
