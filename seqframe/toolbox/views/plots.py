"""Plots with Matplotlib. Each returns its axes: save it with `axes.figure.savefig(path)`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from seqframe.batch import CODE
from seqframe.database.clock import SECONDS
from seqframe.errors import OptionError
from seqframe.notation import ARROWS, phrase, printable
from seqframe.registry.keywords import takes
from seqframe.registry.options import LookupKeywords
from seqframe.results.numbers import in_brief, with_commas
from seqframe.results.patterns import Pattern, Patterns
from seqframe.toolbox.analysis.finding.lookup import GivenPatterns, Lookup
from seqframe.toolbox.analysis.finding.matches import ids_of, occurrences
from seqframe.toolbox.extras import extra
from seqframe.toolbox.times import times_of
from seqframe.toolbox.views.labels import shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from seqframe.reading.sources import Data

_WIDEST_LABEL = 70
_MARKERS = "oDs^vP*X"


def plot_top(patterns: Patterns, top: int = 20, *, axes: Axes | None = None) -> Axes:
    """A bar for each of the `top` patterns: its count, or the measure `by` which it is ranked.

    Parameters
    ----------
    patterns
        A result.
    top
        How many patterns to show.
    axes
        Where to draw, by default in a new figure.

    Examples
    --------
    >>> axes = seqframe.plot_top(seqframe.mine([["a", "b"]], 1))
    >>> axes.figure.savefig("top.png")
    """
    shown = list(patterns.in_order()[:top])
    axes = _axes(axes, len(shown))
    by = patterns.by
    lengths = np.array([each.count if by is None else each.measures[by] for each in shown], float)
    longest = np.abs(lengths[np.isfinite(lengths)]).max(initial=0) or 1
    bars = axes.barh(range(len(shown)), lengths.clip(-longest, longest))
    axes.bar_label(bars, [*map(_figures, shown)], padding=3)
    _name_rows(axes, [ARROWS.show(pattern.elements) for pattern in shown])
    title = f"{len(shown):,} of {len(patterns):,} patterns"
    axes.set_title(f"{title} of a partial result" if patterns.partial else title)
    axes.set_xlabel(_label(printable(by or "count")))
    axes.locator_params(axis="x", integer=by is None and not patterns.fractional)
    axes.margins(x=0.25 + 0.35 * len(patterns.measures))
    return axes


def _figures(pattern: Pattern) -> str:
    share = "" if pattern.support is None else f" ({pattern.support:.1%})"
    measures = [f"{_label(printable(name))} {in_brief(x)}" for name, x in pattern.measures.items()]
    return ", ".join([with_commas(pattern.count) + share, *measures])


@takes(LookupKeywords)
def plot_timelines(
    pattern: GivenPatterns,
    data: Data,
    top: int = 20,
    *,
    align: bool = True,
    axes: Axes | None = None,
    **keywords: Unpack[LookupKeywords],
) -> Axes:
    """The first sequences that hold one pattern, with their events and its earliest occurrence.

    Parameters
    ----------
    pattern
        One pattern. Pass `patterns[i : i + 1]` to keep a result's timing and taxonomy.
    data
        A `Database`, nested lists, a path or a DataFrame.
    top
        How many sequences to show.
    align
        Start each occurrence at 0, among the events near it. Otherwise whole sequences lie at their
        own times.
    axes
        Where to draw, by default in a new figure.

    Examples
    --------
    >>> axes = seqframe.plot_timelines("a -> c", [["a", "b", "c"], ["a", "c"]])
    >>> axes.figure.savefig("timelines.png")
    """
    lookup = Lookup.of_places(pattern, data, keywords)
    if len(lookup.patterns) != 1:
        raise OptionError(
            f"A plot shows one pattern, not {len(lookup.patterns):,}. Use [i : i + 1]."
        )
    database, codes = lookup.run.database, lookup.known.flat()[1] & CODE
    found = occurrences(lookup, 1)[1].reshape(-1, max(1, len(codes)))
    shown = found[:top]
    sequences = database.sequence_of[shown[:, 0]]
    axes = _axes(axes, len(shown))

    tick = database.clock.tick / (SECONDS["h"] if database.clock.datetimes else 1)

    def place(events: Any, occurrence: Any) -> Any:
        if align:
            return (database.times[events] - database.times[occurrence].min()) * float(tick)
        times = times_of(database, events)
        return (times if database.clock.datetimes else times.cast(float)).to_numpy()

    marked = np.array([place(events, events) for events in shown]).reshape(shown.shape)
    for row, (sequence, events) in enumerate(zip(sequences, shown, strict=True)):
        times = place(np.arange(*database.sequence_starts[sequence : sequence + 2]), events)
        axes.plot(times, np.full(len(times), row), "|-", color="0.7", linewidth=0.5)
        axes.plot(marked[row], np.full(len(events), row), color="0.2", linewidth=2)
    items, handles = list(dict.fromkeys(codes.tolist())), []
    for number, code in enumerate(items):
        times = marked[:, codes == code]
        rows = np.indices(times.shape)[0] + 0.4 * ((number + 0.5) / len(items) - 0.5)
        marker = _MARKERS[number % len(_MARKERS)]
        handles += axes.plot(times.ravel(), rows.ravel(), marker, color=f"C{number}")
    if handles:
        names = _labels([phrase(database.names[code]) for code in items])
        axes.legend(handles, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    if align:
        reach = marked.max(initial=0) or 1
        axes.set_xlim(-reach / 2, 1.5 * reach)
        axes.set_xlabel(f"{'hours' if database.clock.datetimes else 'time'} from the start")
    elif database.clock.datetimes and len(shown):
        dates = extra("matplotlib.dates", "plot")
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(axes.xaxis.get_major_locator()))
    _name_rows(axes, [printable(str(name)) for name in ids_of(database).gather(sequences)])
    title = _label(ARROWS.show(lookup.patterns[0].elements))
    axes.set_title(f"{title}\n{len(shown):,} of the {len(found):,} sequences that hold it")
    axes.set_ylabel("sequence")
    return axes


def _axes(axes: Any, rows: int) -> Axes:
    if axes is None:
        pyplot = extra("matplotlib.pyplot", "plot")
        _, axes = pyplot.subplots(figsize=(10, 1.6 + 0.3 * rows), layout="constrained")
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _name_rows(axes: Any, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), _labels(names))
    axes.set_ylim(max(1, len(names)) - 0.4, -0.6)


def _labels(texts: list[str]) -> list[str]:
    """Short enough to fit, still told from each other, and never a formula."""
    return [text.replace("$", r"\$") for text in shortened(texts, _WIDEST_LABEL)]


def _label(text: str) -> str:
    return _labels([text])[0]
