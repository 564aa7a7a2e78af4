"""Print a suite's rows as Markdown and save them, as they arrive."""

from __future__ import annotations

import json
import os
import platform
import subprocess
from collections.abc import Iterable
from datetime import date
from importlib import metadata
from itertools import takewhile
from pathlib import Path
from time import perf_counter
from typing import Any, TypeAlias

import attrs
import psutil

from benchmarks.results import Figure, Result
from benchmarks.workloads import HERE

Row: TypeAlias = dict[str, Any]  # by column; a row with other columns starts a new table


def setting() -> str:
    """The hardware and the versions."""
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((n.split(": ")[1] for n in lines if "model name" in n), platform.machine())
    commit = subprocess.getoutput(f"git -C '{HERE}' describe --always --dirty")
    libraries = (f"{n} {metadata.version(n)}" for n in ("numpy", "numba", "polars", "dask"))
    return (
        f"{date.today()}. {model}, {len(os.sched_getaffinity(0))} cores, "
        f"{psutil.virtual_memory().total / 1e9:.0f} GB. seqframe {metadata.version('seqframe')} "
        f"({commit}), Python {platform.python_version()}, {', '.join(libraries)}."
    )


@attrs.define
class Report:
    """All the suites of one run. `faults` are our wrong answers and failures."""

    folder: Path
    met: int = 0
    missed: list[str] = attrs.Factory(list)
    faults: list[str] = attrs.Factory(list)

    def say(self, text: str) -> None:
        print(text, flush=True)
        self._append("report.md", text)

    def suite(self, name: str, description: str, rows: Iterable[Row]) -> None:
        began, notes = perf_counter(), []
        columns: list[str] = []
        self.say(f"\n## {name}\n\n{description}")
        for row in rows:
            if list(row) != columns:
                columns = list(row)
                self.say(f"\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
            self.say(f"| {' | '.join(map(_shown, row.values()))} |")
            self._append(f"{name}.jsonl", json.dumps(row, default=attrs.asdict))
            keys = [*takewhile(lambda cell: isinstance(cell, str | int), row.values())][:2]
            for column, cell in row.items():
                notes += self._note(", ".join(map(str, [name, *keys, column])), cell)
        self.say("\n".join(["", *notes, f"- The suite took {perf_counter() - began:.0f} s."]))

    def finish(self) -> None:
        counts = f"{self.met} targets met, {len(self.missed)} missed, {len(self.faults)} faults."
        self.say("\n".join([f"\n## Summary\n\n{counts}\n", *self.faults, *self.missed]))

    def _note(self, place: str, cell: Any) -> list[str]:
        if isinstance(cell, Figure) and cell.target:
            self.met += cell.met
            self.missed += [] if cell.met else [f"- {place}: {cell}"]
        if not isinstance(cell, Result) or cell.late or not cell.message:
            return []
        note = f"- {place}: {cell.status}. {cell.message}"
        if not cell.peer and cell.status in ("wrong", "failed"):
            self.faults.append(note)
        return [note]

    def _append(self, name: str, line: str) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / name).open("a") as file:
            print(line, file=file)


def _shown(cell: Any) -> str:
    return "" if cell is None else f"{cell:,}" if isinstance(cell, int) else str(cell)
