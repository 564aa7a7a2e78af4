"""SPMF's sequence files: `<0> 1 2 -1 <4> 3 -1 -2`, with optional times and `@ITEM` names.

An item may carry a utility, as in `5[45]`.
NumPy parses whole chunks. Only when a chunk is malformed are its lines looked at one by one.
"""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import attrs
import numpy as np

from seqframe import Database, InputError, Item, hookimpl, reading
from seqframe.arrays import Array, Codes, offsets
from seqframe.database import BLANK, NO_ITEM, Column, Ties

UTILITY = "utility"  # the column that holds the 45 of 5[45]
CHUNK = 1 << 20  # characters
END_OF_EVENT, END_OF_SEQUENCE = -1, -2
_TIME, _NEWLINE = -3, -4  # what these become before NumPy parses the text
_LIMITS = 10**18, 2**62  # of an item and of a time

_COMMENT = re.compile(r"^[ \t]*[#%@].*", re.MULTILINE)
_NAME = re.compile(r"^[ \t]*@ITEM *=(?: *(?P<id>-?[0-9]{1,18}) *=(?P<name>.*))?", re.MULTILINE)
_STAMP = re.compile(rb"<(-?[0-9]{1,19})>")
_NUMBER = r"-?[0-9]{1,15}(?:\.[0-9]+)?"
_VALUE = re.compile(rf"\[({_NUMBER})\](?!\S)")
_ASTRAY = re.compile(r"\[(?<![0-9]\[)|-[0-9]+\[")  # a utility that follows no item
# A sequence's total follows from its items, so it is passed over.
_TOTAL = re.compile(rf"SUtility:[ \t]*{_NUMBER}[ \t]*$", re.MULTILINE | re.IGNORECASE)
_VALUED_START = re.compile(rf"[\d <>]*\d\[{_NUMBER}\][\d .\[\]]* -[12](?!\S)")
_TOKEN = re.compile(rf"[0-9]+(\[{_NUMBER}\])?|-1|-2|<-?[0-9]{{1,19}}>")


class _Chunk(NamedTuple):
    """Whole lines. The last two fields are empty if the lines have none of those."""

    items: Array
    sizes: Array  # of the events
    lengths: Array  # of the sequences
    times: Array
    utilities: Array


@attrs.frozen
class SpmfReader:
    """Read SPMF's sequence format, with its timestamps, item names and utilities."""

    encoding: str = "utf-8"
    skip_rows: int = 0
    ties: Ties = "together"  # of itemsets with one <time>

    suffixes = (".spmf",)
    thread_safe = True
    fork_safe = True

    @staticmethod
    def recognises(lines: list[str]) -> bool:
        marks = re.compile(r"@CONVERTED|@ITEM=|[\d <>-]*(?<!\S)-[12](?!\S)|.*\s-1\s+-2\s*$")
        return any(marks.match(line) or _VALUED_START.match(line) for line in lines)

    @hookimpl
    def read_file(self, path: Path) -> Database:
        names: dict[int, str] = {}
        chunks, line = [_parse("")], self.skip_rows + 1
        timed = valued = None  # until the first itemset and the first item decide
        with reading.open_text(path, self.encoding, self.skip_rows) as file:
            while text := file.read(CHUNK) + file.readline():
                if any(mark in text for mark in "#%@"):
                    _add_names(names, path, text, line)
                    text = _COMMENT.sub("", text)
                if ":" in text:
                    text = _TOTAL.sub("", text)
                try:
                    chunk = _parse(text)
                    timed, valued = (
                        _have(chunk.sizes, chunk.times, timed),
                        _have(chunk.items, chunk.utilities, valued),
                    )
                except (ValueError, OverflowError):
                    raise _first_fault(path, text, line, timed, valued) from None
                chunks.append(chunk)
                line += text.count("\n")
        ids, sizes, lengths, times, utilities = map(np.concatenate, zip(*chunks, strict=True))
        chunks.clear()
        distinct, codes = reading.encode(ids)
        del ids
        if not timed:  # 1, 2, 3, ... in each sequence
            times = np.ones(len(sizes), np.int64)
            starts = offsets(lengths[lengths > 0])
            times[starts[1:-1]] = 1 - np.diff(starts)[:-1]
            np.cumsum(times, out=times)
        if not names and not valued:
            try:
                items = tuple(distinct.tolist())
                return Database(
                    items, codes, _starts(sizes), times, _starts(lengths), ties=self.ties
                )
            except InputError:  # items or times are out of order, or repeated
                pass
        whole = _Chunk(codes, sizes, lengths, times, utilities)
        return _reordered(_named(distinct.tolist(), names), whole, self.ties)


def _have(owners: Array, values: Array, so_far: bool | None) -> bool | None:
    """Whether these events have times, or these items utilities, as the earlier ones must too."""
    if not len(owners):
        return so_far
    if so_far not in (None, len(values) > 0):
        raise ValueError
    return len(values) > 0


def _add_names(names: dict[int, str], path: Path, text: str, first_line: int) -> None:
    for match in _NAME.finditer(text):
        if match["id"] is None:
            problem = "is not @ITEM=number=name"
        else:
            number, name = int(match["id"]), match["name"].strip()
            if names.setdefault(number, name) == name:
                continue
            problem = f"names item {number} {name!r}, but it is {names[number]!r} already"
        line = first_line + text.count("\n", 0, match.start())
        raise InputError(f"In {path}, line {line:,} {problem}. Correct or remove it.")


