"""Patterns as HTML: a self-contained page to search and sort, and a notebook's view."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from seqframe import config
from seqframe.database import Database
from seqframe.files import Target, whole
from seqframe.notation import ARROWS, LEGEND, phrase, printable
from seqframe.patterns import Pattern, Patterns

IN_A_REPORT = 10_000
IN_A_NOTEBOOK = 30
_CONFIG_LINES = 200


def report(
    patterns: Patterns | Iterable[Patterns], path: Target, database: Database | None = None
) -> None:
    """Write one HTML page that holds the first 10,000 patterns, to search and sort."""
    page = Report(database)
    page.finish(page.passing(patterns), path)


class Report:
    """A page that takes its patterns from batches on their way to another file."""

    def __init__(self, database: Database | None) -> None:
        self._database = database
        self._rows: list[Pattern] = []
        self._total = 0
        self._baseline: int | None = None
        self._config: dict[str, Any] = {}

    def passing(self, patterns: Patterns | Iterable[Patterns]) -> Iterator[Patterns]:
        """The same batches, each noted as it passes."""
        for batch in [patterns] if isinstance(patterns, Patterns) else patterns:
            self._rows += batch[: IN_A_REPORT - len(self._rows)]
            self._total += len(batch)
            self._baseline, self._config = batch.baseline, batch.config
            yield batch

    def finish(self, passing: Iterable[Patterns], path: Target) -> None:
        """Let the remaining batches pass, and write the page."""
        for _ in passing:
            pass
        rows = [
            [[list(map(phrase, element)) for element in row.elements], str(row.count), row.support]
            for row in self._rows
        ]
        settings = [printable(line) for line in config.dumps(self._config).splitlines()]
        if len(settings) > _CONFIG_LINES:
            settings[_CONFIG_LINES:] = [f"# and {len(settings) - _CONFIG_LINES:,} more lines"]
        template = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
        page = Template(template).substitute(
            title=_amount(self._total),
            summary=escape(self._summary()),
            notice=escape(self._notice()),
            config=escape("\n".join(settings) or "Not recorded."),
            rows=json.dumps(rows, separators=(",", ":")).replace("<", "\\u003c"),
        )
        with whole(path) as file:
            file.write(page.encode())

    def _summary(self) -> str:
        facts = []
        if (data := self._database) is not None:
            facts.append(f"The data has {len(data):,} sequences and {len(data.times):,} events.")
        if self._baseline:
            facts.append(f"Support is the count as a share of {self._baseline:,}.")
        return " ".join(facts)

    def _notice(self) -> str:
        if self._total <= IN_A_REPORT:
            return ""
        return (
            f"This page holds only the first {IN_A_REPORT:,} of {self._total:,} patterns, and "
            "searches and sorts only those. Write all of them with -o FILE."
        )


def notebook_view(patterns: Patterns) -> str:
    """A table of the first patterns."""
    left = "style='text-align:left'"
    rows = "".join(
        f"<tr><td>{p.count:,}</td><td>{'' if p.support is None else f'{p.support:.2%}'}</td>"
        f"<td {left}><code>{escape(ARROWS.show(p.elements))}</code></td></tr>"
        for p in patterns[:IN_A_NOTEBOOK]
    )
    first = f"The first {IN_A_NOTEBOOK} of " if len(patterns) > IN_A_NOTEBOOK else ""
    return (
        f"<div><p>{first}{_amount(len(patterns))}. {escape(LEGEND)}.</p><table><thead><tr>"
        f"<th>count</th><th>support</th><th {left}>pattern</th></tr></thead>"
        f"<tbody>{rows}</tbody></table></div>"
    )


def _amount(total: int) -> str:
    return f"{total:,} pattern{'s' * (total != 1)}"
