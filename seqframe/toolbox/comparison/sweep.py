"""Run every composition at every value of an option."""

from __future__ import annotations

import hashlib
import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from statistics import median
from typing import TYPE_CHECKING, Any, TypeAlias

from seqframe.api.composition import as_database
from seqframe.api.mining import compose, mine
from seqframe.database import Database
from seqframe.database.clock import Duration
from seqframe.engine.budget import positive, to_seconds
from seqframe.errors import Interrupted, OptionError
from seqframe.registry import resolving as parts
from seqframe.toolbox.comparison.stopwatch import Measurement, Stopwatch, Task
from seqframe.toolbox.comparison.table import Comparison, Row

if TYPE_CHECKING:
    from seqframe.results.patterns import Patterns

Keywords: TypeAlias = dict[str, Any]
Composition: TypeAlias = str | Mapping[str, Any]  # an algorithm's name, or keywords of `mine`

_ADDED = ("use", "without")  # keywords whose values add up
_ROWS_AT_ONCE = 1 << 18


def compare(
    data: Any,
    compositions: Iterable[Composition] | Mapping[str, Composition],
    sweep: Mapping[str, Iterable[Any]] | None = None,
    *,
    repeats: int = 3,
    time_limit: Duration | None = 60,
    on_row: Callable[[Row], None] | None = None,
    **shared: Any,
) -> Comparison:
    """Time compositions over a sweep: `compare(db, ["gsp", "spade"], {"min_support": [9, 5]})`.

    A composition is an algorithm's name or keywords of `mine`; give a mapping to label them. The
    option swept is a keyword of `mine`, or `plugin.option`. `shared` keywords go to every run.
    Each row is measured in a process of its own, and a run past `time_limit` is a row too.
    """
    labelled = _labelled(compositions)
    option, values = _swept(sweep) if sweep else ("min_support", [shared.pop("min_support", None)])
    if sweep and option not in _ADDED and any(option in k for k in (shared, *labelled.values())):
        raise OptionError(f"{option} is swept and also fixed. Leave one out.")
    repeats, limit = positive(repeats, "repeats") or 1, to_seconds(time_limit)
    database = as_database(data)
    cells = [
        (value, label, _with_value(_merged(shared, keywords), option, value))
        for value in values
        for label, keywords in labelled.items()
    ]
    for *_, keywords in cells:  # refuse a mistake now, and not after hours
        _check(database, **keywords)

    rows: list[Row] = []
    try:
        for value, label, keywords in cells:
            with Stopwatch() as stopwatch:
                measurement = stopwatch.measure(partial(_task, database, keywords), repeats, limit)
            rows.append(_row(value, label, measurement, limit))
            if on_row:
                on_row(rows[-1])
    except KeyboardInterrupt:
        stop = Interrupted("Stopped by Ctrl-C.")
        stop.partial = Comparison(option, tuple(rows))
        raise stop from None
    comparison = Comparison(option, tuple(rows))
    if comparison.disagreement:
        warnings.warn(comparison.disagreement, stacklevel=2)
    return comparison


def _labelled(given: Iterable[Composition] | Mapping[str, Composition]) -> dict[str, Keywords]:
    labelled: dict[str, Keywords] = {}
    for each in [given] if isinstance(given, str) else given:
        composition = given[str(each)] if isinstance(given, Mapping) else each
        keywords = (
            dict(composition) if isinstance(composition, Mapping) else {"algorithm": composition}
        )
        label = str(each) if isinstance(given, Mapping) else _label(keywords)
        if label in labelled:
            raise OptionError(f"The composition {label!r} is given twice. Leave one out.")
        labelled[label] = keywords
    if not labelled:
        raise OptionError("There is nothing to compare. Name one composition or more.")
    return labelled


def _label(keywords: Keywords) -> str:
    words = [
        str(each) if key == "algorithm" else key if each is True else f"{key}={each}"
        for key, value in sorted(keywords.items(), key=lambda pair: pair[0] != "algorithm")
        for each in _listed(value)
    ]
    return " ".join(words) or "default"


def _swept(sweep: Mapping[str, Iterable[Any]]) -> tuple[str, list[Any]]:
    if isinstance(sweep, Mapping) and len(sweep) == 1:
        ((option, values),) = sweep.items()
        option = option if "." in option else option.replace("-", "_")
        if isinstance(values, Iterable) and not isinstance(values, str) and (values := [*values]):
            return option, values
    raise OptionError('sweep takes one option with its values, as in {"min_support": [20, 10]}.')


def _merged(shared: Keywords, own: Keywords) -> Keywords:
    """A composition's keywords replace the shared ones, but parts add up."""
    both = {k: _listed(shared.get(k, ())) + _listed(own.get(k, ())) for k in _ADDED}
    return {**shared, **own, **both}


def _with_value(keywords: Keywords, option: str, value: Any) -> Keywords:
    """The keywords with the swept option set. `plugin.option` keeps the plugin's other options."""
    plugin, dot, field = option.rpartition(".")
    if not dot:
        swept = {} if value is None else {option: value}
        return _merged(swept, keywords)
    use, options = [], {}
    for spec in keywords["use"]:
        if isinstance(spec, str) and parts.parse(spec)[0] == plugin:
            options = parts.parse(spec)[1]
        else:
            use.append(spec)
    return {**keywords, "use": [*use, (plugin, {**options, field: value})]}


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _check(
    database: Database, threads: Any = None, max_patterns: Any = None, **keywords: Any
) -> None:
    compose(**keywords).plan(database, threads=threads, max_patterns=max_patterns)


def _task(database: Database, keywords: Keywords) -> Task:
    return Task(partial(mine, database, **keywords), _summarise)


def _summarise(patterns: Patterns) -> Keywords:
    """The fields of a row that come from the answer."""
    digest = hashlib.sha256()
    for low in range(0, len(patterns), _ROWS_AT_ONCE):
        some = patterns[low : low + _ROWS_AT_ONCE]
        for array in (*some.flat(), some.counts):
            digest.update(array.astype("<i8").tobytes())
    assert patterns.statistics is not None
    total = patterns.statistics.total
    counts = {"patterns": len(patterns), "generated": total.generated, "counted": total.counted}
    return {**counts, "answer": digest.hexdigest()[:16]}


def _row(value: Any, label: str, measurement: Measurement, limit: float | None) -> Row:
    status, times = measurement.status, measurement.seconds
    if measurement.memory is None:
        seconds = limit if status == "time-out" else None
        return Row(value, label, status, seconds, message=measurement.message)
    megabytes = measurement.memory / 1e6
    return Row(
        value,
        label,
        status,
        median(times),
        min(times),
        max(times),
        megabytes,
        **measurement.summary,
    )
