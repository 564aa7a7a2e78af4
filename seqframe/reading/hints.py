"""What is odd about the data, but only the user can judge."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from seqframe.reading.items import lookalikes
from seqframe.reading.layout import Roles, plain

if TYPE_CHECKING:
    import polars as pl

_CLOCK_NAMES = ("hour", "clock", "clocktime", "timeofday", "hhmm", "hhmmss")


def lookalike_hints(names: Iterable[Any], kind: str = "items") -> tuple[str, ...]:
    """Items that differ only in case or spacing may be slips, or distinct codes."""
    groups = lookalikes(names)
    if not groups:
        return ()
    more = f", as are {len(groups) - 1:,} more groups" if groups[1:] else ""
    return (
        f"{' and '.join(map(repr, groups[0]))} look alike but are mined as distinct {kind}{more}. "
        "If they are one, spell them the same in the data.",
    )


def unused_clock_hints(roles: Roles, columns: Iterable[str]) -> tuple[str, ...]:
    """A column of dates was taken for the time by its name, and another may hold the hours."""
    dates = [name for name in roles["time"] if plain(name).endswith("date")]
    clocks = [name for name in columns if plain(name) in _CLOCK_NAMES]
    if not dates or not clocks:
        return ()
    return (
        f"The time is {dates[0]!r} alone. If {clocks[0]!r} holds the time of day, add "
        f"--time {dates[0]!r} --time {clocks[0]!r}.",
    )


def item_hints(names: pl.Series) -> tuple[str, ...]:
    """The hints for a table's distinct items. Python sees only the few that Polars suspects."""
    import polars as pl

    if names.dtype != pl.String or names.is_empty():
        return ()
    keys = names
    if (names.str.len_bytes() != names.str.len_chars()).any():
        keys = keys.str.normalize("NFKC")
    keys = keys.str.to_uppercase().str.replace_all(r"\s", "").str.strip_chars_end(".")
    return lookalike_hints(names.filter(keys.hash().is_duplicated()))


def id_hints(ids: pl.Series) -> tuple[str, ...]:
    """An id typed in full-width digits splits its sequence. Letter case often tells ids apart."""
    import polars as pl

    if ids.dtype != pl.String or (ids.str.len_bytes() == ids.str.len_chars()).all():
        return ()
    return lookalike_hints(ids.filter(ids.str.normalize("NFKC").is_duplicated()), "sequences")
