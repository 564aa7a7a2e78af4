"""XES event logs, as a table with pm4py's column names."""

from __future__ import annotations

import re
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING
from unicodedata import normalize
from xml.parsers import expat

import attrs

from seqframe import InputError, hookimpl, reading
from seqframe_plugins.formats.lifecycle import ACTIVITY, LIFECYCLE, lifecycle_hints

if TYPE_CHECKING:
    import polars as pl

CASE = "case:concept:name"
POSITION = "eid"  # an event's number in its trace, by a name that marks a column of times
_TIMELY = re.compile("(?i:time|(?<![a-z])date)|Date")  # but not candidate or update
_ROWS_AT_ONCE = 1 << 12  # are held as dictionaries
_PARENTS = {"trace": ["", "log"], "event": ["", "log", "trace"]}


@attrs.frozen
class XesReader:
    """Read an XES log: each trace is a sequence, and each attribute a column."""

    suffixes = (".xes",)
    thread_safe = True

    @staticmethod
    def recognises(lines: list[str]) -> bool:
        return lines[0].lstrip().startswith("<") and any("<log" in line for line in lines)

    @hookimpl
    def read_file(self, path: Path) -> reading.Table:
        import polars as pl

        parser = expat.ParserCreate()
        log = _Log(path, parser)
        parser.StartElementHandler, parser.EndElementHandler = log.enter, log.leave
        parser.ExternalEntityRefHandler = lambda *_: 0  # an error, where the default skips them
        with reading.open_bytes(path) as file:
            try:
                parser.ParseFile(file)
            except InputError:
                raise
            except (expat.ExpatError, LookupError, ValueError) as error:
                raise InputError(f"{path} is not well-formed XML: {error}.") from None
        frame = log.frame()
        hints = []
        keys = [ACTIVITY] if ACTIVITY in frame else _classifier_keys(log.classifiers, frame.columns)
        if keys and ACTIVITY not in frame:
            frame = frame.with_columns(pl.concat_str(keys, separator="+").alias(ACTIVITY))
            for key in log.faults.keys() & keys:
                log.faults[ACTIVITY] = log.faults[key]
            hints.append(f"Events have no {ACTIVITY}, so the classifier {'+'.join(keys)} is used.")
        elif not any(log.positions):
            frame = frame.with_columns(pl.lit(None, pl.String).alias(ACTIVITY))
        if not log.may_have_times and POSITION not in frame:
            frame = frame.with_columns(pl.Series(POSITION, log.positions, pl.Int64))
        return reading.Table(
            frame.lazy(),
            str(path),
            first_row=1,
            unit="event",
            from_file=True,
            untyped=True,
            na_is_name=True,
            faults=log.faults,
            ties="order",
            hints=tuple(hints),
            advise=None if LIFECYCLE in keys else partial(lifecycle_hints, frame.lazy(), str(path)),
        )


def _classifier_keys(classifiers: list[str], columns: list[str]) -> list[str]:
    """The attributes of the first classifier that the events have. Quotes hold a key together."""
    for spelt in classifiers:
        split = [quoted or bare for quoted, bare in re.findall(r"'([^']*)'|(\S+)", spelt)]
        for keys in split, [spelt]:
            if keys and set(keys) <= set(columns):
                return keys
    return []


class _Log:
    """Gathers the attributes that stand directly in a trace or an event."""

    def __init__(self, path: Path, parser: expat.XMLParserType) -> None:
        self.path, self.parser = path, parser
        self.pieces: list[pl.DataFrame] = []
        self.waiting: list[dict[str, str]] = []  # the rows that are in no piece yet
        self.positions: list[int | None] = []  # of each row's event in its trace
        self.faults: dict[str, str] = {}
        self.classifiers: list[str] = []
        self.event_types: set[str] = set()
        self.event_keys: set[str] = set()
        self.open = [""]  # the document, and the tags that are open in it
        self.trace: dict[str, str] = {}
        self.events: list[dict[str, str]] = []
        self.names: set[str] = set()

    @property
    def may_have_times(self) -> bool:
        dated = any(tag.rpartition(":")[2] == "date" for tag in self.event_types)
        return dated or any(map(_TIMELY.search, self.event_keys))

    def frame(self) -> pl.DataFrame:
        """A row for each event, and one for each empty trace."""
        import polars as pl

        self._add_piece()
        return pl.concat(self.pieces, how="diagonal", rechunk=True)

    def enter(self, tag: str, attributes: dict[str, str]) -> None:
        if self.open[-1] != "event" or "value" not in attributes or "key" not in attributes:
            self._enter_other(tag.rpartition(":")[2], attributes)
            return
        # Most of a log is the attributes of its events, so they take the shortest way.
        key, value = attributes["key"], attributes["value"]
        if self.events[-1].setdefault(key, value) != value:
            self._set(self.events[-1], key, value)
        self.event_types.add(tag)
        self.open.append("attribute")

    def _enter_other(self, tag: str, attributes: dict[str, str]) -> None:
        if not self.open[-1] and tag != "log":
            raise InputError(f"{self.path} is not XES: it holds a <{tag}>, not a <log>.")
        if tag in _PARENTS:
            if self.open != _PARENTS[tag]:
                raise InputError(
                    f"In {self._place()}, <{tag}> is not directly in a <{_PARENTS[tag][-1]}>. "
                    "Put it in one."
                )
            if tag == "event":
                self.events.append({})
        elif tag == "classifier" and attributes.get("scope", "event") == "event":
            self.classifiers.append(attributes.get("keys", ""))
        elif self.open[-1] == "trace" and "key" in attributes and "value" in attributes:
            self._set(self.trace, f"case:{attributes['key']}", attributes["value"])
        self.open.append(tag)

    def leave(self, _: str) -> None:
        if self.open.pop() == "trace":
            self._add_trace()

    def _place(self) -> str:
        return f"{self.path}, line {self.parser.CurrentLineNumber:,}"

    def _set(self, values: dict[str, str], key: str, value: str) -> None:
        if values.setdefault(key, value) != value and key not in self.faults:
            self.faults[key] = (
                f"In {self._place()}, {key} is both {values[key][:60]!r} and {value[:60]!r}. "
                "Keep one."
            )

    def _add_trace(self) -> None:
        number = len(self.names) + 1
        name = self.trace.pop(CASE, "").strip() or f"trace {number}"
        while normalize("NFC", name) in self.names:  # two traces are two sequences
            name = f"{name} (trace {number})"
        self.names.add(normalize("NFC", name))
        self.event_keys.update(*self.events)
        self.positions += range(1, len(self.events) + 1) or [None]
        for event in self.events or [{reading.EMPTY: "true"}]:
            for key, value in self.trace.items():
                self._set(event, key, value)
            event[CASE] = name
            self.waiting.append(event)
        self.trace, self.events = {}, []
        if len(self.waiting) >= _ROWS_AT_ONCE:
            self._add_piece()

    def _add_piece(self) -> None:
        import polars as pl

        rows, self.waiting = self.waiting, []
        keys = dict.fromkeys(chain([CASE], *rows))
        columns = (pl.Series(key, [row.get(key) for row in rows], pl.String) for key in keys)
        self.pieces.append(pl.DataFrame(columns))
