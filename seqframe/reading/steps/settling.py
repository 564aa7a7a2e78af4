"""Read a table that is in one part or many, and decide once whatever depends on a whole column.

One machine and a cluster both read through `settle`. They differ only in where `Parts` runs a step.
"""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol

import attrs
import numpy as np
import polars as pl

from seqframe.arrays import Codes, offsets
from seqframe.database import Item, Ties
from seqframe.errors import InputError, OptionError
from seqframe.reading import kept, nested
from seqframe.reading.hints import id_hints, item_hints, unused_clock_hints
from seqframe.reading.kept import KEPT
from seqframe.reading.labels import ABSENT, Labels
from seqframe.reading.layout import EVENT, SET, Layout, Roles
from seqframe.reading.period import empty_period
from seqframe.reading.schemas import common_type
from seqframe.reading.steps.pieces import Checked, Found, check_piece, code_piece, read_piece
from seqframe.reading.steps.witnesses import choose_witnesses
from seqframe.reading.table import Table
from seqframe.reading.whole_rows import holds_paths, path_advice, path_hints, spreading_advice

log = logging.getLogger("seqframe")

Step = Callable[..., tuple[Any, Any]]
_LABELLED = ("sequence", "item")


class Parts(Protocol):
    """The parts of a table, in order. At first the state of each is a `Table`."""

    def __len__(self) -> int: ...

    def apply(self, step: Step, keywords: Sequence[dict[str, Any]]) -> list[Any]:
        """Take each part's state through a step, with its own keywords, and return the reports."""


@attrs.define
class OnePart:
    """A whole table, in this process."""

    state: Any

    def __len__(self) -> int:
        return 1

    def apply(self, step: Step, keywords: Sequence[dict[str, Any]]) -> list[Any]:
        self.state, report = step(self.state, **keywords[0])
        return [report]


@attrs.frozen(eq=False)
class Settled:
    """What holds for the whole table. The parts are then the frames that `code_piece` makes."""

    ids: pl.Series
    names: pl.Series
    roles: Roles
    ties: Ties
    dropped: int
    singletons: tuple[tuple[Item, ...], ...]
    hints: tuple[str, ...]
    columns: dict[str, pl.Series]  # the distinct values of each kept column