def _parse(text: str) -> _Chunk:
    """Raises `ValueError` if any line is malformed."""
    values: list[str] = []
    if "[" in text:
        if _ASTRAY.search(text):
            raise ValueError
        pieces = _VALUE.split(text)
        text, values = "".join(pieces[0::2]), pieces[1::2]
    data = text.encode("ascii") + b"\n"
    if data.translate(None, b"0123456789-<> \t\n"):
        raise ValueError
    stamps = _STAMP.findall(data) if b"<" in data else []
    data = _STAMP.sub(b" -3 ", data) if stamps else data
    lines = data.count(b"\n")
    data = data.replace(b"\n", b" -4 ")
    tokens = np.fromstring(data, np.int64, sep=" ")
    is_item, is_time, is_newline = tokens >= 0, tokens == _TIME, tokens == _NEWLINE
    is_last = tokens == END_OF_SEQUENCE
    characters = np.frombuffer(data, np.uint8)
    if (
        tokens.min() < _NEWLINE
        or tokens.max() >= _LIMITS[0]
        or ((characters[:-1] == ord("-")) & (characters[1:] <= ord("0"))).any()
        or np.count_nonzero(is_newline) != lines
        or np.count_nonzero(is_time) != len(stamps)
        or not np.array_equal(is_last[:-1], is_newline[1:] & ~is_newline[:-1])
    ):
        raise ValueError
    closes = tokens == END_OF_EVENT
    closes[1:] |= is_last[1:] & (is_item | is_time)[:-1]  # the last -1 may be left out
    marks = np.flatnonzero(closes)
    if stamps and not np.array_equal(np.cumsum(is_time)[marks], np.arange(len(marks)) + 1):
        raise ValueError
    sizes = np.diff(np.cumsum(is_item, dtype=np.int32)[marks], prepend=np.int32(0))
    lengths = np.diff(np.searchsorted(marks, np.flatnonzero(is_last), "right"), prepend=0)
    items = tokens[is_item]
    items = items.astype(np.int32) if items.max(initial=0) < 2**31 else items
    if len(values) not in (0, len(items)):
        raise ValueError
    times = np.array(list(map(int, stamps)), np.int64)
    return _Chunk(items, sizes, lengths, times, np.array(values, np.float64))


def _first_fault(
    path: Path, text: str, first_line: int, timed: bool | None, valued: bool | None
) -> InputError:
    for number, line in enumerate(text.split("\n"), first_line):
        tokens = re.findall(r"[^ \t]+", line)
        problem = _fault(tokens)
        for stamps in [] if problem else _stamps_per_itemset(tokens):
            timed = stamps > 0 if timed is None else timed
            if stamps > 1:
                problem = "has an itemset with more than one <time>"
            elif stamps != timed:
                this, first = ("without", "one") if timed else ("with", "none")
                problem = f"has an itemset {this} a <time>, but the file's first has {first}"
        for item in [] if problem else [token for token in tokens if token[0].isdigit()]:
            valued = "[" in item if valued is None else valued
            if ("[" in item) != valued:
                this, first = ("without", "one") if valued else ("with", "none")
                problem = f"has an item {this} a [utility], but the file's first has {first}"
        if problem:
            return InputError(f"In {path}, line {number:,} {problem}.")
    return InputError(f"{path} is not SPMF from line {first_line:,} on.")


def _fault(tokens: list[str]) -> str | None:
    for token in tokens:
        if not _TOKEN.fullmatch(token):
            return f"holds {token[:40]!r}, which is not an item number, a <time>, -1 or -2"
        if abs(float(token.strip("<>").partition("[")[0])) >= _LIMITS[token[0] == "<"]:
            return f"holds {token[:40]}, which is too large"
    if tokens and tokens[-1] != "-2":
        return "does not end with -2. Each line is a sequence, as in 1 2 -1 3 -1 -2"
    if tokens.count("-2") > 1:
        return "has -2 before its end. Put each sequence on its own line"
    return None


def _stamps_per_itemset(tokens: list[str]) -> list[int]:
    *closed, last = re.split(r"(?<!\S)-1(?!\S)", " ".join(tokens[:-1]))
    itemsets = [*closed, last] if last.strip() else closed
    return [itemset.count("<") for itemset in itemsets]


def _starts(sizes: Array) -> Codes:
    return offsets(sizes).astype(np.int32)


def _named(ids: list[int], names: dict[int, str]) -> list[Item]:
    """Distinct items for distinct numbers. Those that share a name keep their number beside it."""
    words = {number: names[number] for number in ids if names.get(number)}
    while True:
        plain = {number: normalize("NFC", word) for number, word in words.items()}
        uses = Counter(plain.values())
        if len(uses) == len(words):
            break
        words |= {n: f"{words[n]} ({n})" for n, word in plain.items() if uses[word] > 1}
    if len(words) == len(ids):  # else a name might turn into an unnamed item's number
        return reading.as_items(list(words.values()))
    return [words.get(number, number) for number in ids]


def _reordered(names: list[Item], whole: _Chunk, ties: Ties) -> Database:
    codes, sizes, lengths, times, utilities = whole
    empty = offsets(sizes)[:-1][sizes == 0]
    if len(empty):
        codes = np.insert(codes, empty, NO_ITEM)
    columns = {}
    if len(utilities):
        is_whole = (utilities == np.floor(utilities)).all()
        labels, places = reading.encode(utilities.astype(np.int64) if is_whole else utilities)
        columns[UTILITY] = Column(labels, np.insert(places, empty, BLANK))
    itemset = np.repeat(np.arange(len(sizes), dtype=np.int32), np.maximum(sizes, 1))
    sequence = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)[itemset]
    return Database.from_rows(
        sequence,
        times[itemset],
        codes,
        names,
        len(lengths),
        ties=ties,
        row=itemset,
        columns=columns,
    )
