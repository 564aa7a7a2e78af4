"""Join labels to a database's sequences, by id wherever the labels have ids."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import polars as pl

from seqframe.database import Database, as_read
from seqframe.database.values import by_id
from seqframe.errors import InputError
from seqframe.reading.labels import NOT_AVAILABLE

# What a column is called that holds a pandas index with no name, without spaces and punctuation.
_INDEX = re.compile(r"|column1|unnamed0|indexlevel0")
_NO_LABEL = ("", "nan", "<NA>", "NaT")


def labels_of(
    database: Database, groups: Any, group: str | None, sequence: str | None
) -> list[str]:
    """Each sequence's label, as text. `group` and `sequence` name a table's columns."""
    ids = database.ids
    index = index_of(groups)
    if index is not None and groups.shape[1:] == (1,) and group in (None, *groups.columns):
        groups = groups.iloc[:, 0]
    is_column = len(getattr(groups, "shape", ())) == 1
    if isinstance(groups, Mapping) or (is_column and index is not None):
        return _joined(ids, groups.items())
    if isinstance(groups, list | tuple) or is_column:
        if len(groups) != len(ids):
            raise InputError(f"There are {len(groups):,} labels for {len(ids):,} sequences.")
        return _complete(range(len(ids)), [*map(_as_text, groups)])
    return _joined(ids, _pairs_in_table(groups, ids, group, sequence))


def index_of(values: Any) -> Any:
    """The index of a pandas Series or DataFrame, or else None."""
    return values.index if hasattr(values, "iloc") else None


def _as_text(label: Any) -> str | None:
    return None if label is None or str(label) in _NO_LABEL else str(label)


def _joined(ids: Sequence[Any], pairs: Iterable[tuple[Any, Any]]) -> list[str]:
    texts = ((name, text) for name, label in pairs if (text := _as_text(label)))
    return _complete(ids, by_id(ids, texts).tolist())


def _complete(ids: Sequence[Any], labels: list[Any]) -> list[str]:
    if missing := [str(name) for name, label in zip(ids, labels, strict=True) if label is None]:
        raise InputError(
            f"{len(missing):,} of {len(ids):,} sequences have no group, such as {missing[0]!r}. "
            "Give each a label under its id (a Series by its index), give a list in the "
            "sequences' order, or filter them out of the data."
        )
    return labels


def _pairs_in_table(
    source: Any, ids: Sequence[Any], group: str | None, sequence: str | None
) -> list[tuple[Any, Any]]:
    from seqframe.reading import read_table
    from seqframe.reading.layout import find_column, plain

    index = index_of(source)
    if index is not None and index.names == [None]:
        source = source.reset_index(names="unnamed 0")
    table = read_table(source)
    if group is not None:
        label = find_column(group, table.columns, "the groups")
    else:  # `prepare` names it so
        label = next((name for name in table.columns[1:] if plain(name) == "group"), "")
    others = [name for name in table.columns if name != label]
    if len(others) > 1 and table[others[0]].to_list() == list(range(len(table))):
        spare = len(others) > (1 if label else 2)
        if spare and _INDEX.fullmatch(plain(others[0])):
            others.pop(0)  # it only numbers the rows
    if sequence is None:
        key = _id_column(table, others, ids)
    else:
        key = find_column(sequence, table.columns, "the groups")
    if not label:
        rest = [name for name in others if name != key and not _INDEX.fullmatch(plain(name))]
        if len(rest) != 1:
            raise InputError(
                f"The groups have the columns {', '.join(table.columns)}. One must hold the "
                "sequences' ids; name the one that holds the labels with --group (group=)."
            )
        label = rest[0]
    return _without_markers(list(dict.fromkeys(zip(table[key], table[label], strict=True))))


def _without_markers(pairs: list[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
    """A word such as NA is no label if a sequence has another beside it, or the others are truths.

    Otherwise it is one, as it may stand for North America.
    """
    others = [(name, label) for name, label in pairs if label and label not in NOT_AVAILABLE]
    labelled = {name for name, _ in others}
    markers = {label for name, label in pairs if label in NOT_AVAILABLE and name in labelled}
    if others and all(str(label).lower() in ("true", "false") for _, label in others):
        markers = set(NOT_AVAILABLE)
    return [(name, label) for name, label in pairs if label not in markers]


def _names_all(column: pl.Series, ids: Sequence[Any]) -> bool:
    return None not in by_id(ids, ((name, 1) for name in column.unique())).tolist()


def _id_column(table: pl.DataFrame, columns: list[str], ids: Sequence[Any]) -> str:
    """The column that names the sequences: by its name as `read` goes, or else by its values."""
    from seqframe.reading.layout import Layout, plain

    if not columns:
        raise InputError("The groups have only labels. Add a column of the sequences' ids.")
    roles, _ = Layout().match(columns, "the groups")
    named = roles.get("sequence", [])
    first = [name for name in columns if not _INDEX.fullmatch(plain(name))][:1]
    if named and "item" in roles:  # a log
        return named[0]
    candidates = dict.fromkeys([*named, *first] if named else columns)
    fitting = [name for name in candidates if _names_all(table[name], ids)]
    if len({tuple(map(as_read, table[name])) for name in fitting}) > 1:
        raise InputError(
            f"Both {fitting[0]!r} and {fitting[1]!r} of the groups could hold the sequences' ids. "
            "Name the right one with --groups-id (sequence=)."
        )
    return [*fitting, *named, *first, *columns][0]
