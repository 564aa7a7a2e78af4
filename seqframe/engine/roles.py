"""The one table of what a part is, by the hooks that it answers."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from seqframe.engine.part import Part

# A part that answers several of these is known by the first.
ROLES = {
    "count_support": "counting scheme",
    "choose_parts": "algorithm",
    "generate_candidates": "generator",
    "find_extensions": "index",
    "locate_occurrences": "index",
    "measure_patterns": "measure",
    "weigh_sequences": "weighting",
    "condense_patterns": "condenser",
    "check_constraints": "constraint",
    "limit_timing": "constraint",
    "restrict_occurrences": "constraint",
    "rewrite_database": "constraint",
    "prune_candidates": "pruner",
    "observe_outcome": "observer",
    "start_run": "constraint",
    "read_file": "reader",
    "write_patterns": "writer",
}
# A composition has one part in each of these roles. A user's own replaces the recipe's.
SOLE_ROLES = ("algorithm", "generator", "index", "counting scheme", "weighting")
# The hooks that change a count. The others only choose which patterns are reported, or how fast.
COUNTING_HOOKS = frozenset(
    {
        "rewrite_database",
        "limit_timing",
        "restrict_occurrences",
        "weigh_sequences",
        "declare_counting",
        "count_support",
    }
)


def role_of(hooks: Collection[str]) -> str | None:
    """What a part with these hooks is known as."""
    return next((role for hook, role in ROLES.items() if hook in hooks), None)


def sole_roles(hooks: Collection[str]) -> set[str]:
    """The roles that a part with these hooks fills, and that no second part may."""
    return {ROLES[hook] for hook in hooks if ROLES.get(hook) in SOLE_ROLES}


def in_role(parts: Iterable[Part], role: str) -> list[Part]:
    """The parts that fill one of the sole roles."""
    return [part for part in parts if role in sole_roles(part.answers)]


def replaces(part: Part, other: Part) -> bool:
    """Whether two parts have the same name or sole role."""
    return part.name == other.name or bool(sole_roles(part.answers) & sole_roles(other.answers))


def not_replaced(parts: Iterable[Part], others: Collection[Part]) -> list[Part]:
    """The parts that none of the others replaces."""
    return [part for part in parts if not any(replaces(other, part) for other in others)]
