"""A table for people."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from typing import IO

import attrs

from seqframe import Patterns, hookimpl, writing
from seqframe.arrays import Array
from seqframe.notation import ARROWS, LEGEND, printable
from seqframe.writing import ON_A_TERMINAL

_SAMPLE = 1000  # about how many values settle a column's width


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
        first, batches = writing.peek(batches)
        rest = filter(len, batches)
        first = next(rest, first)
        baseline = int(first.baseline or 0) if len(first) else 0
        width = max(5, len(str(baseline)), _width(first.counts, writing.in_full))
        decimals = min(3, max(1, len(str(baseline)) - 2))
        names = [
            printable(name).rjust(_width(values, writing.in_brief))
            for name, values in first.measures.items()
        ]

        def around(
            count: float, support: float | None, measures: Mapping[str, float]
        ) -> tuple[str, str]:
            share = "-" if support is None else f"{support:.{decimals}%}"
            head = f"{writing.in_full(count):>{width}} {share:>8}  "
            for name, value in zip(names, measures.values(), strict=True):
                head += f"{writing.in_brief(value):>{len(name)}}  "
            return head, "\n"

        headings = ["count".rjust(width), "support", *names, "pattern"]
        file.write(f"{'  '.join(headings)}\n".encode())
        writing.write_lines(file, chain([first], rest), ARROWS, around)


def _width(values: Array, spell: Callable[[float], str]) -> int:
    """That of the largest value, and of a sample of the others. A wider one shifts its row."""
    if not len(values):
        return 0
    sample = [values.max().item(), *values[:: 1 + len(values) // _SAMPLE].tolist()]
    return max(len(spell(value)) for value in sample)
