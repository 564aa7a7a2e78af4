"""Results as JSON Lines."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import attrs

from seqframe import Patterns, hookimpl, writing
from seqframe.notation import Style, literal

_SQUARE = "[", "]"
_LISTS = Style(literal, ", ", ", ", _SQUARE, _SQUARE, _SQUARE)


@attrs.frozen
class JsonLinesFormat:
    """A JSON object on each line: pattern (a list of lists), count and support."""

    thread_safe = True
    suffixes = (".ndjson",)

    @hookimpl
    def write_patterns(self, batches: Iterable[Patterns], file: IO[bytes]) -> None:
        def around(count: int, support: float | None) -> tuple[str, str]:
            share = "null" if support is None else support
            return '{"pattern": ', f', "count": {count}, "support": {share}}}\n'

        writing.write_lines(file, batches, _LISTS, around)

    @hookimpl
    def read_patterns(self, path: Path) -> Patterns:
        writing.check_last_row(path)
        with path.open("rb") as file:
            records = (json.loads(line) for line in file if line.strip())
            rows = ((each["pattern"], each["count"], each.get("support")) for each in records)
            return writing.patterns_from_rows(rows)
