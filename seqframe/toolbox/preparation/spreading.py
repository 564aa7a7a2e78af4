"""Tables with a row for each sequence, spread out to a row for each item."""

from __future__ import annotations

import logging
import math
import re
from collections.abc import Sequence
from typing import Any

import attrs
import polars as pl

from seqframe.database.naming import is_wildcard, matching_names
from seqframe.errors import InputError, OptionError
from seqframe.reading import EMPTY, EVENT, Layout, Table
from seqframe.reading.items import INTEGER
from seqframe.reading.kept import without_na
from seqframe.reading.layout import NAMES, find_column
from seqframe.reading.nested import list_depth
from seqframe.reading.table import blank, column
from seqframe.reading.whole_rows import RANGE, id_column
from seqframe.toolbox.preparation.paths import split_steps
from seqframe.toolbox.preparation.timeline import LABELS, free_name

_TOTAL = re.compile(r"(grand )?totals?:?|sum", re.IGNORECASE)
_LEAST_ROWS_WITH_TOTAL = 3
_FIRST_ROW_BELOW_HEADER = 2


@attrs.frozen(eq=False, kw_only=True)
class _Spread(Table):
    """Errors name the row that an item came from."""

    origins: pl.Series

    def place(self, row: int) -> str:
        return super().place(self.origins[row])


def spread_paths(
    table: Table, layout: Layout, path: Any, separator: str | None
) -> tuple[Table, Layout]:
    """From a path in each cell of a column. The time column, if there is one, is split alike."""
    names = list(table.schema)
    try:
        path = find_column(path, names, table.name)
    except InputError as error:
        if not table.untyped or table.first_row <= _FIRST_ROW_BELOW_HEADER:
            raise
        # The marks in a lone column of paths pass for separators, and its header for a title.
        raise InputError(f"{error} If it has just one column, add --separator tab.") from None
    for name in layout.kept(names, table.name).values():
        if list_depth(table.schema[name]):
            raise OptionError(
                f"With path, a kept column has one value in each row, but {name!r} holds lists. "
                f"To deal them out to the steps, give --sequence {path} in place of --path."
            )
    cells = table.select(column(path)).to_series()
    if table.untyped and cells.dtype == pl.String and not _na_is_name(table, layout):
        cells = without_na(cells, path)
    steps = split_steps(cells, separator, table)
    if steps["item"].dtype == pl.String and not cells.dtype.is_nested():
        steps = steps.with_columns(_as_items(steps["item"], may_be_numbers=True))
    times = layout.given(names, table.name).get("time", [])
    if len(times) > 1:
        raise OptionError("With path, time takes one column, which lists a time for each step.")
    if times:
        cells = table.select(column(times[0])).to_series()
        if cells.dtype != pl.String and not cells.dtype.is_nested():
            cells = cells.reshape((-1, 1))
        steps = _timed(steps, split_steps(cells, separator, table), table, times[0])
    return _spread(table, layout, steps, [path, *times])


def _timed(steps: pl.DataFrame, times: pl.DataFrame, table: Table, name: str) -> pl.DataFrame:
    keys = ["origin", "step"]
    unmatched = [steps.join(times, keys, how="anti"), times.join(steps, keys, how="anti")]
    for row in pl.concat(each["origin"] for each in unmatched).sort()[:1]:
        raise InputError(
            f"In {table.place(row)}, {name!r} does not list one time for each step. Give each "
            "step one, or leave out --time."
        )
    return steps.join(times.rename({"item": "time"}), keys, maintain_order="left")


def spread_states(table: Table, layout: Layout, states: Sequence[Any]) -> tuple[Table, Layout]:
    """From a column for each period. The periods are at the times 1, 2, 3."""
    if layout.time:
        raise OptionError("With states, the columns' order gives the times. Leave out time.")
    periods = [name for wanted in states for name in _columns_named(wanted, table)]
    periods = list(dict.fromkeys(periods))
    cells = table.select(*map(column, periods))
    parts = []
    for step, period in enumerate(cells, 1):
        if period.dtype.is_nested():
            raise InputError(f"The column {period.name!r} of {table.name} holds lists. Use --path.")
        period = period.fill_nan(None) if period.dtype.is_float() else period
        part = period.cast(pl.String).to_frame("item").with_row_index("origin")
        parts.append(part.with_columns(step=pl.lit(step, pl.Int64)))
    steps = pl.concat(parts).sort("origin", maintain_order=True)
    items = steps["item"]
    if table.untyped and not _na_is_name(table, layout):
        items = without_na(items, f"{periods[0]}{RANGE}{periods[-1]}")
    is_numeric = all(period.dtype.is_numeric() or not period.count() for period in cells)
    steps = steps.with_columns(_as_items(items, table.untyped or is_numeric))
    return _spread(table, layout, steps, periods)


def _columns_named(wanted: Any, table: Table) -> list[str]:
    """A column, those that fit a wildcard, or those from one to another, as in `jan..dec`."""
    names = list(table.schema)
    if is_wildcard(wanted):
        return [names[n] for n in matching_names(names, wanted, f"The header of {table.name}")]
    if wanted in names or RANGE not in str(wanted):
        return [find_column(wanted, names, table.name)]
    ends = wanted.rsplit(RANGE, 1)
    first, last = (names.index(find_column(end.strip(), names, table.name)) for end in ends)
    return names[first : last + 1] if first <= last else names[last : first + 1][::-1]


