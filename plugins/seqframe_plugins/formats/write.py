"""The output formats. Each takes its batches one at a time, in memory that does not grow."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain
from typing import IO, TYPE_CHECKING

import attrs

from seqframe import InputError, hookimpl
from seqframe.notation import ARROWS, BRACKETS, LEGEND, Style, literal, word
from seqframe.writing.output import ON_A_TERMINAL

if TYPE_CHECKING:
    from seqframe import Item, Patterns
    from seqframe.results.spelling import Around


def _write_lines(
    file: IO[bytes], batches: Iterable[Patterns], style: Style, around: Around
) -> None:
    from seqframe.results.spelling import lines

    for chunk in lines(batches, style, around):
        file.write(chunk)


@attrs.frozen
class TableWriter:
    """A table for people. A terminal gets the first 30 patterns and the total."""

    thread_safe = True

    @hookimpl
    def write_patterns(self, batches: Iterable[Patterns], file: IO[bytes]) -> None:
        from seqframe.results.patterns import PARTIAL
        from seqframe.writing.storage import Header

        header = Header()
        write = self._write_first if file.isatty() else self._write
        write(header.passing(batches), file)
        if header.partial:
            file.write(f"\n{PARTIAL}\n".encode())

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
        _write_lines(file, chain([first] if first else [], rest), ARROWS, around)


@attrs.frozen
class CsvWriter:
    """CSV: pattern, count and support. A pattern starts with `<`, so it is never a formula."""

    thread_safe = True

    @hookimpl
    def write_patterns(self, batches: Iterable[Patterns], file: IO[bytes]) -> None:
        def around(count: int, support: float | None) -> tuple[str, str]:
            return '"', f'",{count},{"" if support is None else support}\n'

        file.write(b"pattern,count,support\n")
        style = attrs.evolve(BRACKETS, name=lambda name: word(name).replace('"', '""'))
        _write_lines(file, batches, style, around)


@attrs.frozen
class JsonLinesWriter:
    """A JSON object on each line: pattern (a list of lists), count and support."""

    thread_safe = True

    @hookimpl
    def write_patterns(self, batches: Iterable[Patterns], file: IO[bytes]) -> None:
        def around(count: int, support: float | None) -> tuple[str, str]:
            share = "null" if support is None else support
            return '{"pattern": ', f', "count": {count}, "support": {share}}}\n'

        square = "[", "]"
        _write_lines(file, batches, Style(literal, ", ", ", ", square, square, square), around)


@attrs.frozen
class SpmfWriter:
    """SPMF's output: `1 2 -1 3 -1 #SUP: 2`."""

    thread_safe = True

    @hookimpl
    def write_patterns(self, batches: Iterable[Patterns], file: IO[bytes]) -> None:
        closed = "", " -1"
        style = Style(_spmf_name, " ", " ", around_one=closed, around_several=closed)
        _write_lines(file, batches, style, lambda count, _: ("", f" #SUP: {count}\n"))


def _spmf_name(name: Item) -> str:
    if name == -1:
        raise InputError("SPMF ends an element with -1, which is an item here. Use another format.")
    return literal(name) if str(name).startswith("#") else word(name)


@attrs.frozen
class ParquetWriter:
    """Parquet: pattern (a list of lists), count and support."""

    thread_safe = True

    @hookimpl
    def write_patterns(self, batches: Iterable[Patterns], file: IO[bytes]) -> None:
        from seqframe_plugins.formats.write_parquet import write_parquet

        write_parquet(batches, file)


@attrs.frozen
class SavedWriter:
    """A saved result with its configuration, for `seqframe.load`, show, match and rules."""

    thread_safe = True

    @hookimpl
    def write_patterns(self, batches: Iterable[Patterns], file: IO[bytes]) -> None:
        from seqframe.writing.storage import save

        save(batches, file)
