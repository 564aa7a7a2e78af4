"""The result of a comparison, as a table and as a plot."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from seqframe.errors import OptionError
from seqframe.results.alignment import aligned
from seqframe.system.forking import require_polars
from seqframe.toolbox.comparison.stopwatch import Status
from seqframe.toolbox.extras import extra
from seqframe.writing.files import Target, whole
from seqframe.writing.tables import write_table

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_AXES = {"seconds": "seconds", "megabytes": "peak memory (MB)", "counted": "candidates counted"}
_SHOWN = {"seconds": ".3f", "megabytes": ",.0f", "patterns": ",", "generated": ",", "counted": ","}
_MARKERS = "osDvPX"


@attrs.frozen
class Row:
    """One composition at one value. `seconds` is the median, or the limit after a time-out."""

    value: Any
    composition: str
    status: Status
    seconds: float | None = None
    fastest: float | None = None
    slowest: float | None = None
    megabytes: float | None = None
    patterns: int | None = None
    generated: int | None = None
    counted: int | None = None
    answer: str | None = None  # a digest of every pattern and count
    message: str = ""
    approximate: bool = False  # its generator may miss patterns
    recall: float | None = None  # if so, the share of the exact answer that it found


@attrs.frozen(repr=False)
class Comparison:
    """A row for each value of `option` and each composition."""

    option: str
    rows: tuple[Row, ...]

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def agrees(self, row: Row) -> bool | None:
        """Whether the finished exact runs at this value gave one answer, if this row is one."""
        if row.answer is None or row.approximate:
            return None
        exact = (each for each in self if not each.approximate and each.answer is not None)
        return len({each.answer for each in exact if str(each.value) == str(row.value)}) == 1

    @property
    def disagreement(self) -> str:
        """A sentence that says where the answers differ, or nothing if they agree."""
        values = dict.fromkeys(str(row.value) for row in self if self.agrees(row) is False)
        return f"The answers differ at {self.option} {', '.join(values)}." if values else ""

    def records(self) -> list[dict[str, Any]]:
        """The rows as dicts, with the value under the option's name, and with `agrees`."""
        records = []
        for row in self:
            fields = attrs.asdict(row, recurse=False)
            records.append({self.option: fields.pop("value"), **fields, "agrees": self.agrees(row)})
        return records

    def to_frame(self) -> pl.DataFrame:
        import polars as pl

        return pl.DataFrame(self.records(), infer_schema_length=None, strict=False)

    def to_csv(self, path: Target = None) -> None:
        """Write the records to a file, or to standard output."""
        import polars as pl

        require_polars()
        rows = [{key: _cell(value) for key, value in row.items()} for row in self.records()]
        write_table(pl.DataFrame(rows, infer_schema_length=None), path, "csv")

    def __repr__(self) -> str:
        columns = _SHOWN | ({"recall": ".1%"} if any(row.approximate for row in self) else {})
        cells = [[self.option, "composition", "status", *columns]]
        for row in self:
            figures = [(getattr(row, field), style) for field, style in columns.items()]
            status = "differs" if self.agrees(row) is False else row.status
            shown = ["" if figure is None else format(figure, style) for figure, style in figures]
            cells.append([str(row.value), row.composition, status, *shown])
        return aligned(cells)

    def plot(self, path: str | os.PathLike[str] | None = None) -> Figure:
        """Draw time, memory and candidates, and save the figure if a path is given."""
        figure = new_figure(path, figsize=(13, 4))
        for axes, field in zip(figure.subplots(1, len(_AXES)), _AXES, strict=True):
            self.draw(axes, field)
        add_legend(figure)
        if path is not None:
            with whole(path) as file:
                figure.savefig(file, format=Path(path).suffix[1:].lower())
        return figure

    def draw(self, axes: Axes, field: str = "seconds") -> None:
        """Draw one field of the rows on these axes, with the number of patterns at each value."""
        values = list(dict.fromkeys(str(row.value) for row in self))
        for number, label in enumerate(dict.fromkeys(row.composition for row in self)):
            rows = [row for row in self if row.composition == label]
            places = [values.index(str(row.value)) for row in rows]
            heights = [getattr(row, field) or math.nan for row in rows]
            late = [at for at, row in enumerate(rows) if row.status == "time-out"]
            ended = [at for at in range(len(rows)) if at not in late]
            marker = _MARKERS[number % len(_MARKERS)]
            (line,) = axes.plot(places, heights, marker=marker, markevery=ended, label=_text(label))
            axes.plot(
                places, heights, "^", markevery=late, color=line.get_color(), mfc="white", ms=9
            )
        found = {str(row.value): f"{row.patterns:,}" for row in self if self.agrees(row)}
        top = axes.secondary_xaxis("top")
        top.set_xticks(range(len(values)), [found.get(value, "") for value in values], size="small")
        top.set_xlabel("patterns", size="small")
        axes.set_xticks(range(len(values)), map(_text, values))
        axes.set(xlabel=_text(self.option), ylabel=_AXES.get(field, field))
        if field == "seconds" and any(row.status == "time-out" for row in self):
            axes.plot([], [], "^", color="grey", mfc="white", ms=9, label="time-out")
        if field == "megabytes":
            axes.set_ylim(0, 1.1 * max((row.megabytes or 1 for row in self), default=1))
        elif any(getattr(row, field) for row in self):
            axes.set_yscale("log")
        axes.grid(alpha=0.25)


def new_figure(path: str | os.PathLike[str] | None, **options: Any) -> Figure:
    """An empty figure, unless Matplotlib is missing or cannot write this path's format."""
    figure = extra("matplotlib.figure", "plot").Figure(layout="constrained", **options)
    formats = figure.canvas.get_supported_filetypes()
    if path is not None and Path(path).suffix[1:].lower() not in formats:
        raise OptionError(f"{path}'s suffix names no picture format. Use .svg, .png or .pdf.")
    return figure


def add_legend(figure: Figure) -> None:
    """One legend below all the axes."""
    lines = {line.get_label(): line for axes in figure.axes for line in axes.get_lines()}
    shown = [line for label, line in lines.items() if not str(label).startswith("_")]
    figure.legend(handles=shown, loc="outside lower center", ncols=4, frameon=False)


def _cell(value: Any) -> str | None:
    """A value as text, with six digits of a float."""
    if value in (None, ""):
        return None
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def _text(label: str) -> str:
    """Text that Matplotlib will neither take for mathematics nor hide."""
    return " " * label.startswith("_") + label.replace("$", r"\$")
