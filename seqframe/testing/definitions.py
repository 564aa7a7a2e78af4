"""What each built-in that defines the answer must mean, written without its code.

Without such a definition, a part can only be held to its own verdicts.
"""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, pairwise
from typing import Any

import attrs

from seqframe.batch import Elements
from seqframe.database import Item
from seqframe.database.clock import Clock
from seqframe.database.timing import LIMITS
from seqframe.engine.part import Part
from seqframe.testing import oracle
from seqframe.testing.declarations import Answer, in_order, size

Rule = Callable[[Elements, Any], bool]

# Whether a pattern meets the constraint, given its option `limit`.
_BOUNDS: dict[str, Rule] = {
    "max-element-size": lambda pattern, limit: max(map(len, pattern)) <= limit,
    "max-length": lambda pattern, limit: len(pattern) <= limit,
    "max-size": lambda pattern, limit: size(pattern) <= limit,
    "min-length": lambda pattern, limit: len(pattern) >= limit,
    "min-size": lambda pattern, limit: size(pattern) >= limit,
}
# The same, given the set of its `items`.
_ITEM_RULES: dict[str, Rule] = {
    "contains": lambda pattern, items: items.issubset(chain(*pattern)),
    "ends-with": lambda pattern, items: not items.isdisjoint(pattern[-1]),
    "excludes": lambda pattern, items: items.isdisjoint(chain(*pattern)),
    "only": lambda pattern, items: items.issuperset(chain(*pattern)),
    "starts-with": lambda pattern, items: not items.isdisjoint(pattern[0]),
}


@attrs.frozen
class Definition:
    """The independent meaning of a part, as far as it is known."""

    function: Callable[..., Any] | None = None  # a count, a predicate or a subset, by role
    timing: oracle.Timing | None = None  # the limits that it sets
    taxonomy: oracle.Taxonomy | None = None  # the pairs by which it rewrites the database


def of_built_in(part: Part, items: Sequence[Item], clock: Clock) -> Definition:
    """The definition that goes with a part's name and options, on data of these items."""
    name, plugin = part.name, part.plugin
    if (option := name.replace("-", "_")) in LIMITS:
        limit: Any = clock.ticks(plugin.limit, option)
        return Definition(timing=oracle.Timing(**{option: limit}))
    if name == "taxonomy" and not plugin.levels and plugin.interest is None:
        pairs = tuple(plugin.pairs) if isinstance(plugin.pairs, tuple) else ()
        if pairs and set(chain(*pairs)) <= set(items):
            return Definition(partial(_lacks_ancestors, pairs), taxonomy=pairs)
    return Definition(_function(name, plugin, set(items)))


def _function(name: str, plugin: Any, items: set[Item]) -> Callable[..., Any] | None:
    """None where an option needs interpreting, as a wildcard or a file does."""
    if name in oracle.SCHEMES and getattr(plugin, "step", None) is None:
        return partial(oracle.count_in, scheme=name)
    if name in _BOUNDS:
        return lambda pattern, _: _BOUNDS[name](pattern, plugin.limit)
    if name in _ITEM_RULES and items.issuperset(plugin.items):
        return lambda pattern, _: _ITEM_RULES[name](pattern, set(plugin.items))
    if name == "singletons" and items.issuperset(chain(*plugin.sets)):
        return partial(_holds_one_at_most, plugin.sets)
    if name == "where" and callable(accepts := _imported(plugin.function)):
        return lambda pattern, _: accepts(pattern)
    if name == "top-k":
        return partial(_first, plugin.k)
    fixed: dict[str, Callable[..., Any]] = {
        "closed": oracle.closed,
        "maximal": oracle.maximal,
        "no-repeats": _never_repeats,
        "non-generator": lambda pattern, _: True,
    }
    return fixed.get(name)


def _imported(function: Any) -> Any:
    if isinstance(function, str):
        with suppress(ImportError, AttributeError, ValueError):
            return pkgutil.resolve_name(function)
    return function


def _first(k: int, answer: Answer) -> Answer:
    return dict(in_order(answer)[:k])


def _never_repeats(pattern: Elements, count: int) -> bool:
    return all(set(one).isdisjoint(following) for one, following in pairwise(pattern))


def _holds_one_at_most(sets: Any, pattern: Elements, count: int) -> bool:
    return all(len(set(element) & set(each)) <= 1 for element in pattern for each in sets)


def _lacks_ancestors(pairs: oracle.Taxonomy, pattern: Any, count: int) -> bool:
    return all(
        oracle.ancestors(item, pairs).isdisjoint(element) for element in pattern for item in element
    )
