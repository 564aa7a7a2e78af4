"""Given patterns in which `glob:` stands for each item that it matches."""

from __future__ import annotations

import math
from functools import cache
from itertools import product

from seqframe.database import Item
from seqframe.database.naming import is_wildcard, matching_names
from seqframe.errors import OptionError
from seqframe.results.patterns import Patterns

MAX_EXPANDED = 100_000


def expanded(patterns: Patterns, names: tuple[Item, ...]) -> Patterns:
    """A pattern for each way to put one of `names` in the place of each wildcard."""

    @cache
    def choices(name: Item) -> list[Item]:
        if not is_wildcard(name):
            return [name]
        return [names[place] for place in matching_names(names, name)]

    def elements(element: tuple[Item, ...]) -> list[frozenset[Item]]:
        chosen = dict.fromkeys(map(frozenset, product(*map(choices, element))))
        return [items for items in chosen if len(items) == len(element)]

    spelt_out: list[tuple[frozenset[Item], ...]] = []
    for pattern in patterns:
        ways = math.prod(len(choices(name)) for element in pattern.elements for name in element)
        if ways > 1 and len(spelt_out) + ways > MAX_EXPANDED:
            raise OptionError(
                f"With {pattern}, the wildcards stand for over {MAX_EXPANDED:,} patterns. "
                "Narrow them, or mine with --only."
            )
        spelt_out += product(*map(elements, pattern.elements))
    return Patterns.from_elements(dict.fromkeys(spelt_out))