def settle(
    parts: Parts,
    table: Table,
    layout: Layout,
    roles: Roles | None = None,
    wanted: pl.Series | None = None,
) -> Settled:
    """Take the parts through their steps. `table` needs to hold only the first `SAMPLE` rows."""
    ties = layout.ties or ("order" if EVENT in table.schema else table.ties)
    layout = attrs.evolve(layout, ties=ties)
    table = attrs.evolve(table, na_is_name=table.na_is_name or layout.missing == "name")
    list_roles = None if roles else nested.sequence_roles(table, layout)
    roles = roles or list_roles or _event_roles(table, layout)
    if layout.has_period and not roles["time"]:
        raise OptionError(f"since and until need times, but {table.name} is read without any.")
    sources = layout.kept(list(table.schema), table.name) if layout.keep else {}
    keys = {KEPT + name: source for name, source in sources.items()}

    how = {"layout": layout, "roles": roles, "kept": keys, "whole_sequences": bool(list_roles)}
    how |= {"wanted": wanted, "alone": len(parts) == 1}
    found: list[Found] = parts.apply(read_piece, [how] * len(parts))
    if skipped := sum(each.skipped for each in found):
        log.warning("Skipped %d rows whose %s is null.", skipped, roles["item"][0])
    _refuse_joined_collisions(table, roles, found)
    starts = offsets(np.array([each.rows for each in found])).tolist()
    witnesses = _all_witnesses(found, starts)
    columns = {role: _whole_column(role, found, table) for role in _LABELLED}

    checks = [
        {"start": start, "witnesses": witnesses, "codes": codes}
        for start, codes in zip(starts, _by_part(columns, found), strict=False)
    ]
    checked: list[Checked] = parts.apply(check_piece, checks)
    marker = columns["sequence"].marker or columns["item"].marker
    dropped = _report_incomplete(checked, starts[-1], layout, roles, marker)
    if layout.has_period and not any(each.kept for each in checked):
        raise empty_period(table.name, layout, [time for each in checked for time in each.extremes])
    time_type = _common_time_type(checked, table)
    _refuse_joined_numbers(table, roles, checked)
    columns = {role: _narrowed(columns[role], role, checked).typed(table) for role in _LABELLED}
    for key in keys:
        whole = _narrowed(_whole_column(key, found, table), key, checked)
        columns[key] = kept.typed(whole, key.removeprefix(KEPT), table, layout)
    ids, names = (columns[role].values for role in _LABELLED)
    if list_roles:
        _refuse_shared_ids(table, roles, checked, len(ids))
        roles = {**roles, "sequence": roles["sequence"] or roles["item"]}
    else:
        _refuse_doubtful_lists(table, roles, checked, len(ids), names)

    codings = [{"time_type": time_type, "codes": codes} for codes in _by_part(columns, found)]
    singletons = _singletons(parts.apply(code_piece, codings), names)
    advice = table.advise(roles, wanted) if table.advise else ()
    clock_hints = () if layout.time is not None else unused_clock_hints(roles, table.schema)
    hints = (*table.hints, *advice, *clock_hints, *item_hints(names), *id_hints(ids))
    hints += path_hints(table, roles, names, len(ids), rows=sum(each.kept for each in checked))
    values = {name: columns[KEPT + name].values for name in sources}
    return Settled(ids, names, roles, ties, dropped, singletons, hints, values)


def _whole_column(key: str, found: list[Found], table: Table) -> Labels:
    """A column of the whole table. Its rows are the parts' distinct written values."""
    written = pl.concat(each.values[key] for each in found).rechunk()
    return Labels.cleaned(written, table, key.removeprefix(KEPT))


def _narrowed(labels: Labels, key: str, checked: list[Checked]) -> Labels:
    """Only what the kept rows hold."""
    used = np.concatenate([each.used[key] for each in checked])
    return labels if used.all() else labels.only(used)


def _by_part(columns: dict[str, Labels], found: list[Found]) -> list[dict[str, Codes]]:
    """For each part, the codes that its written values have in the whole table."""
    parts: list[dict[str, Codes]] = [{} for _ in found]
    for key, labels in columns.items():
        ends = np.cumsum([len(each.values[key]) for each in found])
        for part, codes in zip(parts, np.split(labels.codes, ends[:-1]), strict=True):
            part[key] = codes
    return parts


def _event_roles(table: Table, layout: Layout) -> Roles:
    try:
        roles = layout.roles(list(table.schema), table.name, partial(nested.may_hold_times, table))
    except InputError as error:
        advice = spreading_advice(table) if layout.time is None else None
        raise InputError(f"{error} {advice}" if advice else str(error)) from None
    if not roles["item"]:
        raise OptionError("item must name a column.")
    return roles


def _all_witnesses(found: list[Found], starts: list[int]) -> pl.DataFrame | None:
    numbered = [
        each.witnesses.with_columns(pl.col("row") + start)
        for each, start in zip(found, starts, strict=False)
        if each.witnesses is not None
    ]
    return choose_witnesses(pl.concat(numbered)) if numbered else None


def _common_time_type(checked: list[Checked], table: Table) -> pl.DataType | None:
    if any(each.reading != checked[0].reading for each in checked):
        raise InputError(
            f"The parts of {table.name} leave in doubt how the times are spelt. "
            "Add --time-format, with a format or 'number'."
        )
    types = [each.time_type for each in checked if each.time_type is not None]
    return common_type(types) if types else None


