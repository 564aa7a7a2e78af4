"""Run every composition at every value of an option."""

from __future__ import annotations

import hashlib
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from functools import partial
from statistics import median
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

import attrs
import numpy as np

from seqframe.api.composition import Engine
from seqframe.api.data import as_database, take_reading
from seqframe.api.mining import compose, mine
from seqframe.arrays import Array
from seqframe.database import Database
from seqframe.database.clock import Duration
from seqframe.engine.budget import positive, to_seconds
from seqframe.engine.threshold import MinSupport
from seqframe.errors import Interrupted, OptionError
from seqframe.reading.keywords import SourceKeywords
from seqframe.registry import resolving as parts
from seqframe.registry.keywords import listed, takes
from seqframe.registry.options import QuestionKeywords, ThreadKeywords
from seqframe.toolbox.comparison.stopwatch import Measurement, Stopwatch, Task
from seqframe.toolbox.comparison.table import Comparison, Row

if TYPE_CHECKING:
    from seqframe.reading.sources import Data
    from seqframe.results.patterns import Patterns

Keywords: TypeAlias = dict[str, Any]
Composition: TypeAlias = str | Mapping[str, Any]  # an algorithm's name, or keywords of `mine`

_ADDED = ("use", "without")  # keywords whose values add up
_OF_A_RUN = ("threads", "max_patterns")
_ROWS_AT_ONCE = 1 << 18


class CompareKeywords(QuestionKeywords, ThreadKeywords, SourceKeywords, total=False):
    """The keywords of `mine` that go to every run."""


@takes(CompareKeywords)
def compare(
    data: Data,
    compositions: Iterable[Composition] | Mapping[str, Composition],
    sweep: Mapping[str, Iterable[Any]] | None = None,
    *,
    min_support: MinSupport = None,
    max_patterns: int | None = None,
    repeats: int = 3,
    time_limit: Duration | None = 60,
    on_row: Callable[[Row], None] | None = None,
    **common: Unpack[CompareKeywords],
) -> Comparison:
    """Time compositions over a sweep of one option. Each row is measured in a process of its own.

    The keywords of `mine` that are given here go to every run.

    Parameters
    ----------
    data
        A `Database`, nested lists, a path or a DataFrame.
    compositions
        Algorithms' names or dicts of `mine`'s keywords. Give a mapping to label them.
    sweep
        One keyword of `mine`, or `plugin.option`, with the values to try.
    min_support, max_patterns
        As for `mine`.
    repeats
        How often to time each run.
    time_limit
        A run that takes longer is stopped, and is a row too.
    on_row
        Gets each row as soon as it is measured.

    Examples
    --------
    >>> rows = seqframe.compare([["a", "b"], ["a"]], ["auto"], {"min_support": [2]}, repeats=1)
    >>> [row.patterns for row in rows]
    [1]
    """
    labelled = _labelled(compositions)
    given = {**common, "min_support": min_support, "max_patterns": max_patterns}
    reading = take_reading(given)
    shared = {keyword: value for keyword, value in given.items() if value is not None}
    if sweep:
        option, values = _swept(sweep)
        is_fixed = any(option in keywords for keywords in (shared, *labelled.values()))
        if is_fixed and option not in _ADDED:
            raise OptionError(f"{option} is swept and also fixed. Leave one out.")
    else:
        option, values = "min_support", [shared.pop("min_support", None)]
    repeats, limit = positive(repeats, "repeats") or 1, to_seconds(time_limit)
    cells = [
        (value, label, _with_value(_merged(shared, keywords), option, value))
        for value in values
        for label, keywords in labelled.items()
    ]
    engines = [_engine(**keywords) for *_, keywords in cells]
    columns = [name for engine in engines for name in engine.columns]
    database = as_database(data, columns=columns, options=reading)
    approximate = []
    for engine, (*_, keywords) in zip(engines, cells, strict=True):
        # Refuse a mistake now, and not after hours.
        plan = engine.plan(database, **{key: keywords.get(key) for key in _OF_A_RUN})
        approximate.append(plan.run.approximate)

    rows: list[Row] = []
    found: list[Array | None] = []  # each row's patterns, where a recall is wanted
    try:
        for (value, label, keywords), inexact in zip(cells, approximate, strict=True):
            task = partial(_task, database, keywords, any(approximate))
            with closing(Stopwatch()) as stopwatch:
                measurement = stopwatch.measure(task, repeats, limit)
            found.append((measurement.summary or {}).pop("keys", None))
            rows.append(attrs.evolve(_row(value, label, measurement, limit), approximate=inexact))
            if on_row:
                on_row(rows[-1])
    except KeyboardInterrupt:
        stop = Interrupted("Stopped by Ctrl-C.")
        stop.partial = _with_recall(Comparison(option, tuple(rows)), found)
        raise stop from None
    comparison = _with_recall(Comparison(option, tuple(rows)), found)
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
    words = [str(each) for each in listed(keywords.get("algorithm"))]
    for key, value in keywords.items():
        if key != "algorithm":
            for each in value if isinstance(value, list | tuple) else [value]:
                words.append(key if each is True else f"{key}={each}")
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
    both = {key: listed(shared.get(key)) + listed(own.get(key)) for key in _ADDED}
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


def _engine(**keywords: Any) -> Engine:
    return compose(**{key: value for key, value in keywords.items() if key not in _OF_A_RUN})


def _with_recall(comparison: Comparison, found: list[Array | None]) -> Comparison:
    """With the recall of each approximate row, where the exact rows agree on an answer."""
    pairs = list(zip(comparison, found, strict=False))
    exact = {str(row.value): keys for row, keys in pairs if comparison.agrees(row)}
    rows = []
    for row, keys in pairs:
        due, recall = exact.get(str(row.value)), None
        if row.approximate and keys is not None and due is not None:
            recall = float(np.isin(due, keys).mean()) if len(due) else 1.0
        rows.append(attrs.evolve(row, recall=recall))
    return attrs.evolve(comparison, rows=tuple(rows))


def _task(database: Database, keywords: Keywords, with_keys: bool) -> Task:
    return Task(partial(mine, database, **keywords), partial(_summarise, with_keys=with_keys))


def _keys(patterns: Patterns) -> Array:
    """A number for each pattern with its count. It is the same in every process."""
    digests = (hashlib.sha256(repr((p.elements, p.count)).encode()).digest() for p in patterns)
    return np.frombuffer(b"".join(digest[:8] for digest in digests), np.int64)


def _summarise(patterns: Patterns, with_keys: bool) -> Keywords:
    """The fields of a row that come from the answer, and its patterns' `keys` if wanted."""
    digest = hashlib.sha256()
    for low in range(0, len(patterns), _ROWS_AT_ONCE):
        some = patterns[low : low + _ROWS_AT_ONCE]
        for array in (*some.flat(), some.counts):
            digest.update(array.astype("<f8" if array.dtype.kind == "f" else "<i8").tobytes())
    assert patterns.statistics is not None
    total = patterns.statistics.total
    counts = {"patterns": len(patterns), "generated": total.generated, "counted": total.counted}
    keys = _keys(patterns) if with_keys else None
    return {**counts, "answer": digest.hexdigest()[:16], "keys": keys}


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
