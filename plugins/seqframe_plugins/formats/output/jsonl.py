"""Results as JSON Lines."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import IO

import attrs

from seqframe import Patterns, hookimpl, writing
from seqframe.notation import Style, literal

_SQUARE = "[", "]"
_LISTS = Style(literal, ", ", ", ", _SQUARE, _SQUARE, _SQUARE)
# JSON has no infinity, and takes -0 for the integer.
_SPECIAL = {"inf": "1e999", "-inf": "-1e999", "-0": "-0.0"}


@attrs.frozen
class JsonLinesFormat:
    """A JSON object on each line: pattern (a list of lists), count, support and any measures."""

    thread_safe = True
    suffixes = (".ndjson",)

    @hookimpl
    def write_patterns(self, batches: Iterable[Patterns], file: IO[bytes]) -> None:
        first, batches = writing.peek(batches)
        keys = [*map(literal, first.measures)]

        def around(
            count: float, support: float | None, measures: Mapping[str, float]
        ) -> tuple[str, str]:
            fields = f'"count": {count}, "support": {"null" if support is None else support}'
            for key, text in zip(keys, map(writing.in_full, measures.values()), strict=True):
                fields += f", {key}: {_SPECIAL.get(text, text)}"
            return '{"pattern": ', f", {fields}}}\n"

        writing.write_lines(file, batches, _LISTS, around)

    @hookimpl
    def read_patterns(self, path: Path) -> Patterns:
        writing.check_last_row(path)
        with path.open("rb") as file:
            records = (json.loads(line) for line in file if line.strip())
            first = list(islice(records, 1))
            measures = [key for each in first for key in each if key not in writing.COLUMNS]
            keys = ["support", *measures]
            rows = (
                (each["pattern"], each["count"], *map(each.get, keys))
                for each in chain(first, records)
            )
            return writing.patterns_from_rows(rows, measures)
