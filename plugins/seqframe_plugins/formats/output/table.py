"""A table for people."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain
from typing import IO

import attrs

from seqframe import Patterns, hookimpl, writing
from seqframe.notation import ARROWS, LEGEND
from seqframe.writing import ON_A_TERMINAL


@attrs.frozen
class TableFormat:
    """A table for people. A terminal gets the first 30 patterns and the total."""

    thread_safe = True
    suffixes = (".txt", ".out")
    says_partial = True

    @hookimpl
    def write_patterns(self, batches: Iterable[Patterns], file: IO[bytes]) -> None:
        header = writing.Header()
        write = self._write_first if file.isatty() else self._write
        write(header.passing(batches), file)
        if header.partial:
            file.write(f"\n{writing.PARTIAL}\n".encode())

    def _write_first(self, batches: Iterable[Patterns], file: IO[bytes]) -> None:
        shown, total = [], 0
        for batch in batches:
            if total < ON_A_TERMINAL:
                shown.append(batch[: ON_A_TERMINAL - total])
            total += len(batch)
        self._write(shown, file)
        amount = f"{total:,} pattern{'s' * (total != 1)}"
        if total > ON_A_TERMINAL:
            amount = f"The first {ON_A_TERMINAL} of {amount}; -o FILE or a pipe gets all"
        file.write(f"\n{amount}. {LEGEND}.\n".encode() if total else b"\nNo patterns.\n")

    def _write(self, batches: Iterable[Patterns], file: IO[bytes]) -> None:
        rest = filter(len, batches)
        first = next(rest, None)
        baseline = (first and first.baseline) or 0
        width = max(5, len(str(max(baseline, first.counts.max() if first else 0))))
        decimals = min(3, max(1, len(str(baseline)) - 2))

        def around(count: int, support: float | None) -> tuple[str, str]:
            share = "-" if support is None else f"{support:.{decimals}%}"
            return f"{count:>{width}} {share:>8}  ", "\n"

        file.write(f"{'count':>{width}}  support  pattern\n".encode())
        writing.write_lines(file, chain([first] if first else [], rest), ARROWS, around)
