"""From what a user gives as data to a database with the columns that a question needs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from seqframe.database import Database, Ties
from seqframe.reading.keywords import SourceKeywords
from seqframe.reading.layout import kept_names

if TYPE_CHECKING:
    from seqframe.reading.sources import Data


def as_database(
    data: Data,
    ties: Ties | None = None,
    *,
    columns: Iterable[str] = (),
    options: Mapping[str, Any] | None = None,
) -> Database:
    """The database that `mine` makes of its data.

    Parameters
    ----------
    data
        A `Database`, nested lists, a path or a DataFrame.
    ties
        How to read the rows of a path or a DataFrame that have one time.
    columns
        Those that a path or a DataFrame must keep, such as an engine's `columns`.
    options
        Keywords of `read`. They overrule `ties`, and add to `columns`.

    Examples
    --------
    >>> len(seqframe.as_database([["a"], ["a", "b"]]))
    2
    """
    if not isinstance(data, Database | list | tuple):
        options = keeping(columns, {"ties": ties, **(options or {})})
    elif not options:
        return data if isinstance(data, Database) else Database.from_sequences(data)
    from seqframe.reading import read

    return read(data, **options)


def keeping(columns: Iterable[str], options: Mapping[str, Any]) -> dict[str, Any]:
    """Keywords of `read` that keep these columns too."""
    return {**options, "keep": [*kept_names(options.get("keep")), *columns]}


def take_reading(keywords: dict[str, Any]) -> dict[str, Any]:
    """Remove the keywords of `read` from these, and return the ones that have a value."""
    taken = {key: keywords.pop(key, None) for key in SourceKeywords.__annotations__}
    return {key: value for key, value in taken.items() if value is not None}
