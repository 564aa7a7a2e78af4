"""Support in each group of sequences, and how sharply it differs."""

# `takes` reads the annotations of `ContrastKeywords`, so they are not postponed.

import logging
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, Unpack

import numpy as np
import polars as pl

from seqframe.api.data import as_database, keeping, take_reading
from seqframe.api.mining import compose
from seqframe.arrays import Array
from seqframe.database import Database, sequence_values
from seqframe.database.clock import Duration
from seqframe.errors import OptionError
from seqframe.reading.keywords import SourceKeywords
from seqframe.registry.keywords import takes
from seqframe.registry.options import LookupKeywords, QuestionKeywords, ThreadKeywords
from seqframe.results.frames import shares, spelt
from seqframe.results.patterns import Patterns
from seqframe.toolbox.analysis.chance import replay
from seqframe.toolbox.analysis.chance.rounds import Rounds
from seqframe.toolbox.analysis.finding.lookup import GivenPatterns, Lookup, inputs
from seqframe.toolbox.analysis.groups.differences import differences
from seqframe.toolbox.analysis.groups.grouping import Grouping, Tally
from seqframe.toolbox.analysis.groups.labels import labels_of
from seqframe.toolbox.analysis.groups.regrouping import p_values_of
from seqframe.toolbox.pace import Pace

if TYPE_CHECKING:
    from narwhals.typing import IntoFrame

    from seqframe.reading.sources import Data

Groups: TypeAlias = "Mapping[Any, Any] | Iterable[Any] | str | os.PathLike[str] | IntoFrame"

_FAR_LONGER = 1.5

log = logging.getLogger("seqframe")


class ContrastKeywords(QuestionKeywords, ThreadKeywords, SourceKeywords, total=False):
    """The keywords of a question and of `read`. Three of them mean more in a contrast."""

    group: Annotated[  # type: ignore[misc]
        "str | Groups | None",
        "The data's column of labels. With a table of `groups` it is that table's, by default the "
        "one named group, or the only other.",
    ]
    target: Annotated[  # type: ignore[misc]
        object, "The group to set against the others, by default each in turn."
    ]
    sequence: Annotated[  # type: ignore[misc]
        str | None, "The column of ids: in the table of `groups`, or without one in the data."
    ]


