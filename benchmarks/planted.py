"""Zipf noise with patterns planted in it, on which a summary's answer is known."""

from __future__ import annotations

import numpy as np

ITEMS, SEQUENCES, EVENTS = 300, 2000, 30
_SIZES = 3, 6  # the least and most items in a pattern
_SHARES = 0.02, 0.2  # of the sequences, that hold a pattern
_GAP_CHANCE = 0.2  # that one more event of noise comes between two elements
_JOIN_CHANCE = 0.4  # with itemsets, that an item of a pattern joins the element before it

Elements = tuple[tuple[int, ...], ...]


def planted(
    seed: int, patterns: int = 10, widest: int = 1
) -> tuple[list[list[tuple[int, ...]]], list[Elements]]:
    """The sequences, and the patterns put among their events. Noise has up to `widest` together."""
    random = np.random.default_rng(seed)
    chances = 1 / np.arange(1, ITEMS + 1)
    noise = 1 + random.choice(ITEMS, (SEQUENCES, EVENTS, widest), p=chances / chances.sum())
    widths = random.integers(1, widest + 1, (SEQUENCES, EVENTS))
    sequences = [
        [tuple(sorted({*items[:width]})) for items, width in zip(events, own, strict=True)]
        for events, own in zip(noise.tolist(), widths.tolist(), strict=True)
    ]
    hidden = [_pattern(random, joins=widest > 1) for _ in range(patterns)]
    for pattern in hidden:
        holders = round(SEQUENCES * random.uniform(*_SHARES))
        for number in random.choice(SEQUENCES, holders, replace=False):
            place = random.integers(EVENTS)
            for element in pattern:
                sequences[number].insert(place, element)
                place += random.geometric(1 - _GAP_CHANCE)
    return sequences, hidden


def _pattern(random: np.random.Generator, joins: bool) -> Elements:
    size = random.integers(_SIZES[0], _SIZES[1] + 1)
    elements: list[list[int]] = []
    for item in (1 + random.choice(ITEMS, size, replace=False)).tolist():
        if not (elements and joins and random.random() < _JOIN_CHANCE):
            elements.append([])
        elements[-1].append(item)
    return tuple(tuple(sorted(element)) for element in elements)
