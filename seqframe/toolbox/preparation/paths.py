"""The steps in cells that each hold a whole sequence: `a > b`, `['a', 'b']` or a real list."""

from __future__ import annotations

import ast
import json
import warnings
from contextlib import suppress

import polars as pl

from seqframe.errors import InputError
from seqframe.reading import Table, plain_columns, spelt_separator
from seqframe.reading.nested import list_depth
from seqframe.reading.whole_rows import ARROW

_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_NUMPY_SCALAR = rf"np\.\w+\((?:{_QUOTED}|[^()]*)\)"
_WORDS = r"""[^\s,\[\]"'][^,\[\]]*"""
_QUOTED_OR_NUMBERS = rf"(?s)^[\[(](?:{_QUOTED}|[-+.0-9,\s\[\]()]|None|null|nan)*$"
_BRACED = r"^\{[^{}]*\}$"  # PostgreSQL writes its arrays so.
_RECORD = r"""^(?:[{:]|\(["'])"""  # A token that starts so is part of something else than a name.
_ARROW_AFTER_BRACKET = r"^\[[^\"']*\][^\"']*[>→]"  # as in `[ad] > [shop]`, which is no list
_ANGLED = r"(?s)^<.*>$"
_MARKS = (",", ";", "|")
_NOTHING = ("null", "NULL", "None", "nan", "NaN")
_ELLIPSIS = "..."  # NumPy leaves out the middle of a long array.
_CUT = "\x1f"  # stands for any arrow


def split_steps(cells: pl.Series, separator: str | None, table: Table) -> pl.DataFrame:
    """For each item its `origin`, the number of its cell, and its `step` from 1.

    The `item` of a blank step is null.
    """
    if list_depth(cells.dtype):
        return _from_lists(cells, table)
    text = cells.cast(pl.String).str.strip_chars().replace("", None).alias(cells.name)
    if separator is not None or not text.count():
        return _from_lists(_split(text, spelt_separator(separator or " ")), table)
    if text.str.contains(_BRACED).all():
        text = "[" + text.str.slice(1).str.head(-1) + "]"
    if text.str.contains(_QUOTED_OR_NUMBERS).all():
        # Parentheses then are tuples, and NumPy needs no commas.
        return _from_written_lists(text, r"[()]|[^\s,\[\]()]+", table)
    is_mostly_lists = 2 * text.str.starts_with("[").sum() > text.count()
    if is_mostly_lists and not text.str.contains(_ARROW_AFTER_BRACKET).any():
        return _from_written_lists(text, f"{_NUMPY_SCALAR}|{_WORDS}", table)
    return _from_lists(_split_at_marks(text, table), table)


def _split(text: pl.Series, separator: str) -> pl.Series:
    if separator == " ":
        return text.str.extract_all(r"\S+")
    return text.str.split(separator)


def _split_at_marks(text: pl.Series, table: Table) -> pl.Series:
    """At arrows if there are any, or else at the only one of the usual marks that occurs."""
    if text.str.contains(_ANGLED).all():
        raise InputError(
            f"The cells of {text.name!r} in {table.name} are written between < and >. Write them "
            "as a > b or ['a', 'b']."
        )
    marked = text.str.replace_all(ARROW, _CUT)
    has_arrow = marked.str.contains(_CUT, literal=True)
    if has_arrow.any() or text.str.contains(">", literal=True).any():
        # Beside a clearer separator, a > may be part of a name, as in `age>5` or `Home > Garden`.
        is_doubtful = has_arrow & marked.str.contains(">", literal=True)
        if has_arrow.any() or text.str.contains(" > ", literal=True).any():
            is_doubtful |= marked.str.contains(r"\S>\S")
        for row in is_doubtful.arg_true()[:1]:
            raise InputError(
                f"In {table.place(row)}, a > in {text[row][:60]!r} may part two steps or belong to "
                "a name. Say what parts them, as in --path-separator='->' or ' > '."
            )
        return marked.str.replace_all(">", _CUT, literal=True).str.split(_CUT)
    marks = [mark for mark in _MARKS if text.str.contains(mark, literal=True).any()]
    if len(marks) == 1:
        return text.str.split(marks[0])
    found = f"both {marks[0]!r} and {marks[1]!r}" if marks else "no list, arrow or comma"
    raise InputError(
        f"The column {text.name!r} of {table.name} holds {found}. Say what parts its steps, as in "
        f"--path-separator '{marks[0] if marks else '-'}'."
    )


def _from_lists(lists: pl.Series, table: Table) -> pl.DataFrame:
    """A list within a list is one step with several items."""
    if list_depth(lists.dtype) > 2:
        raise InputError(f"The lists in {lists.name!r} of {table.name} are more than two deep.")
    items = lists.cast(pl.List(lists.dtype.inner))  # type: ignore[attr-defined]
    steps = pl.DataFrame({"item": items}).with_row_index("origin")
    steps = steps.with_columns(step=pl.int_ranges(1, pl.col("item").list.len() + 1))
    steps = steps.explode("item", "step", empty_as_null=False, keep_nulls=False)
    if list_depth(steps["item"].dtype):
        steps = steps.explode("item", empty_as_null=True)
    return plain_columns(steps.lazy()).collect()


def _from_written_lists(text: pl.Series, unquoted: str, table: Table) -> pl.DataFrame:
    """Lists as JSON, Python, NumPy and Spark write them. Python sees each distinct name once."""
    tokens = text.str.extract_all(rf"""(?s){_QUOTED}|{unquoted}|[\[\]"']""")
    rows = pl.DataFrame({"token": tokens}).with_row_index("origin")
    rows = rows.explode("token", empty_as_null=False, keep_nulls=False)

    token, depth, origin = pl.col("token"), pl.col("depth"), pl.col("origin")
    opens, closes = token.is_in(["[", "("]), token.is_in(["]", ")"])
    rows = rows.with_columns(depth=(opens.cast(pl.Int32) - closes.cast(pl.Int32)).cum_sum())
    is_first, is_last = origin.ne_missing(origin.shift()), origin.ne_missing(origin.shift(-1))
    is_faulty = (is_first & ~opens) | (is_last != (depth == 0)) | (depth > 2)
    is_faulty |= token.is_in(['"', "'", _ELLIPSIS]) | token.str.contains(_RECORD)
    is_faulty |= token.str.contains(r"""^[^"'].* \.\.\. """)
    for row in rows.filter(is_faulty)["origin"][:1]:
        raise InputError(
            f"In {table.place(row)}, {text[row][:60]!r} is no whole list of items. Write it as "
            "['a', 'b'], or add --path-separator if the cells are no lists."
        )

    is_name = ~opens & ~closes
    starts_step = (is_name & (depth == 1)) | (opens & (depth == 2))
    rows = rows.with_columns(step=starts_step.cast(pl.Int64).cum_sum())
    steps_before = pl.when(is_first).then("step").forward_fill()
    rows = rows.with_columns(pl.col("step") - steps_before).filter(is_name)
    written = rows["token"].unique()
    names = pl.Series([*map(_unquoted, written)], dtype=pl.String)
    item = token.replace_strict(written, names, return_dtype=pl.String)
    return rows.select("origin", "step", item=item)


def _unquoted(token: str) -> str | None:
    if token.startswith("np.") and token.endswith(")"):
        token = token.partition("(")[2].removesuffix(")")
    if not token.startswith(("'", '"')):
        return None if token.strip() in _NOTHING else token
    if "\\" in token:
        for parse in json.loads, ast.literal_eval:
            with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
                name: str = parse(token)
                return name.encode().decode()  # Half a surrogate pair is no text.
    return token[1:-1]
