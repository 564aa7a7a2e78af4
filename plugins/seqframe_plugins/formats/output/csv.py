"""Results as CSV."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import IO

import attrs

from seqframe import Patterns, hookimpl, reading, writing
from seqframe.notation import BRACKETS, parse, word


@attrs.frozen
class CsvFormat:
    """CSV: pattern, count and support. A pattern starts with `<`, so it is never a formula."""

    thread_safe = True

    @hookimpl
    def write_patterns(self, batches: Iterable[Patterns], file: IO[bytes]) -> None:
        def around(count: int, support: float | None) -> tuple[str, str]:
            return '"', f'",{count},{"" if support is None else support}\n'

        file.write(b"pattern,count,support\n")
        style = attrs.evolve(BRACKETS, name=lambda name: word(name).replace('"', '""'))
        writing.write_lines(file, batches, style, around)

    @hookimpl
    def read_patterns(self, path: Path) -> Patterns:
        writing.check_last_row(path)
        table = reading.read_table(path, format="csv")
        if missing := set(writing.COLUMNS) - set(table.columns):
            raise KeyError(", ".join(sorted(missing)))
        return writing.patterns_from_rows(
            (parse(str(text)), int(count), float(support or 0))
            for text, count, support in table.select(writing.COLUMNS).iter_rows()
        )
