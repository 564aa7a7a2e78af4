"""Patterns as HTML: a self-contained page to search and sort, and a notebook's view."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from functools import partial
from html import escape
from importlib.resources import files
from pathlib import PurePath
from string import Template
from typing import Any

import numpy as np

from seqframe.arrays import Mask
from seqframe.database import Database, item_order
from seqframe.notation import phrase, printable
from seqframe.registry import config
from seqframe.results.notebook import amount
from seqframe.results.numbers import in_brief, with_commas
from seqframe.results.patterns import APPROXIMATE, PARTIAL, Pattern, Patterns
from seqframe.writing.files import Target, whole
from seqframe.writing.header import Header

IN_A_REPORT = 10_000
_CONFIG_LINES = 200


def report(
    patterns: Patterns | Iterable[Patterns], path: Target, database: Database | None = None
) -> None:
    """Write one HTML page that holds the top 10,000 patterns, to search and sort.

    Parameters
    ----------
    patterns
        A result, or the batches of `stream`.
    path
        The file to write.
    database
        The data that was mined, for the page to describe.

    Examples
    --------
    >>> seqframe.report(seqframe.mine([["a", "b"]], 1), "patterns.html")
    """
    page = Report(database)
    page.finish(page.passing(patterns), path)


class Report:
    """A page that takes its patterns from batches on their way to another file."""

    def __init__(self, database: Database | None) -> None:
        self._database = database
        self._rows: list[Pattern] = []
        self._total = 0
        self._header = Header()

    def passing(self, patterns: Patterns | Iterable[Patterns]) -> Iterator[Patterns]:
        """The same batches, each noted as it passes."""
        batches = [patterns] if isinstance(patterns, Patterns) else patterns
        for batch in self._header.passing(batches):
            self._keep_top(batch)
            self._total += len(batch)
            yield batch

    def _keep_top(self, batch: Patterns) -> None:
        if len(self._rows) == IN_A_REPORT:
            batch = batch[_may_precede(batch, self._rows[-1])]
        if len(batch):
            rows = [*self._rows, *batch.in_order()[:IN_A_REPORT]]
            self._rows = sorted(rows, key=partial(_rank, by=batch.by))[:IN_A_REPORT]

    def finish(self, passing: Iterable[Patterns], path: Target) -> None:
        """Let the remaining batches pass, and write the page."""
        for _ in passing:
            pass
        rows = [*map(_cells, self._rows)]
        headings = [
            f'<th data-key="{number}"><button>{escape(printable(name))}</button></th>'
            for number, name in enumerate(self._header.first.measures)
        ]
        settings = [printable(line) for line in config.dumps(self._config()).splitlines()]
        if len(settings) > _CONFIG_LINES:
            settings[_CONFIG_LINES:] = [f"# and {len(settings) - _CONFIG_LINES:,} more lines"]
        template = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
        page = Template(template).substitute(
            title=amount(self._total),
            summary=escape(self._summary()),
            notice=escape(self._notice()),
            config=escape("\n".join(settings) or "Not recorded."),
            measures="".join(headings),
            rows=json.dumps(rows, separators=(",", ":")).replace("<", "\\u003c"),
        )
        with whole(path) as file:
            file.write(page.encode())

    def _config(self) -> dict[str, Any]:
        """With only the names of the files whose full paths a version 1 result recorded."""

        def shown(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: shown(each) for key, each in value.items()}
            if isinstance(value, str) and os.path.isabs(value) and PurePath(value).suffix:
                return PurePath(value).name
            return value

        return shown(self._header.fields()["config"])

    def _summary(self) -> str:
        facts = []
        if (data := self._database) is not None:
            facts.append(f"The data has {len(data):,} sequences and {len(data.times):,} events.")
        if baseline := self._header.first.baseline:
            facts.append(f"Support is the count as a share of {with_commas(baseline)}.")
        if by := self._header.first.by:
            facts.append(f"The patterns are ranked by {printable(by)}.")
        if self._header.first.ties == "order":
            facts.append("Rows with one time follow each other.")
        return " ".join(facts)

    def _notice(self) -> str:
        notices = [PARTIAL] if self._header.partial else []
        if self._header.first.approximate:
            notices.append(APPROXIMATE)
        if self._total > IN_A_REPORT:
            notices.append(
                f"This page holds only the first {IN_A_REPORT:,} of {self._total:,} patterns, and "
                "searches and sorts only those. Write all of them with -o FILE."
            )
        return " ".join(notices)


def _cells(pattern: Pattern) -> list[Any]:
    """A row as the page's script takes it. Numbers that JSON could not hold are text."""
    elements = [list(map(phrase, element)) for element in pattern.elements]
    measures = [[in_brief(value), json.dumps(value)] for value in pattern.measures.values()]
    return [elements, str(pattern.count), pattern.support, *measures]


def _rank(pattern: Pattern, by: str | None) -> tuple[Any, ...]:
    """The key of canonical order."""
    items = [[item_order(item) for item in element] for element in pattern.elements]
    value = 0 if by is None else pattern.measures[by]
    return -value, -pattern.count, sum(map(len, items)), items


def _may_precede(batch: Patterns, last: Pattern) -> Mask:
    """False for the rows that their measure, count and size alone put after `last`."""
    may, tied = batch.counts >= last.count, batch.counts == last.count
    if batch.by is not None:
        values, least = batch.measures[batch.by], last.measures[batch.by]
        may = (values > least) | ((values == least) & may)
        tied &= values == least
    may[tied] = np.diff(batch[tied].flat()[0]) <= sum(map(len, last.elements))
    return may
