"""XES event logs, as a table with pm4py's column names."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING
from xml.parsers import expat

import attrs

from seqframe import InputError, hookimpl, reading

if TYPE_CHECKING:
    from seqframe.reading import Table

CASE, ACTIVITY = "case:concept:name", "concept:name"


@attrs.frozen
class XesReader:
    """Read an XES log: each trace is a sequence, and each attribute a column."""

    suffixes = (".xes",)
    thread_safe = True

    @staticmethod
    def recognises(lines: list[str]) -> bool:
        return lines[0].lstrip().startswith("<") and any("<log" in line for line in lines)

    @hookimpl
    def read_file(self, path: Path) -> Table:
        import polars as pl

        log = _Log(path)
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = log.enter, log.leave
        with reading.open_bytes(path) as file:
            try:
                parser.ParseFile(file)
            except InputError:
                raise
            except (expat.ExpatError, LookupError, ValueError) as error:
                raise InputError(f"{path} is not well-formed XML: {error}.") from None
        for key in (CASE, ACTIVITY):
            log.columns.setdefault(key, [])
        frame = pl.DataFrame(
            pl.Series(key, cells + [None] * (log.rows - len(cells)), pl.String)
            for key, cells in log.columns.items()
        )
        return reading.Table(frame.lazy(), str(path), 1, "event", from_file=True, untyped=True)


class _Log:
    """Gathers the attributes that stand directly in a trace or an event."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.columns: defaultdict[str, list[str | None]] = defaultdict(list)
        self.rows = 0
        self.open: list[str] = []
        self.trace: dict[str, str] = {}
        self.events: list[dict[str, str]] = []
        self.names: set[str] = set()

    def enter(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if not self.open and tag != "log":
            raise InputError(f"{self.path} is not XES: it holds a <{tag}>, not a <log>.")
        if tag == "event" and self.open == ["log"]:
            raise InputError(f"{self.path} has an event outside any trace. Put it in one.")
        if tag == "event" and self.open == ["log", "trace"]:
            self.events.append({})
        elif "key" in attributes and "value" in attributes:
            if self.open == ["log", "trace", "event"]:
                self.events[-1][attributes["key"]] = attributes["value"]
            elif self.open == ["log", "trace"]:
                self.trace[f"case:{attributes['key']}"] = attributes["value"]
        self.open.append(tag)

    def leave(self, _: str) -> None:
        if self.open == ["log", "trace"]:
            self._add_trace()
        self.open.pop()

    def _add_trace(self) -> None:
        number = len(self.names) + 1
        name = self.trace.get(CASE, "").strip() or f"trace {number}"
        while name in self.names:  # two traces are two sequences, whatever they are called
            name = f"{name} (trace {number})"
        self.names.add(name)
        for event in self.events or [{reading.EMPTY: "true"}]:
            for key, value in {**event, **self.trace, CASE: name}.items():
                cells = self.columns[key]
                cells += [None] * (self.rows - len(cells))
                cells.append(value)
            self.rows += 1
        self.trace, self.events = {}, []