def _na_is_name(table: Table, layout: Layout) -> bool:
    return table.na_is_name or layout.missing == "name"


def _as_items(text: pl.Series, may_be_numbers: bool) -> pl.Series:
    """Stripped text, or integers if all are. pandas writes 2.0 for 2 in a column that has gaps."""
    text = text.str.strip_chars().replace("", None)
    if may_be_numbers and text.str.contains(rf"^(?:{INTEGER})(\.0)?$").all():
        return text.str.strip_suffix(".0").cast(pl.Int64)
    return text


def _spread(
    table: Table, layout: Layout, steps: pl.DataFrame, used: list[str]
) -> tuple[Table, Layout]:
    """The table of these steps. Filters may name any old column, and the unused ones are kept."""
    if layout.item is not None or layout.sequence is False:
        raise OptionError("With path or states, each row is a sequence. Leave out item and "
                          "one_stream.")  # fmt: skip
    source = attrs.evolve(table, faults={}).select(*map(column, table.schema))
    cells_are_blank = (blank(*each) for each in source.schema.items())
    is_filled = ~source.select(pl.all_horizontal(cells_are_blank)).to_series()
    others = [name for name in source.columns if name not in used]
    id_name, ids = _ids(table, layout, others, is_filled)

    steps = _with_empty_sequences(steps, is_filled)
    if not steps["item"].count():
        raise InputError(f"{table.name} holds no events in {used[0]!r}.")
    _refuse_total(
        table, source.filter(is_filled)[:, [name for name in others if name != id_name]], steps
    )
    origins, items = steps["origin"], steps["item"]
    own = {"sequence": ids.gather(origins), "time": steps["step"], "item": items}
    own[EMPTY] = items.is_null()
    if "time" in steps:
        own |= {"time": steps["time"], EVENT: steps["step"]}
    else:
        layout = attrs.evolve(layout, time_format="number", ties="together")
    renamed = {name: _beside_the_log(name, source.columns) for name in source.columns}
    old = (column(name).gather(origins).alias(new) for name, new in renamed.items())
    spread = attrs.evolve(
        table,
        frame=source.lazy().select(old).with_columns(**own),
        faults={renamed[name]: fault for name, fault in table.faults.items()},
        parts=(),
        advise=None,
    )

    kept = list(layout.kept(source.columns, table.name).values())
    if not kept:
        usable = (name for name in others if name != id_name and name not in table.faults)
        kept = [name for name in usable if _holds_values(source[name])]
    keep = [renamed[name] for name in kept]
    layout = attrs.evolve(layout, sequence="sequence", time="time", item="item", keep=keep)
    return _Spread(**attrs.asdict(spread, recurse=False), origins=origins), layout


def _with_empty_sequences(steps: pl.DataFrame, is_filled: pl.Series) -> pl.DataFrame:
    """Without the blank steps, and with one null for each filled row that then has none."""
    steps = steps.filter(~blank("item", steps["item"].dtype))
    is_empty = is_filled.clone().scatter(steps["origin"], False)
    if not is_empty.any():
        return steps
    empty = is_empty.arg_true().to_frame("origin")
    return pl.concat([steps, empty], how="diagonal").sort("origin", maintain_order=True)


def _refuse_total(table: Table, others: pl.DataFrame, steps: pl.DataFrame) -> None:
    """Reports end with a row of totals, which as a sequence would double the sum of weights."""
    row, item = steps.select("origin", "item").row(-1)
    if len(others) < _LEAST_ROWS_WITH_TOTAL or not (item is None or _TOTAL.fullmatch(str(item))):
        return
    for cells in others.select(pl.selectors.numeric() | pl.selectors.string()):
        digits = cells.cast(pl.String).str.replace_all(r"[,\s]", "")
        numbers = digits.cast(pl.Float64, strict=False).fill_null(0)
        if numbers[-1] > numbers[:-1].max() and math.isclose(numbers[-1], numbers[:-1].sum()):
            raise InputError(
                f"In {table.place(row)}, {cells.name!r} is the total of the rows above. Remove "
                "that row."
            )


def _beside_the_log(name: str, columns: list[str]) -> str:
    return free_name(name, columns) if name in (*NAMES, *LABELS, EMPTY, EVENT) else name


def _holds_values(cells: pl.Series) -> bool:
    return not cells.dtype.is_nested() and cells.count() > 0


def _ids(
    table: Table, layout: Layout, others: list[str], is_filled: pl.Series
) -> tuple[str | None, pl.Series]:
    """The column of ids and its cells, or else the numbers of the rows that hold something."""
    given = layout.given(list(table.schema), table.name).get("sequence")
    name = given[0] if given else id_column(others)
    if name is not None:
        ids = table.select(column(name)).to_series()
        filled = ids.filter(is_filled).drop_nulls()
        if filled.dtype == pl.String and table.from_file:
            filled = filled.str.strip_chars()
        repeated = filled.filter(filled.is_duplicated())
        if repeated.is_empty():
            return name, ids
        problem = f"Several rows of {table.name} have {repeated[0]!r} in {name!r}"
        if given:
            raise InputError(
                f"{problem}, but each row is a sequence. Leave out --sequence to number the rows."
            )
        logging.getLogger("seqframe").warning("%s, so the sequences are numbered.", problem)
    return None, is_filled.cast(pl.Int64).cum_sum()
