"""A result as one HTML page to send to a colleague."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

import attrs
import numpy as np

from seqframe.arrays import Mask
from seqframe.database import item_order
from seqframe.errors import OptionError
from seqframe.registry.keywords import takes
from seqframe.registry.options import LookupKeywords
from seqframe.results.patterns import Pattern, Patterns
from seqframe.toolbox.analysis.finding.lookup import GivenPatterns, as_patterns
from seqframe.toolbox.views.page.document import write_page
from seqframe.toolbox.views.page.findings import Findings
from seqframe.toolbox.views.page.sheet import sheet_of_frame, sheet_of_patterns
from seqframe.writing.files import Target
from seqframe.writing.header import Header

if TYPE_CHECKING:
    import polars as pl

    from seqframe.reading.sources import Data

IN_A_REPORT = 10_000


@takes(LookupKeywords)
def report(
    patterns: Patterns | Iterable[Patterns] | pl.DataFrame,
    path: Target,
    database: Data | None = None,
    *,
    mined: GivenPatterns | None = None,
    title: str | None = None,
    **keywords: Unpack[LookupKeywords],
) -> None:
    """Write one offline HTML page: a picture of the main flows, and the first 10,000 rows.

    Parameters
    ----------
    patterns
        A result, the batches of `stream`, or the frame of `rules`, `contrast`, `significance` or
        `steps`.
    path
        The file to write.
    database
        The data. With it, choosing one of the first rows shows its steps, its waits and a few real
        sequences with their ids and times.
    mined
        The result that a frame was made from, or its path. A frame records no timing, taxonomy or
        other settings, so give this, and any keywords that made the frame.
    title
        What the page's heading calls the data.

    Examples
    --------
    >>> data = [["a", "b"], ["a", "c"]]
    >>> found = seqframe.mine(data, 1, max_gap=1)
    >>> seqframe.report(found, "patterns.html", data)
    >>> seqframe.report(seqframe.rules(found, data), "rules.html", data, mined=found)
    """
    if keywords and database is None:
        raise OptionError(f"{', '.join(keywords)} can apply only to data. Give the database too.")
    if hasattr(patterns, "columns"):
        sheet = sheet_of_frame(patterns, IN_A_REPORT)
        mined = as_patterns([] if mined is None else mined)
        findings = None if database is None else Findings.of(sheet, mined, database, keywords)
        write_page(sheet, mined, findings, title, path)
    elif mined is not None:
        raise OptionError("mined is for a frame, and patterns carry their settings. Leave it out.")
    else:
        page = Report(database, title, keywords)
        page.finish(page.passing(patterns), path)


class Report:
    """A page that takes its patterns from batches on their way to another file."""

    def __init__(
        self, data: Data | None, title: str | None = None, keywords: Mapping[str, Any] | None = None
    ) -> None:
        self._data = data
        self._title = title
        self._keywords = keywords or {}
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
            if self._rows:  # A whole result keeps its order, which in a summary is its own.
                rows.sort(key=partial(_rank, by=batch.by))
            self._rows = rows[:IN_A_REPORT]

    def finish(self, passing: Iterable[Patterns], path: Target) -> None:
        """Let the remaining batches pass, and write the page."""
        for _ in passing:
            pass
        mined = attrs.evolve(self._header.first, partial=self._header.partial)
        sheet = sheet_of_patterns(self._rows, self._total, mined)
        findings = None
        if self._data is not None:
            findings = Findings.of(sheet, mined, self._data, self._keywords)
        write_page(sheet, mined, findings, self._title, path)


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
