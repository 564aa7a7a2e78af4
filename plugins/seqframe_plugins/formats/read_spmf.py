"""SPMF's sequence files: `<0> 1 2 -1 <4> 3 -1 -2`, with optional times and `@ITEM` names.

NumPy parses whole chunks. Only when a chunk is malformed are its lines looked at one by one.
"""

from __future__ import annotations

import re
from pathlib import Path

import attrs
import numpy as np

from seqframe import Database, InputError, Item, hookimpl, reading
from seqframe.arrays import Array, Codes, offsets
from seqframe.database import NO_ITEM

CHUNK = 1 << 20  # characters
END_OF_EVENT, END_OF_SEQUENCE = -1, -2
_TIME, _NEWLINE = -3, -4  # what these become before NumPy parses the text
_LIMITS = 10**18, 2**62  # of an item and of a time

_COMMENT = re.compile(r"^[ \t]*[#%@].*", re.MULTILINE)
_NAME = re.compile(r"\s*@ITEM=\s*(-?[0-9]{1,18})\s*=(.*)")
_STAMP = re.compile(rb"<(-?[0-9]{1,19})>")
_TOKEN = re.compile(r"[0-9]+|-1|-2|<-?[0-9]{1,19}>")


@attrs.frozen
class SpmfReader:
    """Read SPMF's sequence format, with its timestamps and item names."""

    encoding: str = "utf-8"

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
        chunks, line = [_parse("")], 1
        with reading.open_text(path, self.encoding) as file:
            while text := file.read(CHUNK) + file.readline():
                if any(mark in text for mark in "#%@"):
                    found = filter(None, map(_NAME.match, _COMMENT.findall(text)))
                    names |= {int(match[1]): match[2].strip() for match in found}
                    text = _COMMENT.sub("", text)
                try:
                    chunks.append(_parse(text))
                except (ValueError, OverflowError):
                    raise _first_fault(path, text, line) from None
                line += text.count("\n")
        ids, sizes, lengths, times = map(np.concatenate, zip(*chunks, strict=True))
        del chunks
        if 0 < len(times) < len(sizes):
            raise InputError(f"In {path}, some itemsets have a <time> and some do not.")
        distinct, codes = reading.encode(ids)
        del ids
        if not len(times):  # 1, 2, 3, ... in each sequence
            times = np.ones(len(sizes), np.int64)
            starts = offsets(lengths[lengths > 0])
            times[starts[1:-1]] = 1 - np.diff(starts)[:-1]
            np.cumsum(times, out=times)
        if not names:
            try:
                return Database(
                    tuple(distinct.tolist()), codes, _starts(sizes), times, _starts(lengths)
                )
            except InputError:  # items or times are out of order, or repeated
                pass
        return _reordered(_named(distinct.tolist(), names), codes, sizes, times, lengths)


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


def _first_fault(path: Path, text: str, first_line: int) -> InputError:
    timed = "<" in text
    for number, line in enumerate(text.split("\n"), first_line):
        if problem := _fault(re.findall(r"[^ \t]+", line), timed):
            return InputError(f"In {path}, line {number:,} {problem}.")
    return InputError(f"{path} is not SPMF from line {first_line:,} on.")


def _fault(tokens: list[str], timed: bool) -> str | None:
    stamps, is_open = 0, False
    for token in tokens:
        if not _TOKEN.fullmatch(token):
            return f"holds {token[:40]!r}, which is not an item number, a <time>, -1 or -2"
        if abs(float(token.strip("<>"))) >= _LIMITS[token[0] == "<"]:
            return f"holds {token[:40]}, which is too large"
        if token not in ("-1", "-2"):
            stamps, is_open = stamps + (token[0] == "<"), True
        elif is_open or token == "-1":
            if stamps != timed:
                return "has an itemset without exactly one <time>, but the file has times"
            stamps, is_open = 0, False
    if tokens and tokens[-1] != "-2":
        return "does not end with -2. Each line is a sequence, as in 1 2 -1 3 -1 -2"
    if tokens.count("-2") > 1:
        return "has -2 before its end. Put each sequence on its own line"
    return None


def _starts(sizes: Array) -> Codes:
    return offsets(sizes).astype(np.int32)


def _named(ids: list[int], names: dict[int, str]) -> list[Item]:
    words = list(dict.fromkeys(filter(None, map(names.get, ids))))
    items = dict(zip(words, reading.as_items(words), strict=True))
    if not all(map(names.get, ids)):  # a name must not turn into an unnamed item's number
        items = {word: word for word in words}
    return [items.get(names.get(number, ""), number) for number in ids]


def _reordered(
    names: list[Item], codes: Array, sizes: Array, times: Array, lengths: Array
) -> Database:
    names, codes = reading.merge(names, codes)
    if not sizes.all():
        codes = np.insert(codes, offsets(sizes)[:-1][sizes == 0], NO_ITEM)
    rows = np.maximum(sizes, 1)
    sequences = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    return Database.from_rows(
        np.repeat(sequences, rows), np.repeat(times, rows), codes, names, len(lengths)
    )
