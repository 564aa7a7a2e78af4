"""SPMF's sequence files: `<0> 1 2 -1 <4> 3 -1 -2`, with optional times and `@ITEM` names.

NumPy parses whole chunks. Only when a chunk is malformed are its lines looked at one by one.
"""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from unicodedata import normalize

import attrs
import numpy as np

from seqframe import Database, InputError, Item, hookimpl, reading
from seqframe.arrays import Array, Codes, offsets
from seqframe.database import NO_ITEM, Ties

CHUNK = 1 << 20  # characters
END_OF_EVENT, END_OF_SEQUENCE = -1, -2
_TIME, _NEWLINE = -3, -4  # what these become before NumPy parses the text
_LIMITS = 10**18, 2**62  # of an item and of a time

_COMMENT = re.compile(r"^[ \t]*[#%@].*", re.MULTILINE)
_NAME = re.compile(r"^[ \t]*@ITEM *=(?: *(?P<id>-?[0-9]{1,18}) *=(?P<name>.*))?", re.MULTILINE)
_STAMP = re.compile(rb"<(-?[0-9]{1,19})>")
_TOKEN = re.compile(r"[0-9]+|-1|-2|<-?[0-9]{1,19}>")


@attrs.frozen
class SpmfReader:
    """Read SPMF's sequence format, with its timestamps and item names."""

    encoding: str = "utf-8"
    skip_rows: int = 0
    ties: Ties = "together"  # of itemsets with one <time>

    suffixes = (".spmf",)
    thread_safe = True
    fork_safe = True

    @staticmethod
    def recognises(lines: list[str]) -> bool:
        marks = re.compile(r"@CONVERTED|@ITEM=|[\d <>-]*(?<!\S)-[12](?!\S)|.*\s-1\s+-2\s*$")
        return any(map(marks.match, lines))

    @hookimpl
    def read_file(self, path: Path) -> Database:
        names: dict[int, str] = {}
        chunks, line = [_parse("")], self.skip_rows + 1
        timed = None  # until the first itemset decides
        with reading.open_text(path, self.encoding, self.skip_rows) as file:
            while text := file.read(CHUNK) + file.readline():
                if any(mark in text for mark in "#%@"):
                    _add_names(names, path, text, line)
                    text = _COMMENT.sub("", text)
                try:
                    chunks.append(_parse(text))
                except (ValueError, OverflowError):
                    raise _first_fault(path, text, line, timed) from None
                _, sizes, _, times = chunks[-1]
                if len(sizes):
                    if timed not in (None, len(times) > 0):
                        raise _first_fault(path, text, line, timed)
                    timed = len(times) > 0
                line += text.count("\n")
        ids, sizes, lengths, times = map(np.concatenate, zip(*chunks, strict=True))
        del chunks
        distinct, codes = reading.encode(ids)
        del ids
        if not timed:  # 1, 2, 3, ... in each sequence
            times = np.ones(len(sizes), np.int64)
            starts = offsets(lengths[lengths > 0])
            times[starts[1:-1]] = 1 - np.diff(starts)[:-1]
            np.cumsum(times, out=times)
        if not names:
            try:
                items = tuple(distinct.tolist())
                return Database(
                    items, codes, _starts(sizes), times, _starts(lengths), ties=self.ties
                )
            except InputError:  # items or times are out of order, or repeated
                pass
        return _reordered(_named(distinct.tolist(), names), codes, sizes, times, lengths, self.ties)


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


def _parse(text: str) -> tuple[Array, Array, Array, Array]:
    """Whole lines as their items, items per event, events per sequence, and times if any."""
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
    return items, sizes, lengths, np.array(list(map(int, stamps)), np.int64)


def _first_fault(path: Path, text: str, first_line: int, timed: bool | None) -> InputError:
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
        if problem:
            return InputError(f"In {path}, line {number:,} {problem}.")
    return InputError(f"{path} is not SPMF from line {first_line:,} on.")


def _fault(tokens: list[str]) -> str | None:
    for token in tokens:
        if not _TOKEN.fullmatch(token):
            return f"holds {token[:40]!r}, which is not an item number, a <time>, -1 or -2"
        if abs(float(token.strip("<>"))) >= _LIMITS[token[0] == "<"]:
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


def _reordered(
    names: list[Item], codes: Array, sizes: Array, times: Array, lengths: Array, ties: Ties
) -> Database:
    if not sizes.all():
        codes = np.insert(codes, offsets(sizes)[:-1][sizes == 0], NO_ITEM)
    itemset = np.repeat(np.arange(len(sizes), dtype=np.int32), np.maximum(sizes, 1))
    sequences = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    return Database.from_rows(
        sequences[itemset], times[itemset], codes, names, len(lengths), ties=ties, row=itemset
    )
