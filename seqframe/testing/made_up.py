"""The columns and options that `check` makes up for the parts that need them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

import attrs
import numpy as np

from seqframe.database import Database
from seqframe.engine.part import Part
from seqframe.errors import OptionError
from seqframe.registry import discovery
from seqframe.registry.options import PartSpec
from seqframe.registry.resolving import option_fields, parse, resolve
from seqframe.testing.measures import Rows
from seqframe.testing.oracle import Timeline

_OPTIONS = {"column": "column", "group": "group", "target": "x"}
_VALUES: dict[str, Sequence[Any]] = {
    "row numbers": (0, 1, 2, 3, 5, 8, 13),
    "row labels": ("x", "y"),
    "sequence numbers": (0, 1, 1, 2, 3, 5),
    "sequence labels": ("x", "x", "y", "z"),
}
_REPEATED_SHARE = 0.15  # of the items, which get a second row within their event


class MadeUp(NamedTuple):
    """A column, whose cells are drawn from `values`."""

    by_row: bool
    values: Sequence[Any]


def with_options(spec: PartSpec) -> Part:
    """The part. Given by name, it gets a `column`, a `group` and a `target` where it lacks one."""
    spec = parse(spec) if isinstance(spec, str) else spec
    if isinstance(spec, tuple):
        name, given = spec
        fields = option_fields(discovery.load(name))
        unset = {key for key, field in fields.items() if field.default in (None, attrs.NOTHING)}
        spec = name, {key: value for key, value in _OPTIONS.items() if key in unset} | dict(given)
    return resolve(spec)


def columns_for(parts: Iterable[Part], given: Mapping[str, Sequence[Any]]) -> dict[str, MadeUp]:
    """The columns that the parts declare. A part's `target` is among its sequences' labels."""
    columns = {}
    for part in parts:
        for name, kind in getattr(part.plugin, "columns", {}).items():
            if kind not in _VALUES:
                raise OptionError(
                    f"{part.name} declares the column {name!r} as {kind!r}. "
                    f"The kinds are {', '.join(map(repr, _VALUES))}."
                )
            values, target = _VALUES[kind], getattr(part.plugin, "target", None)
            if kind == "sequence labels" and target is not None:
                values = (target, target, f"not {target}", "other")
            columns[name] = MadeUp(kind.startswith("row"), list(given.get(name, values)))
    for name, values in given.items():
        if name not in columns or not len(values):
            raise OptionError(
                f"The column {name!r} must be one that a part declares, with one value or more. "
                f"The parts declare {', '.join(map(repr, columns)) or 'none'}."
            )
    return columns


def rows_of(timelines: Iterable[Timeline], columns: Mapping[str, MadeUp], seed: int) -> list[Rows]:
    """Each sequence as rows. A cell depends on its place alone, so it survives most shrinking."""
    by_row = {name: column.values for name, column in columns.items() if column.by_row}
    sequences: list[Rows] = []
    for number, timeline in enumerate(timelines):
        random = Random(f"{seed} {number}")
        whole = {name: random.choice(column.values) for name, column in columns.items()}
        rows = []
        for time, item in ((time, item) for time, items in timeline for item in items):
            random = Random(f"{seed} {number} {time} {item}")
            for _ in range(2 if by_row and random.random() < _REPEATED_SHARE else 1):
                own = {name: random.choice(values) for name, values in by_row.items()}
                rows.append({"time": time, "item": item, **whole, **own})
        sequences.append(rows)
    return sequences


def database_of(sequences: Sequence[Rows]) -> Database:
    """The database of these sequences of rows: dicts with a whole `time`, an `item` and columns."""
    rows = [row for sequence in sequences for row in sequence]
    codes = {name: code for code, name in enumerate(dict.fromkeys(row["item"] for row in rows))}
    columns = [name for name in rows[0] if name not in ("time", "item")]
    return Database.from_rows(
        np.repeat(np.arange(len(sequences)), [len(sequence) for sequence in sequences]),
        np.array([row["time"] for row in rows]),
        np.array([codes[row["item"]] for row in rows]),
        list(codes),
        len(sequences),
        columns={name: [row[name] for row in rows] for name in columns},
    )
