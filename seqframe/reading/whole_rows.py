"""Tables in which a row seems to be a whole sequence, which only `prepare` spreads out."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from itertools import pairwise

import polars as pl

from seqframe.reading.layout import Layout, Roles, plain
from seqframe.reading.nested import list_depth
from seqframe.reading.numbers import present
from seqframe.reading.table import Table, column
from seqframe.reading.times.parsing import SAMPLE, may_be_times

ARROW = r"-{1,2}>|={1,2}>|[→⇒⟶➔»]|>>+"
RANGE = ".."  # between the first and the last of several columns

_LIST = r"(?s)^\[.*\]$"
_CLEAR_PATH = rf"(?s)^\[.*[,\s].*\]$|\S\s*(?:{ARROW}|>)\s*\S"
_ANY_PATH = rf"{_CLEAR_PATH}|[^\s0-9]\s*[,;|]\s*\S|[0-9]\s*[,;|].*[,;|]"
_LEAST_SHARE_OF_PATHS = 0.3  # The other paths have one step.
_MOST_NUMBERED_STATES = 20  # Columns with more different numbers are measurements.


def id_column(columns: Sequence[str]) -> str | None:
    """The column that is named as a sequence's is, or else `id`."""
    roles, _ = Layout().match(columns, "the table")
    found = roles.get("sequence") or [name for name in columns if plain(name) == "id"]
    return found[0] if found else None


def holds_paths(cells: pl.Series, *, commas: bool) -> bool:
    """Whether many cells are written as lists or with arrows, or perhaps just with `commas`."""
    if cells.dtype != pl.String or not cells.count():
        return False
    is_path = (
        cells.head(SAMPLE).str.strip_chars().str.contains(_ANY_PATH if commas else _CLEAR_PATH)
    )
    return is_path.sum() > _LEAST_SHARE_OF_PATHS * is_path.count()


def path_advice(name: str) -> str:
    return (
        f"If each cell of {name!r} is a whole sequence, first run `seqframe prepare` with "
        f"--path {shlex.quote(name)}."
    )


def path_hints(
    table: Table, roles: Roles, names: pl.Series, sequences: int, rows: int
) -> tuple[str, ...]:
    """Items such as `Home > Garden` are usual in a log, so arrows alone are no reason to doubt."""
    if names.dtype == pl.String and len(names) and names.str.contains(_LIST).all():
        kind, example = "a list written as text", names[0]
    elif (rows == sequences or not roles["time"]) and holds_paths(names, commas=False):
        kind, example = "a path", names.filter(names.str.strip_chars().str.contains(_CLEAR_PATH))[0]
    elif rows == sequences > 1 and not roles["time"] and (advice := spreading_advice(table)):
        return (f"Each sequence has one event, so nothing follows anything. {advice}",)
    else:
        return ()
    doubt = f"The item {example[:60]!r} looks like {kind}, but is mined as one name."
    return (f"{doubt} {path_advice(roles['item'][0])}",)


def spreading_advice(table: Table) -> str | None:
    """The flag of `prepare` that the first rows seem to call for."""
    names = [name for name, dtype in table.schema.items() if not dtype.is_nested()]
    lists = [name for name, dtype in table.schema.items() if list_depth(dtype)]
    if len(lists) == 1:
        return path_advice(lists[0])
    if not names:
        return None
    sample = table.select(*map(column, names), rows=SAMPLE)
    id_name = id_column(names)
    if id_name and sample[id_name].drop_nulls().is_duplicated().any():
        commas, periods = False, []
    else:
        commas, periods = True, _periods([cells for cells in sample if cells.name != id_name])
    paths = [cells for cells in sample if holds_paths(cells, commas=False)]
    if not paths and periods:
        columns = shlex.quote(f"{periods[0]}{RANGE}{periods[-1]}")
        return (
            "If each row is a whole sequence with a column for each period, first run "
            f"`seqframe prepare` with --states {columns}."
        )
    if not paths and commas:
        texts = (cells for cells in sample if holds_paths(cells, commas=True))
        paths = [cells for cells in texts if not may_be_times(cells)]
    return path_advice(paths[0].name) if paths else None


def _periods(columns: list[pl.Series]) -> list[str]:
    """The longest run of columns in which each shares a value with the next."""
    runs: list[list[str]] = [[]]
    for left, right in pairwise(columns):
        if _states(left).isdisjoint(_states(right)):
            runs.append([])
        else:
            runs[-1] = [*(runs[-1] or [left.name]), right.name]
    return max(runs, key=len)


def _states(cells: pl.Series) -> set[str]:
    """The values that may be states. Numbers that never repeat are ids or measurements."""
    if not (cells.dtype.is_numeric() or cells.dtype in (pl.String, pl.Categorical, pl.Enum)):
        return set()
    text = present(cells.cast(pl.String)).drop_nulls()
    distinct = text.unique()
    has_words = distinct.str.contains(r"^\p{L}").any()
    if not has_words and (len(distinct) == len(text) or len(distinct) > _MOST_NUMBERED_STATES):
        return set()
    return set(distinct.str.strip_suffix(".0"))
