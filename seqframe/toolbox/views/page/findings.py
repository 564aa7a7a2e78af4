"""What the data adds to a page."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import attrs

from seqframe.database import Database, as_seen
from seqframe.errors import OptionError
from seqframe.notation import show
from seqframe.registry import config
from seqframe.results.numbers import with_commas
from seqframe.results.patterns import Patterns
from seqframe.toolbox.analysis.finding.lookup import Lookup, counted_as, read_for
from seqframe.toolbox.views.page.details import details_of, within_reach
from seqframe.toolbox.views.page.paths import opening_paths
from seqframe.toolbox.views.page.sheet import Sheet

if TYPE_CHECKING:
    from seqframe.reading.sources import Data


@attrs.frozen
class Findings:
    """The details of a sheet's first rows, and how the sequences begin."""

    database: Database
    settings: dict[str, Any]  # the configuration under which the details were found
    limited: bool  # whether it has a timing limit
    details: list[dict[str, Any]]  # of the first rows
    paths: dict[str, Any] | None

    @staticmethod
    def of(sheet: Sheet, mined: Patterns, data: Data, keywords: Mapping[str, Any]) -> Findings:
        """Under the settings of `mined`, which the `LookupKeywords` replace."""
        database = read_for(mined, data, keywords)
        first = Patterns.from_elements(within_reach(sheet.patterns, database))
        lookup = Lookup.start(counted_as(first, mined), database, keywords)
        weights = as_seen(*lookup.run.sequence_weights)
        settings = config.record(lookup.parts, (), None, shared=True)
        details = details_of(lookup)
        _check_agreement(sheet, details)
        return Findings(
            database,
            config.without_outside_values(settings, lookup.parts),
            bool(lookup.run.timing.limits),
            details,
            opening_paths(database, weights),
        )


def _check_agreement(sheet: Sheet, details: list[dict[str, Any]]) -> None:
    """Refuse details that contradict the table, where it counts sequences as they do."""
    stated = sheet.columns.get("sequences", []) if sheet.noun in ("rule", "step") else []
    for pattern, sequences, own in zip(sheet.patterns, stated, details, strict=False):
        found = own["steps"][-1]["sequences"]
        if not math.isclose(found, sequences):
            raise OptionError(
                f"The frame has {show(pattern)} in {with_commas(sequences)} sequences, and the "
                f"report finds it in {with_commas(found)}. Give the data and the keywords that "
                "made the frame, and its patterns as mined."
            )
