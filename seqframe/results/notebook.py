"""A result as a notebook shows it."""

from __future__ import annotations

from html import escape

from seqframe.notation import ARROWS, LEGEND, printable
from seqframe.results.numbers import in_brief, with_commas
from seqframe.results.patterns import Pattern, Patterns, caveats, title

IN_A_NOTEBOOK = 30


def notebook_view(patterns: Patterns) -> str:
    """A table of the first patterns."""
    left = "style='text-align:left'"
    rows = "".join(
        f"<tr>{_figures(p)}<td {left}><code>{escape(ARROWS.show(p.elements))}</code></td></tr>"
        for p in patterns[:IN_A_NOTEBOOK]
    )
    first = f"The first {IN_A_NOTEBOOK} of " if len(patterns) > IN_A_NOTEBOOK else ""
    notice = "".join(f"<p><strong>{sentence}</strong></p>" for sentence in caveats(patterns))
    measures = "".join(f"<th>{escape(printable(name))}</th>" for name in patterns.measures)
    return (
        f"<div>{notice}<p>{first}{escape(title(patterns))}. {escape(LEGEND)}.</p>"
        f"<table><thead><tr><th>count</th><th>support</th>{measures}"
        f"<th {left}>pattern</th></tr></thead><tbody>{rows}</tbody></table></div>"
    )


def _figures(pattern: Pattern) -> str:
    share = "" if pattern.support is None else f"{pattern.support:.2%}"
    cells = [with_commas(pattern.count), share, *map(in_brief, pattern.measures.values())]
    return "".join(f"<td>{cell}</td>" for cell in cells)
