"""Where given patterns occur, and how often."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

import attrs
import numpy as np

from seqframe.arrays import Array, Codes, Counts, offsets
from seqframe.database import Database
from seqframe.database.clock import Duration
from seqframe.engine.records import Holders
from seqframe.engine.roles import in_role
from seqframe.registry.keywords import require_whole, takes
from seqframe.registry.options import LookupKeywords
from seqframe.results.patterns import Patterns
from seqframe.system.forking import require_polars
from seqframe.toolbox.analysis.finding.lookup import GivenPatterns, Lookup
from seqframe.toolbox.extras import extra
from seqframe.toolbox.pace import Pace, Progress
from seqframe.toolbox.times import times_of

if TYPE_CHECKING:
    import polars as pl
    from scipy.sparse import csc_array

    from seqframe.reading.sources import Data

_PATTERNS_AT_ONCE = 1 << 10
_BYTES_PER_EVENT, _BYTES_PER_MATCH = 32, 64  # that it takes to make a frame of matches


@takes(LookupKeywords)
def count(
    patterns: GivenPatterns,
    data: Data,
    *,
    time_limit: Duration | None = None,
    **keywords: Unpack[LookupKeywords],
) -> Patterns:
    """The same patterns in the same order, with their counts and supports in this data.

    A result carries its timing, scheme and taxonomy, and the keywords replace them.

    Parameters
    ----------
    patterns
        A result or its path, one pattern such as "a -> (b + c)", or several.
    data
        A `Database`, nested lists, a path or a DataFrame.
    time_limit
        Raise `Stopped` after this many seconds, or a duration as '5m'.

    Examples
    --------
    >>> seqframe.count(["a -> c"], [["a", "c"], ["a", "b", "c"]], max_gap=1)[0].count
    1
    """
    return Lookup.of(patterns, data, keywords).paced(Pace.start(time_limit)).counted()


@takes(LookupKeywords)
def matrix(
    patterns: GivenPatterns,
    data: Data,
    *,
    time_limit: Duration | None = None,
    **keywords: Unpack[LookupKeywords],
) -> csc_array:
    """A sparse SciPy matrix of sequences by patterns: 1 where the sequence holds the pattern.

    Parameters
    ----------
    patterns, data, time_limit
        As for `count`.

    Examples
    --------
    >>> seqframe.matrix(["a", "a -> b"], [["a", "b"], ["b", "a"]]).toarray().tolist()
    [[1, 1], [1, 0]]
    """
    sparse = extra("scipy.sparse", "sklearn")
    lookup = Lookup.of_places(patterns, data, keywords).paced(Pace.start(time_limit))
    holders = lookup.holders()
    sequences = holders.sequences
    lookup.run.check(sequences.nbytes)
    columns: Array = offsets(lookup.spread(np.diff(holders.starts)))
    if columns[-1] <= np.iinfo(np.int32).max:  # scikit-learn refuses wider indexes
        columns = columns.astype(np.int32)
    shape = len(lookup.run.database), len(lookup.patterns)
    return sparse.csc_array((np.ones(len(sequences), np.int32), sequences, columns), shape)


@takes(LookupKeywords)
def match(
    patterns: GivenPatterns,
    data: Data,
    *,
    per_sequence: int = 1,
    time_limit: Duration | None = None,
    **keywords: Unpack[LookupKeywords],
) -> pl.DataFrame:
    """A row for the earliest occurrence of each pattern in each sequence that holds it.

    The columns are pattern, sequence, start, end, and times: one for each item of the pattern.

    Parameters
    ----------
    patterns, data, time_limit
        As for `count`.
    per_sequence
        List up to this many occurrences, in the order of their times. Under `cdist` and `cminwin`
        they are those that the scheme counts.

    Examples
    --------
    >>> seqframe.match("a -> c", [["a", "b", "c"]])["times"].to_list()
    [[1, 3]]
    """
    import polars as pl

    from seqframe.results.frames import lists, spelt

    require_polars()
    lookup = Lookup.of_places(patterns, data, keywords).paced(Pace.start(time_limit))
    database = lookup.run.database
    rows, events = occurrences(lookup, per_sequence)
    sizes = np.diff(lookup.known.flat()[0])[rows]
    times = lists(times_of(database, events), np.repeat(np.arange(len(rows)), sizes))
    return pl.DataFrame(
        {
            "pattern": spelt(lookup.patterns).gather(lookup.rows[rows]),
            "sequence": ids_of(database).gather(database.sequence_of[events[offsets(sizes)[:-1]]]),
            "start": times.list.min(),
            "end": times.list.max(),
            "times": times,
        }
    )


def occurrences(lookup: Lookup, per_sequence: int) -> tuple[Counts, Codes]:
    """Each occurrence's row in `lookup.known`, and their events laid end to end."""
    require_whole("per_sequence", per_sequence, least=1, most=2**63 - 1)
    (scheme,) = in_role(lookup.run.parts, "counting scheme")
    counted_occurrences = getattr(scheme.plugin, "counted_occurrences", None)
    # Finding the holders is the lesser part of the work, so it does not count as progress.
    holders = attrs.evolve(lookup, progress=Progress()).holders()
    found, events, size = np.zeros(len(lookup.rows), np.int64), [np.zeros(0, np.int32)], 0
    for low in range(0, len(found), _PATTERNS_AT_ONCE):
        rows = slice(low, low + _PATTERNS_AT_ONCE)
        starts, steps = lookup.known[rows].flat()
        some = Holders(holders.starts[low : low + len(starts)], holders.sequences)
        asked = starts, steps, int(per_sequence), some
        if counted_occurrences:
            with scheme.blamed("counted_occurrences"):
                found[rows], own = counted_occurrences(lookup.run, *asked)
        else:
            found[rows], own = lookup.matcher.first_occurrences(*asked)
        events.append(own)
        size += _BYTES_PER_EVENT * len(own) + _BYTES_PER_MATCH * int(found[rows].sum())
        lookup.run.check(size)
        lookup.progress.done += len(starts) - 1
    return np.repeat(np.arange(len(found)), found), np.concatenate(events)


def ids_of(database: Database) -> pl.Series:
    """What the data calls each sequence, or else its number from 0."""
    import polars as pl

    return pl.Series(database.ids, strict=False)
