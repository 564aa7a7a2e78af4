"""SPAM's search: depth first, by sequence-extension steps and itemset-extension steps."""

from __future__ import annotations

import attrs
import numpy as np

from seqframe import CODE, JOIN, Batch, Closure, Kept, Proposals, Run, hookimpl
from seqframe.arrays import Array, Codes, offsets, pieces

BATCH = 1 << 18  # about how many candidates are counted at once


@attrs.frozen
class Spam:
    """SPAM: depth-first search over vertical bitmaps."""

    @hookimpl
    def choose_parts(self) -> list[str]:
        return ["spam-steps", "bitmaps"]


@attrs.frozen
class CmSpam:
    """CM-SPAM: SPAM with co-occurrence pruning."""

    @hookimpl
    def choose_parts(self) -> list[str]:
        return ["spam-steps", "bitmaps", "cmap"]


@attrs.frozen
class SpamSteps:
    """Extend each pattern by the items that succeeded in extending its prefix."""

    thread_safe = True
    joins = "siblings"

    @hookimpl
    def start_run(self, run: Run) -> None:
        if run.closure < Closure.ALL:
            run.note(self, "S-step and I-step pruning are unsound here, so every item is tried")

    @hookimpl
    def generate_candidates(self, run: Run, kept: Kept) -> Proposals:
        prunes = run.closure == Closure.ALL
        if prunes and kept.patterns.size:
            items, low, high = _siblings_items(kept.patterns)
        else:
            items, low, high = _all_items(run, kept.patterns)
        if run.database.widest_event < 2 and not run.timing.window:
            high[:, 1] = low[:, 1]  # no I-step can occur
        sizes = (high - low) * kept.extend[:, None]

        for first, last in pieces(offsets(sizes.sum(axis=1)), BATCH):
            size = sizes[first:last].ravel()
            lists = np.repeat(np.arange(len(size)), size)  # two for each pattern: S, then I
            places = np.arange(len(lists)) + (low[first:last].ravel() - offsets(size)[:-1])[lists]
            survivors = yield kept.extended(first + lists // 2, items[places] + lists % 2 * JOIN)
            yield from survivors.split(siblings=prunes)


# Each of these gives `items`, `low` and `high`. Pattern `r` takes S-steps by
# `items[low[r, 0]:high[r, 0]]` and I-steps by `items[low[r, 1]:high[r, 1]]`.


def _siblings_items(patterns: Batch) -> tuple[Codes, Array, Array]:
    """S-steps by the prefix's successful S-steps; I-steps by later siblings of the same kind."""
    family = 2 * patterns.prefix.astype(np.int64)
    kind = family + (patterns.step >= JOIN)
    low = np.c_[np.searchsorted(kind, family), np.arange(len(patterns)) + 1]
    high = np.c_[np.searchsorted(kind, family + 1), np.searchsorted(kind, kind + 1)]
    return patterns.step & CODE, low, high


def _all_items(run: Run, patterns: Batch) -> tuple[Array, Array, Array]:
    """S-steps by every item that enough sequences hold, and I-steps by the later ones."""
    items = np.flatnonzero(run.database.sequences_holding >= run.min_sequences)
    low, high = np.zeros((len(patterns), 2), np.int64), np.full((len(patterns), 2), len(items))
    low[:, 1] = (
        np.searchsorted(items, patterns.step & CODE, "right") if patterns.size else len(items)
    )
    return items, low, high
