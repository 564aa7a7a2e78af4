"""A result as a notebook shows it."""

from __future__ import annotations

from html import escape

from seqframe.notation import ARROWS, LEGEND
from seqframe.results.patterns import PARTIAL, Patterns

IN_A_NOTEBOOK = 30


def notebook_view(patterns: Patterns) -> str:
    """A table of the first patterns."""
    left = "style='text-align:left'"
    rows = "".join(
        f"<tr><td>{p.count:,}</td><td>{'' if p.support is None else f'{p.support:.2%}'}</td>"
        f"<td {left}><code>{escape(ARROWS.show(p.elements))}</code></td></tr>"
        for p in patterns[:IN_A_NOTEBOOK]
    )
    first = f"The first {IN_A_NOTEBOOK} of " if len(patterns) > IN_A_NOTEBOOK else ""
    notice = f"<p><strong>{PARTIAL}</strong></p>" if patterns.partial else ""
    return (
        f"<div>{notice}<p>{first}{amount(len(patterns))}. {escape(LEGEND)}.</p><table><thead><tr>"
        f"<th>count</th><th>support</th><th {left}>pattern</th></tr></thead>"
        f"<tbody>{rows}</tbody></table></div>"
    )


def amount(total: int) -> str:
    return f"{total:,} pattern{'s' * (total != 1)}"
