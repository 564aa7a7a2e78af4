"""Spell many patterns as lines of bytes, with no Python object for a pattern."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from seqframe.arrays import Array, Codes, Counts, offsets
from seqframe.batch import CODE, JOIN
from seqframe.jit import bare_kernel, sparing

if TYPE_CHECKING:
    from seqframe.database import Item
    from seqframe.notation import Style
    from seqframe.results.patterns import Patterns

# From a count, its support and the measures by name, the text before and after the pattern.
Around: TypeAlias = Callable[[float, float | None, Mapping[str, float]], tuple[str, str]]

# A line is made of pieces: glue, a name, glue, a name, ..., glue. A row of `pieces` says where one
# lies in `text`. The glue comes first, then the names by code, then the heads and the tails.
_TOGETHER, _THEN, _FIRST, _LAST, _NAMES = 0, 1, 5, 7, 9


def lines(batches: Iterable[Patterns], style: Style, around: Around) -> Iterator[memoryview]:
    """The UTF-8 text of all the patterns, some whole lines at a time."""
    lexicon, room = None, 0
    for batch in batches:
        if lexicon is None or lexicon.names is not batch.names:
            lexicon = _Lexicon(batch.names, style)
        for some, starts, steps in batch.slices():
            rows, ranks = _distinct([some.counts, *some.measures.values()])
            pieces, text = lexicon.covering(steps, _affixes(some, rows, around))
            heads = len(pieces) - 2 * len(rows) + 2 * ranks
            assemble = sparing(_assemble, len(steps) <= 2000)
            out = np.empty(room, np.uint8)
            while (size := assemble(starts, steps, heads, pieces, text, out)) > room:
                out = np.empty(room := size + size // 4, np.uint8)
            yield out[:size].data


def _distinct(columns: list[Array]) -> tuple[Counts, Counts]:
    """A row for each combination of values, and which of those each row is.

    It is quick on the runs of an ordered result. Floats are compared by their bits.
    """
    bits = [each.view(f"i{each.itemsize}") for each in columns]
    differs = np.zeros(len(bits[0]), np.bool_)
    differs[0] = True
    for each in bits:
        differs[1:] |= each[1:] != each[:-1]
    firsts = np.flatnonzero(differs)
    values, ranks = np.unique(bits[0][firsts], return_inverse=True)
    for each in bits[1:]:
        own = np.unique(each[firsts], return_inverse=True)[1]
        values, ranks = np.unique(ranks * len(firsts) + own, return_inverse=True)
    rows = np.empty(len(values), np.int64)
    rows[ranks] = firsts
    return rows, np.repeat(ranks, np.diff(firsts, append=len(differs)))


def _affixes(patterns: Patterns, rows: Counts, around: Around) -> list[str]:
    """The head and the tail of each of these rows."""
    counts = patterns.counts[rows].tolist()
    measured: list[dict[str, float]] = [{} for _ in counts]
    for name, values in patterns.measures.items():
        for measures, value in zip(measured, values[rows].tolist(), strict=True):
            measures[name] = value
    pairs = map(around, counts, map(patterns.share, counts), measured)
    return [text for pair in pairs for text in pair]


class _Lexicon:
    """The bytes of a style's glue, and of each name once a pattern has used it."""

    def __init__(self, names: tuple[Item, ...], style: Style) -> None:
        self.names, self._spell = names, style.name
        opens, closes = zip(style.around_one, style.around_several, strict=True)
        glue = [
            style.together,
            *(before + style.then + after for before in closes for after in opens),
            *(style.around_pattern[0] + after for after in opens),
            *(before + style.around_pattern[1] for before in closes),
        ]
        self._unknown = np.ones(len(names), np.bool_)
        self._pieces = np.zeros((_NAMES + len(names), 2), np.int64)
        self._pieces[:_NAMES], self._text = _appended(np.empty(0, np.uint8), glue)

    def covering(self, steps: Codes, more: list[str]) -> tuple[Counts, Array]:
        """Pieces and text that hold these steps' names, and then `more`."""
        codes = steps & CODE
        new = np.unique(codes[self._unknown.take(codes)])
        if len(new):
            spelt = [self._spell(self.names[code]) for code in new.tolist()]
            self._pieces[_NAMES + new], self._text = _appended(self._text, spelt)
            self._unknown[new] = False
        pieces, text = _appended(self._text, more)
        return np.concatenate([self._pieces, pieces]), text


def _appended(text: Array, more: list[str]) -> tuple[Counts, Array]:
    encoded = [each.encode() for each in more]
    bounds = len(text) + offsets(np.fromiter(map(len, encoded), np.int64, len(encoded)))
    added = np.frombuffer(b"".join(encoded), np.uint8)
    return np.column_stack([bounds[:-1], bounds[1:]]), np.concatenate([text, added])


@bare_kernel
def _assemble(
    starts: Counts, steps: Codes, heads: Counts, pieces: Counts, text: Array, out: Array
) -> int:
    """Return the size of the lines, and write to `out` as much as fits."""
    size = 0
    for row in range(len(heads)):
        low, high = starts[row], starts[row + 1]
        for place in range(2 * low - 1, 2 * high + 2):
            at = place >> 1
            if at < low:
                piece = heads[row]
            elif place & 1:
                piece = _NAMES + (steps[at] & CODE) if at < high else heads[row] + 1
            elif at == high:
                piece = _LAST + (steps[at - 1] >= JOIN)
            elif steps[at] >= JOIN:
                piece = _TOGETHER
            else:
                piece = _FIRST if at == low else _THEN + 2 * (steps[at - 1] >= JOIN)
                piece += at + 1 < high and steps[at + 1] >= JOIN
            begin, end = pieces[piece, 0], pieces[piece, 1]
            if size + end - begin <= len(out):
                for byte in range(end - begin):
                    out[np.uint64(size + byte)] = text[np.uint64(begin + byte)]
            size += end - begin
    return size
