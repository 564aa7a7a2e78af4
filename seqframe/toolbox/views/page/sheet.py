"""The rows of a page, from patterns or from the frame of an analysis."""

from __future__ import annotations

from typing import Any

import attrs

from seqframe.batch import Elements
from seqframe.errors import OptionError
from seqframe.notation import parse, printable
from seqframe.results.numbers import with_commas
from seqframe.results.patterns import Pattern, Patterns

_SUMMARY = "This is a summary: each pattern explains something that those above it do not."
_EMPTY_SUMMARY = (
    "This summary is empty: no pattern is strong enough to list. The commands mine and "
    "significance can look for rare or weak ones."
)
_FIRST_OF_A_RULE = "ends", "prefix_ends", "end_confidence", "recall", "lead_time", "end_lift"


@attrs.frozen
class Sheet:
    """The first rows of a result: a pattern each, and its values."""

    patterns: list[Elements]
    columns: dict[str, list[Any]]
    total: int  # rows in the whole result
    noun: str = "pattern"  # what one row is
    facts: tuple[str, ...] = ()  # sentences that introduce it
    thickness: str | None = None  # the column that sets a pattern's width in the picture
    extends: bool = False  # later rows mostly extend earlier ones, so the picture prefers them


def sheet_of_patterns(rows: list[Pattern], total: int, result: Patterns) -> Sheet:
    """`result` may be any batch of the one that the rows come from."""
    columns: dict[str, list[Any]] = {
        "count": [row.count for row in rows],
        "support": [row.support for row in rows],
        **{name: [row.measures[name] for row in rows] for name in result.measures},
    }
    columns.setdefault("elements", [len(row.elements) for row in rows])
    columns.setdefault("items", [sum(map(len, row.elements)) for row in rows])
    is_summary = "summary" in result.config.get("parts", {})
    facts = [_SUMMARY if total else _EMPTY_SUMMARY] if is_summary else []
    if result.baseline:
        facts.append(f"Support is the count as a share of {with_commas(result.baseline)}.")
    if result.by:
        facts.append(f"The patterns are ranked by {printable(result.by)}.")
    patterns = [row.elements for row in rows]
    by_count = result.by is None and not is_summary
    return Sheet(patterns, columns, total, facts=tuple(facts), thickness="count", extends=by_count)


def sheet_of_frame(frame: Any, most: int) -> Sheet:
    """From what `rules`, `contrast`, `significance` or `steps` gave."""
    import polars as pl

    named = ["prefix", "outcome"] if "prefix" in frame.columns else ["pattern"]
    if not isinstance(frame, pl.DataFrame) or any(frame.schema.get(n) != pl.String for n in named):
        raise OptionError(
            "A report takes patterns, or a Polars frame whose column pattern, or prefix and "
            "outcome, holds them as text. Give it what mine, rules or contrast returned."
        )
    head = frame.head(most)
    patterns = [sum(map(parse, texts), ()) for texts in head.select(named).iter_rows()]
    columns = head.drop(*named, pl.selectors.nested()).to_dict(as_series=False)
    columns = {name: columns[name] for name in _FIRST_OF_A_RULE if name in columns} | columns
    widths = [name for name in ("ends", "sequences", "count", "difference") if name in columns]
    sheet = Sheet(patterns, columns, len(frame), thickness=next(iter(widths), None))
    if "prefix" in named:
        fact = "A rule says how often its last step, the outcome, follows the steps before it."
        return attrs.evolve(sheet, noun="rule", facts=(fact,))
    if "difference" in columns:
        fact = "A contrast says how much commoner a pattern is in one group than in the others."
        return attrs.evolve(sheet, noun="contrast", facts=(fact,))
    if "step" in columns:
        so_far = [pattern[:step] for pattern, step in zip(patterns, columns["step"], strict=True)]
        return attrs.evolve(sheet, patterns=so_far, noun="step", extends=True)
    return sheet
