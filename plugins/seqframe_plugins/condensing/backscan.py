"""BIDE's BackScan (Wang and Han, 2004), for elements of any size.

A pattern is *absorbed* if one item can be inserted into it, in every sequence that holds it,
without delaying its end. Whatever grows from it then has a super-pattern in the same sequences.
"""

from __future__ import annotations

import attrs
import numpy as np

from seqframe import JOIN, Candidates, Database, Run
from seqframe.arrays import Array, Counts, offsets, pieces
from seqframe_plugins.condensing import backscan_kernels as kernels

_HOLDERS = 1 << 14  # in one kernel call
_INSERTIONS = 1 << 21  # slots times items, nearest a pattern's end first; fewer only prunes less
# Credit is counted in items that a scan may read.
_FIRST_CREDIT = 1 << 22
_COST_PER_HOLDER = 3  # that is listed
_CREDIT_PER_OCCURRENCE = 0.03  # that is mined, which is a hundredth of what that costs
_CREDIT_PER_ABSORBED = 50  # occurrence, for all that would have grown from it
_LONG_RUN = 1 << 25  # occurrences, after which a smaller share of steady patterns is enough
_LARGE_RUN = 1 << 24  # patterns, which cost much to hold


@attrs.define
class BackScan:
    """One run's scanning, which costs more than mining, and so pauses while it would not pay.

    Threads may lose an update to these tallies, which changes only the speed.
    """

    credit: float = attrs.Factory(lambda: _FIRST_CREDIT)
    needed: bool = False  # whatever it costs
    patterns: int = 0
    occurrences: int = 0
    steady: int = 0  # patterns that are as frequent as their prefixes

    def absorbed(self, run: Run, candidates: Candidates, counts: Counts) -> Counts | None:
        """The rows that are sure to lead to no closed pattern."""
        prefixes, source = candidates.prefixes, candidates.source
        assert prefixes is not None
        frequent = counts >= run.threshold
        if not frequent.all():
            candidates, counts = candidates[frequent], counts[frequent]
        if source is not None and source.patterns is prefixes:
            self._tally(counts, source.counts.take(candidates.prefix))
        else:
            source, self.needed = None, True
        families = _families(candidates) if self._pays else None
        if families is None or not len(families):
            return None

        holders = run.holders(prefixes if source is None else source)
        self.credit -= _COST_PER_HOLDER * len(holders.sequences)
        data = run.memo(_data, lambda: _data(run.database))
        steps, lost = prefixes.steps, np.zeros(len(candidates), np.bool_)

        def scan(piece: tuple[int, int]) -> None:
            low, high = piece
            if low and not self._pays:  # The first piece is always tried.
                return
            some = families[low:high]
            scratch = _scratch(run, prefixes.size, int(np.diff(some).max()))
            read = kernels.scan(
                data, scratch, steps, holders.starts, holders.sequences,
                candidates.prefix, candidates.step, some, lost,
            )  # fmt: skip
            rows = slice(some[0, 0], some[-1, 1])
            self.credit += _CREDIT_PER_ABSORBED * int(counts[rows] @ lost[rows]) - read

        work = offsets(np.diff(holders.starts)[candidates.prefix[families[:, 0]]])
        run.map(scan, pieces(work, _HOLDERS))
        return np.flatnonzero(frequent)[lost]

    @property
    def _pays(self) -> bool:
        return self.needed or self.credit > 0

    def _tally(self, counts: Counts, prefix_counts: Counts) -> None:
        occurrences = int(counts.sum())
        self.credit += _CREDIT_PER_OCCURRENCE * occurrences
        self.patterns += len(counts)
        self.occurrences += occurrences
        self.steady += int(np.count_nonzero(counts == prefix_counts))
        share = 1 / 8 if self.occurrences > _LONG_RUN else 1 / 2
        if self.steady > share * self.patterns or self.patterns > _LARGE_RUN:
            self.needed = True


def _families(candidates: Candidates) -> Array:
    """Each family's first row and stop. An only child adds no branch, and so is not tested."""
    keys = 2 * candidates.prefix + (candidates.step >= JOIN)
    starts = np.flatnonzero(np.diff(keys, prepend=-1, append=-1))
    prefix, siblings = candidates.prefix[starts[:-1]], np.diff(starts)
    branches = np.bincount(prefix, siblings)[prefix] > 1
    return np.column_stack([starts[:-1], starts[1:]])[branches]


def _data(database: Database) -> kernels.Data:
    ends = np.empty(0, np.int32)
    if database.widest_event > 1:
        ends = database.event_starts[1:][database.event_of]
    return kernels.Data(database.items, database.event_starts[database.sequence_starts], ends)


def _scratch(run: Run, size: int, siblings: int) -> kernels.Scratch:
    starts, alphabet = run.database.event_starts, len(run.database.names)
    longest = run.memo(_scratch, lambda: np.diff(starts[run.database.sequence_starts]).max())
    slots = 1 + 2 * min(size, 1 + _INSERTIONS // alphabet)
    heads, earliest = np.empty((2, size + 1), np.int64)
    before, beside = np.empty((2, kernels.BITS // 64, siblings + 1), np.uint64)
    return kernels.Scratch(
        heads=heads,
        earliest=earliest,
        places=np.empty(longest + 1, np.int32),
        met=np.empty((2, longest), np.int32),
        bits=np.zeros(slots * alphabet, np.uint16),
        listed=np.zeros(kernels.BITS, np.int64),
        allowed=np.zeros(kernels.BITS, np.uint8),
        numbers=np.zeros(alphabet, np.int32),
        words=np.ones(siblings + 1, np.int64),
        before=before,
        beside=beside,
    )
