"""What a file says of its result as a whole."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from seqframe.database import Item, item_order
from seqframe.registry.config import without_outside_values
from seqframe.results.patterns import PARTIAL as PARTIAL
from seqframe.results.patterns import Patterns, is_name
from seqframe.writing.rows import COLUMNS, is_count

VERSION = 2
# What a result says of itself since version 2: fields of `Patterns`, with the values they may have.
_FACTS = {"ties": (None, "together", "order"), "partial": (False, True), "ordered": (False, True)}


class NewerVersion(Exception):
    """The file's version is past `VERSION`."""


class Header:
    """What a file says of its patterns as a whole. It is known once the last batch has passed."""

    def __init__(self) -> None:
        self.first = Patterns.from_elements([])
        self.batches = 0
        self._filled = 0  # the batches that have rows
        self._ordered = True
        self._partial = False
        self._finished = False

    def passing(self, batches: Iterable[Patterns]) -> Iterator[Patterns]:
        """The same batches. Each counts as written when the next is asked for."""
        for batch in batches:
            if not self.batches:
                self.first = batch
            if len(batch):
                self._filled += 1
                self._ordered &= batch.ordered
            self._partial |= batch.partial
            yield batch
            self.batches += 1
        self._finished = True

    @property
    def partial(self) -> bool:
        """Whether a batch was partial, or the last has not passed."""
        return self._partial or not self._finished

    def fields(self) -> dict[str, Any]:
        """What to store as JSON, for `read_header`."""
        first, baseline = self.first, self.first.baseline
        optional = {"fractional": first.fractional, "measures": [*first.measures], "by": first.by}
        optional["approximate"] = first.approximate
        return {
            "version": VERSION,
            "baseline": baseline.item() if isinstance(baseline, np.generic) else baseline,
            "config": without_outside_values(first.config, first.parts),
            "ties": first.ties,
            "partial": self.partial,
            "ordered": self._ordered and self._filled <= 1,
            **{key: value for key, value in optional.items() if value},
        }


def read_header(header: Any) -> dict[str, Any]:
    """The fields of `Patterns` that stored `Header.fields` of any version give."""
    if header["version"] > VERSION:
        raise NewerVersion(header["version"])
    baseline, config = header["baseline"], header["config"]
    baseline_fits = baseline is None or is_count(baseline)
    if not baseline_fits or not all(map(_holds_options, config.get("parts", {}).values())):
        raise ValueError("its header is malformed")
    measures, by = header.get("measures", []), header.get("by")
    distinct = {name for name in measures if type(name) is str}.difference(COLUMNS)
    if type(measures) is not list or len(distinct) != len(measures) or by not in (None, *measures):
        raise ValueError("its measures' names are malformed")
    details = {"baseline": baseline, "config": config, "by": by}
    details["approximate"] = bool(header.get("approximate"))
    if header["version"] == 1:  # every run merged its ties
        return {**details, "ties": "together" if config else None}
    for key, choices in _FACTS.items():
        if header[key] not in choices:
            raise ValueError(f"its header gives {key} as {header[key]!r}")
        details[key] = header[key]
    return details


def read_names(stored: Iterable[Any]) -> tuple[Item, ...]:
    """A result's `names`, if these are distinct items in their order."""
    names = tuple(stored)
    if not all(map(is_name, names)) or list(names) != sorted(set(names), key=item_order):
        raise ValueError("its items' names are malformed")
    return names


def _holds_options(part: Any) -> bool:
    """Whether this is a plugin's table of options, or a list with one for each use of it."""
    tables = part if isinstance(part, list) and part else [part]
    return all(type(table) is dict for table in tables)