def _report_incomplete(
    checked: list[Checked], rows: int, layout: Layout, roles: Roles, marker: str | None
) -> int:
    """How many rows are dropped, if the user allows that."""
    dropped = sum(each.dropped for each in checked)
    if not dropped:
        return 0
    lacking: Counter[str] = Counter()
    for each in checked:
        lacking.update(each.lacking)
    described = {role: f"{role} ({' '.join(names)})" for role, names in roles.items()}
    described[EVENT] = f"event number ({EVENT})"
    causes = " and ".join(f"{n:,} with no {described[role]}" for role, n in lacking.items() if n)
    if layout.missing != "drop":
        first = next(each.first_dropped for each in checked if each.dropped)
        doubt = f" If {marker} is a real name, add --missing name." if marker else ""
        raise InputError(
            f"Some of the {rows:,} rows are incomplete: {causes}. The first is in {first}. "
            f"Fill them in, or add --missing drop.{doubt}"
        )
    log.warning("Dropped %s of %s rows: %s.", f"{dropped:,}", f"{rows:,}", causes)
    return dropped


def _refuse_joined_collisions(table: Table, roles: Roles, found: list[Found]) -> None:
    unjoined = [each.unjoined for each in found if each.unjoined is not None]
    if not unjoined:
        return
    items = pl.concat(unjoined).unique()["item"].drop_nulls()
    if (repeated := items.is_duplicated()).any():
        raise InputError(
            f"In {table.name}, different cells of {' and '.join(map(repr, roles['item']))} join "
            f"to the same item {items.filter(repeated).min()!r}. Replace the + in them."
        )


def _refuse_joined_numbers(table: Table, roles: Roles, checked: list[Checked]) -> None:
    """The cells 1 and 500 join to `1 500`, which only happens to spell a number."""
    types = [each.time_type for each in checked if each.kept and each.time_type is not None]
    if len(roles["time"]) > 1 and any(dtype.is_numeric() for dtype in types):
        raise InputError(
            f"In {table.name}, the cells of {' and '.join(map(repr, roles['time']))} join to no "
            "date. Add --time-format, as in '%j %H%M', or compute one column of numbers from them."
        )


def _refuse_shared_ids(table: Table, roles: Roles, checked: list[Checked], sequences: int) -> None:
    if sum(each.kept for each in checked) > sequences:
        raise InputError(
            f"Two rows of {table.name} have one {roles['sequence'][0]!r}, but each is a sequence. "
            f"Join them, or add --sequence {roles['item'][0]} to number the rows instead."
        )


def _refuse_doubtful_lists(
    table: Table, roles: Roles, checked: list[Checked], sequences: int, names: pl.Series
) -> None:
    """With no times and one row for each id, a list or a path may as well be a whole sequence."""
    if roles["time"] or not roles["sequence"] or sum(each.kept for each in checked) > sequences:
        return
    ids, items = roles["sequence"][0], roles["item"][0]
    if any(each.longest_list > 1 for each in checked):
        raise InputError(
            f"In {table.name}, each {ids!r} has one list in {items!r}, which may be a sequence or "
            f"one event. If its items follow each other, add --sequence {items} or, to keep the "
            f"ids, first run `seqframe prepare` with --path {items}. If they happen together, add "
            "a column of times."
        )
    if sequences > 1 and holds_paths(names, commas=False):
        raise InputError(
            f"In {table.name}, each {ids!r} has one row, so nothing follows anything. "
            f"{path_advice(items)} If it is one item, add a column of times."
        )


def _singletons(
    members: list[pl.DataFrame | None], names: pl.Series
) -> tuple[tuple[Item, ...], ...]:
    known = [each for each in members if each is not None]
    if not known:
        return ()
    pairs = pl.concat(known).filter(pl.col("item") != ABSENT, pl.col(SET) != "").unique()
    sets = pairs.sort("item", SET).group_by(SET, maintain_order=True).agg("item")["item"]
    return tuple(tuple(names.gather(codes).to_list()) for codes in sets)
