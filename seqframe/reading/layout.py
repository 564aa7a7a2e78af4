"""Which column of a table is the sequence, the time and the item."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any, Literal, TypeAlias

import attrs

from seqframe.database import Ties
from seqframe.errors import InputError, OptionError, suggest
from seqframe.registry.keywords import listed

# Three optional columns let a table hold all that a database can.
EMPTY = "seqframe:empty"  # true: the row is an empty event or, with no time, an empty sequence
EVENT = "seqframe:event"  # among rows of one time, the number of the row's event
SET = "seqframe:set"  # the singleton set of the row's item

Columns: TypeAlias = str | Sequence[str] | Literal[False] | None
Moment: TypeAlias = int | float | str | date | None
Roles: TypeAlias = dict[str, list[str]]  # no column if a role is absent, several to join them

# Names without case and punctuation. A column is chosen if it is alone in the first tier with any.
NAMES = {
    "sequence": (
        "caseconceptname",
        "case|(case|trace|sequence|seq)id|sid",
        "(customer|client|user|visitor|member|session|patient|machine|device)(id|no|number)?"
        "|sequence|trace",
    ),
    "time": (
        "timetimestamp",
        "(event|start|end|complete|invoice|order|purchase|transaction|visit)?"
        "(timestamp|datetime|date|time)|eid",
    ),
    "item": (
        "conceptname",
        "(activity|item)(name)?",
        "(event|action)(name|type)?|(item|product)(id|name|code|description)?|page|items",
    ),
}
_FLAGS = {
    "sequence": "--sequence COL (or --one-stream)",
    "time": "--time COL (or --untimed, for the order of the rows)",
    "item": "--item COL",
}


def one_of(*choices: Any) -> Any:
    """A field that takes one of these values, by default the first."""

    def check(_: Any, field: attrs.Attribute[Any], value: Any) -> None:
        if value not in choices:
            allowed = " or ".join(repr(choice) for choice in choices if choice)
            raise OptionError(f"{field.name} must be {allowed}, not {value!r}.")

    return attrs.field(default=choices[0], validator=check)


def kept_names(given: Any) -> tuple[str, ...]:
    """The names that `keep` gives, each once."""
    return tuple(dict.fromkeys(map(str, listed(given))))


@attrs.frozen
class Layout:
    """The keywords of `read` that say how a table holds its events."""

    sequence: Columns = None
    time: Columns = None
    item: Columns = None
    missing: str = one_of("error", "drop", "name")
    date_order: str | None = one_of(None, "dmy", "mdy", "ymd")
    time_format: str | None = None
    decimal: str | None = one_of(None, ".", ",")
    ties: Ties | None = one_of(None, "together", "order")  # noqa: RUF009
    keep: tuple[str, ...] = attrs.field(default=(), converter=kept_names)
    since: Moment = None
    until: Moment = None

    @property
    def has_period(self) -> bool:
        """Whether only the events of some times are wanted."""
        return self.since is not None or self.until is not None

    def roles(self, columns: Sequence[str], name: str, may_be_time: Callable[[str], bool]) -> Roles:
        """An event table's roles. One is absent only if no other column could have it."""
        roles, free = self.match(columns, name)
        if not free:
            roles.setdefault("sequence", [])
        if roles.keys() == {"sequence", "item"} and not any(map(may_be_time, free)):
            roles["time"] = []
        self.require(roles, columns, name)
        return roles

    def given(self, columns: Sequence[str], name: str) -> Roles:
        """The roles that the user gave."""
        roles = {
            role: [find_column(each, columns, name) for each in listed(given) if each is not False]
            for role in NAMES
            if (given := getattr(self, role)) is not None
        }
        if len(roles.get("sequence", ())) > 1:
            raise OptionError("sequence takes one column.")
        return roles

    def kept(self, columns: Sequence[str], name: str) -> dict[str, str]:
        """The column that each name in `keep` stands for."""
        return {wanted: find_column(wanted, columns, name) for wanted in self.keep}

    def match(self, columns: Sequence[str], name: str) -> tuple[Roles, list[str]]:
        """The roles that are given or that names settle, and the other columns."""
        roles = self.given(columns, name)
        taken = {EMPTY, EVENT, SET}.union(*roles.values())
        free = [c for c in columns if c not in taken]
        is_log = {*NAMES} <= {*columns} and not {EMPTY, EVENT, SET}.isdisjoint(columns)
        for role, tiers in NAMES.items():
            matches = ([c for c in free if re.fullmatch(tier, plain(c))] for tier in tiers)
            found: list[str] = next(filter(None, matches), [])
            if is_log and role in free:  # The other columns were only kept.
                found = [role]
            if role not in roles and len(found) == 1:
                roles[role] = found
                free.remove(found[0])
        return roles, free

    @staticmethod
    def require(roles: Roles, columns: Sequence[str], name: str) -> None:
        """Ask for the roles that are still in doubt."""
        if doubtful := [role for role in NAMES if role not in roles]:
            raise InputError(
                f"Cannot tell which column of {name} is the {' or the '.join(doubtful)}. "
                f"Add {' '.join(_FLAGS[role] for role in doubtful)}. {_listing(columns)}"
            )


def plain(name: str) -> str:
    """A column's name without case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def find_column(wanted: Any, columns: Sequence[str], name: str) -> str:
    """The column that a user named, whatever its case and spacing."""
    wanted = str(wanted)
    found = [c for c in columns if c == wanted] or [c for c in columns if plain(c) == plain(wanted)]
    if len(found) != 1:
        raise InputError(
            f"There is no column {wanted!r} in {name}.{suggest(wanted, columns)} "
            f"{_listing(columns)}"
        )
    return found[0]


def _listing(columns: Sequence[str]) -> str:
    more = f" and {len(columns) - 40:,} more" if len(columns) > 40 else ""
    looks_like_data = any(name[:1].isdigit() for name in columns[:2])
    hint = " Does it lack a header?" if looks_like_data else ""
    return f"Its columns are {', '.join(repr(c[:60]) for c in columns[:40])}{more}.{hint}"
