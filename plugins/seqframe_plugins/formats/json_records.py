"""JSON Lines as a table. Polars reads it unless it would change or drop a value."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import polars as pl

from seqframe import InputError, reading

_KEY = r'"\s*:'
_SUSPECT = r"^[\[{]|[\x00\x{fffd}]"  # as Polars spells nested values and broken characters
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_NUMBER = r"-?[0-9][0-9.]{15,}(?:[eE][-+]?[0-9]+)?"  # a float keeps any 15 digits


class _Record(tuple[tuple[str, Any], ...]):
    """An object's pairs of key and value, with any repeated keys."""


def read(path: Path, text: str, first_line: int) -> reading.Table:
    """The table in this text, which starts at this line of the file."""
    try:
        frame = pl.read_ndjson(text.encode(), infer_schema_length=None)
        if _is_faithful(frame, pl.Series([text])):
            return reading.Table(frame.lazy(), str(path), 1, "record", from_file=True)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        pass
    columns: dict[str, dict[int, Any]] = {}
    faults: dict[str, str] = {}
    rows = 0
    for line, record in _records(path, text, first_line):
        for spelt, value in record:
            key = spelt.encode(errors="backslashreplace").decode()  # half a character is no text
            cells = columns.setdefault(key, {})
            is_repeated = cells.setdefault(rows, value) != value
            problem = "has two values. Keep one" if is_repeated else _problem(value)
            if problem and key not in faults:
                faults[key] = f"In {path}, line {line:,}, {key!r} {problem}."
        rows += 1
    with reading.failures(str(path)):
        frame = pl.DataFrame(
            _column(key, list(map(cells.get, range(rows))), key in faults)
            for key, cells in columns.items()
        )
    return reading.Table(frame.lazy(), str(path), 1, "record", from_file=True, faults=faults)


def _is_faithful(frame: pl.DataFrame, text: pl.Series) -> bool:
    """Polars keeps the first of repeated keys, rounds numbers, and spells nested values as text."""
    values_read, has_floats = 0, False
    pending = frame.get_columns()
    while pending:
        cells = pending.pop()
        values_read += cells.count()
        while cells.dtype == pl.List:
            cells = cells.explode()
        if cells.dtype == pl.Struct:
            pending += cells.struct.unnest().get_columns()
        elif cells.dtype == pl.String and cells.str.contains(_SUSPECT).any():
            return False
        has_floats |= cells.dtype.is_float()
    is_padded = text.str.contains(r"[ \t]:").item()
    keys = text.str.count_matches(_KEY if is_padded else '":').item()
    if keys != values_read:
        nulls = text.str.count_matches(rf"{_KEY}\s*null").item()
        names = map(pl.escape_regex, frame.columns)
        nulled = "|".join(rf'"{name}{_KEY}.*"{name}{_KEY}\s*null' for name in names)
        if keys != values_read + nulls or text.str.contains(nulled).item():
            return False
    if not has_floats:
        return True
    long = text.str.extract_all(rf"[:,\[]\s*{_NUMBER}").explode().str.extract(_NUMBER, 0)
    return long.eq_missing(long.cast(pl.Float64, strict=False).cast(pl.String)).all()


def _records(path: Path, text: str, first_line: int) -> Iterator[tuple[int, _Record]]:
    constants = {"NaN": None, "Infinity": math.inf, "-Infinity": -math.inf}  # as Python writes
    decode = json.JSONDecoder(
        object_pairs_hook=_Record, parse_float=_exact, parse_constant=constants.get
    ).decode
    for number, line in enumerate(text.split("\n"), first_line):
        if not line.strip():
            continue
        try:
            record = decode(line.strip())
        except (ValueError, ArithmeticError, RecursionError):
            record = None
        if not isinstance(record, _Record):
            raise InputError(
                f"In {path}, line {number:,} is not one whole JSON object, as JSON Lines needs."
            )
        yield number, record


def _exact(written: str) -> float | str:
    """A float if it keeps every digit, or else the text."""
    number = float(written)
    return number if Decimal(repr(number)) == Decimal(written) else written


def _problem(value: Any) -> str | None:
    """Why this value cannot be a cell."""
    if isinstance(value, _Record):
        return "holds an object, not text or a number. Give its fields keys of their own"
    if isinstance(value, list):
        return next(filter(None, map(_problem, value)), None)
    if isinstance(value, str) and _HALF_CHARACTER.search(value):
        return "holds half a character, such as \\ud83d alone. Correct it"
    return None


def _column(key: str, cells: list[Any], is_faulty: bool) -> pl.Series:
    if is_faulty:  # only whether a cell is filled still matters
        return pl.Series(key, [None if cell is None else True for cell in cells], pl.Boolean)
    return reading.mixed_column(key, _spelt(cells))


def _spelt(value: Any) -> Any:
    """With truth values as JSON writes them."""
    if isinstance(value, list):
        return list(map(_spelt, value))
    return json.dumps(value) if isinstance(value, bool) else value