@takes(ContrastKeywords)
def contrast(
    patterns: "GivenPatterns | Data | None" = None,
    data: "Data | None" = None,
    groups: "Groups | None" = None,
    *,
    shuffles: int = 99,
    seed: int = 0,
    time_limit: Duration | None = None,
    **keywords: Unpack[ContrastKeywords],
) -> pl.DataFrame:
    """Patterns with their count and support in each group, the largest `difference` first.

    `difference` and `ratio` set the support in one group against that in all the others together.
    Where the groups mean nothing, the chance that any row has a `p_value` of 0.05 or less is at
    most 5%. It is null if the search that chose the patterns cannot be run again.

    With no patterns, as in `contrast(data, group="outcome")`, it searches under `mine`'s
    constraints for those that set a group apart, and gives each difference once.

    Parameters
    ----------
    patterns, data
        As for `count`.
    groups
        A mapping or a pandas Series from a sequence's id to its label, a list with a label for each
        sequence, or a table. It is not needed if `group` names a column of the data.
    shuffles
        How often the groups are shuffled among the sequences. 0 leaves `p_value` out.
    seed
        One seed gives one answer.
    time_limit
        Raise `Stopped` after this many seconds, or a duration as '5m'.

    Examples
    --------
    >>> visits, groups = [["a", "b"], ["b", "a"]] * 10, ["ill", "well"] * 10
    >>> seqframe.contrast("a -> b", visits, groups).select("group", "difference").rows()
    [('ill', 1.0)]
    >>> seqframe.contrast(data=visits, groups=groups).select("pattern", "group", "p_value").rows()
    [('<a b>', 'ill', 0.01), ('<b a>', 'well', 0.01)]
    """
    pace = Pace.start(time_limit, "give fewer shuffles, fewer patterns or a max_length")
    given: Any = replay.listed_once(patterns)
    if data is None:
        given, data = None, given
    options = {key: replay.listed_once(each) for key, each in keywords.items() if each is not None}
    group, target = options.pop("group", None), options.pop("target", None)
    if groups is None and not isinstance(group, str):
        groups, group = group, None  # As in `mine`, it may be the labels themselves.
    if data is None or (groups is None and group is None):
        raise OptionError(
            "A contrast needs data and its groups. Name the column of labels with group= "
            "(--group), or give them as groups= (--groups)."
        )
    ids = None if groups is None else options.pop("sequence", None)
    reading = take_reading(options)
    if groups is None and not isinstance(data, Database | list | tuple):
        reading = keeping([group], reading)
    threads = options.get("threads")

    if given is None:
        engine = compose(**{key: value for key, value in options.items() if key != "threads"})
        database = as_database(data, columns=engine.columns, options=reading)
    else:
        _refuse_search(options)
        found, database = inputs(given, data, options, reading)
    rounds = Rounds.of(shuffles, seed, pace, database, threads)
    if groups is None:
        labels = [*map(str, sequence_values(database, group, "group").tolist())]
    else:
        labels = labels_of(database, groups, group, ids)
    grouping = Grouping.of(labels, target)
    _mention_lengths(database, grouping)

    if given is None:
        found, chosen, p_values = differences(engine, database, grouping, rounds, threads)
        tally = Tally.of(Lookup.start(found, database, {"threads": threads}, pace), grouping)
        return _table(found, tally, grouping, chosen, p_values)
    if shuffles:
        database = replay.with_search_columns(found, data, database, options, reading, grouped=True)
    lookup = Lookup.start(found, database, options, pace)
    tally = Tally.of(lookup, grouping)
    chosen = tally.highest(grouping)
    p_values = p_values_of(given, lookup, grouping, chosen, rounds) if shuffles else None
    return _table(found, tally, grouping, chosen, p_values)


def _mention_lengths(database: Database, grouping: Grouping) -> None:
    """Longer sequences hold more of everything, which is easily taken for a finding."""
    lengths = np.diff(database.sequence_starts)
    sizes, events = np.bincount(grouping.member), np.bincount(grouping.member, lengths)
    inside, outside = events / sizes, (events.sum() - events) / (sizes.sum() - sizes)
    for group in np.flatnonzero(inside > _FAR_LONGER * outside)[:1]:
        log.warning(
            "The sequences of %r have %.1f events on average, and the others %.1f, so most "
            "patterns are commoner there for that alone. To compare equal starts, use `prepare "
            "--first-events N --ongoing`.",
            grouping.labels[group],
            inside[group],
            outside[group],
        )


def _refuse_search(keywords: Mapping[str, Any]) -> None:
    of_a_search = QuestionKeywords.__annotations__.keys() - LookupKeywords.__annotations__.keys()
    for keyword in keywords.keys() & of_a_search:
        raise OptionError(
            f"{keyword} guides a search, but patterns are given. Leave out one or the other."
        )


def _table(
    patterns: Patterns, tally: Tally, grouping: Grouping, chosen: Array, p_values: Array | None
) -> pl.DataFrame:
    """`chosen` is the group that each pattern's row sets against the others."""
    counts, baselines = tally.counts.astype(float), tally.baselines
    own = counts[chosen, np.arange(len(patterns))]
    inside = shares(own, baselines[chosen])
    outside = shares(counts.sum(axis=0) - own, baselines.sum() - baselines[chosen])
    columns = {
        "pattern": spelt(patterns),
        "group": pl.Series(grouping.labels, dtype=pl.String).gather(chosen),
        "difference": inside - outside,
        "ratio": (inside / outside).fill_nan(None),
    }
    for label, own, baseline in zip(grouping.labels, tally.counts, baselines, strict=True):
        columns[f"count_{label}"] = pl.Series(own)
        columns[f"support_{label}"] = shares(own, baseline)
    if p_values is not None:
        columns["p_value"] = pl.Series(p_values, nan_to_null=True)
    return pl.DataFrame(columns).sort(
        "difference", descending=True, nulls_last=True, maintain_order=True
    )
