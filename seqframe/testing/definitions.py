"""What each built-in that defines the answer must mean, written without its code.

Without such a definition, a part can only be held to its own verdicts.
"""

from __future__ import annotations

import operator
import pkgutil
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import chain, pairwise
from typing import Any, TypeAlias

import attrs

from seqframe.batch import Elements
from seqframe.database import Item
from seqframe.database.clock import Clock
from seqframe.database.timing import LIMITS
from seqframe.engine.part import Part
from seqframe.testing import measures, oracle
from seqframe.testing.declarations import Answer, in_order, size

# Whether a pattern meets a constraint, given the value of the constraint's keyword.
Meaning: TypeAlias = Callable[[Elements, Any], bool]


def items_of(pattern: Elements) -> list[Item]:
    """A pattern's items in order, with their repeats."""
    return [item for element in pattern for item in element]


def _never_repeats(pattern: Elements, _: object) -> bool:
    return all(set(one).isdisjoint(following) for one, following in pairwise(pattern))


def _holds_one_at_most(pattern: Elements, sets: Any) -> bool:
    return all(len(set(element) & set(each)) <= 1 for element in pattern for each in sets)


_SHAPES: dict[str, Meaning] = {
    "min_length": lambda pattern, limit: len(pattern) >= limit,
    "max_length": lambda pattern, limit: len(pattern) <= limit,
    "min_size": lambda pattern, limit: size(pattern) >= limit,
    "max_size": lambda pattern, limit: size(pattern) <= limit,
    "max_element_size": lambda pattern, limit: max(map(len, pattern)) <= limit,
}
_ITEM_RULES: dict[str, Meaning] = {
    "contains": lambda pattern, items: set(items).issubset(items_of(pattern)),
    "excludes": lambda pattern, items: set(items).isdisjoint(items_of(pattern)),
    "only": lambda pattern, items: set(items).issuperset(items_of(pattern)),
    "starts_with": lambda pattern, items: not set(items).isdisjoint(pattern[0]),
    "ends_with": lambda pattern, items: not set(items).isdisjoint(pattern[-1]),
}
# By keyword of `mine`.
MEANINGS: dict[str, Meaning] = {
    **_SHAPES,
    **_ITEM_RULES,
    "no_repeats": _never_repeats,
    "singletons": _holds_one_at_most,
}

RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}
_CONDITION = re.compile(r"(sum|mean|min|max|range)\((\w+)\)(<=?|>=?|=)([-.0-9]+)")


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
    keyword = name.replace("-", "_")
    if keyword in _SHAPES:
        return _predicate(keyword, plugin.limit)
    if keyword in _ITEM_RULES and items.issuperset(plugin.items):
        return _predicate(keyword, plugin.items)
    if name == "singletons" and items.issuperset(chain(*plugin.sets)):
        return _predicate(keyword, plugin.sets)
    if name == "where" and callable(accepts := _imported(plugin.function)):
        return lambda pattern, _: accepts(pattern)
    if name in ("wracc", "chi2") and isinstance(plugin.group, str):
        return partial(_of_groups, getattr(measures, name), plugin.group, plugin.target)
    if name == "weight" and isinstance(plugin.column, str):
        return partial(measures.count, weight=plugin.column)
    if name == "same":
        return partial(measures.count, conditions=[*map(measures.same, plugin.column)])
    if name == "having" and all(found := [*map(_CONDITION.fullmatch, plugin.condition)]):
        return partial(measures.count, conditions=[*map(_having, found)])
    if name == "top-k":
        return partial(_first, plugin.k)
    fixed: dict[str, Callable[..., Any]] = {
        "closed": oracle.closed,
        "maximal": oracle.maximal,
        "minimal": oracle.minimal,
        "no-repeats": _never_repeats,
        "non-generator": lambda pattern, _: True,
    }
    return fixed.get(name)


def _having(found: Any) -> measures.Condition:
    aggregate, column, relation, limit = found.groups()
    return measures.having(aggregate, column, lambda own: RELATIONS[relation](own, Fraction(limit)))


def _of_groups(
    formula: Callable[..., Fraction], group: str, target: Any, sequences: Any, *question: Any
) -> Fraction:
    targets = [rows for rows in sequences if rows[0][group] == target]
    held = (measures.count(some, *question) for some in (targets, sequences))
    return formula(*held, len(targets), len(sequences))


def _predicate(keyword: str, value: Any) -> Callable[[Elements, int], bool]:
    return lambda pattern, _: MEANINGS[keyword](pattern, value)


def _imported(function: Any) -> Any:
    if isinstance(function, str):
        with suppress(ImportError, AttributeError, ValueError):
            return pkgutil.resolve_name(function)
    return function


def _first(k: int, answer: Answer) -> Answer:
    return dict(in_order(answer)[:k])


def _lacks_ancestors(pairs: oracle.Taxonomy, pattern: Any, count: int) -> bool:
    return all(
        oracle.ancestors(item, pairs).isdisjoint(element) for element in pattern for item in element
    )
