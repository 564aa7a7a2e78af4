"""PrefixSpan (Pei et al., 2001): grow each prefix by the items frequent in its suffixes.

The paper's three steps, and where each is:

1. Scan a prefix's projected database for frequent items: `run.extensions`, which an index answers.
2. Append each to the prefix, and output the pattern: `yield extensions`.
3. Project on each new pattern, and recurse: `yield from _units`. The loop calls the generator again
   with each unit, and the index projects it when it is first asked about.
"""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from seqframe import Extensions, Kept, Proposals, Run, hookimpl
from seqframe.batch import UNIT_WEIGHT

_MOST_STEPS = 7 << 18  # about how many items all the extensions of one unit of work may hold
_MOST_BRANCHES = 4096
_PATTERNS_PER_GROWTH = 5_000  # each time that this many more are found, units grow
_UNITS_PER_THREAD = 3  # for each thread after the first
_MOST_GROWTH = 14
_MOST_GROWTH_UNDER_GAP = 6  # There a unit's projections do not shrink, and outgrow the caches.


@attrs.frozen
class PrefixSpan:
    """Pattern growth in projected databases."""

    @hookimpl
    def choose_parts(self) -> list[str]:
        return ["prefix-growth", "projection"]


@attrs.frozen
class PrefixGrowth:
    """Extend each prefix by the items that are frequent in its projected database."""

    thread_safe = True
    joins = None  # No pattern is kept as another's join partner.

    @hookimpl
    def generate_candidates(self, run: Run, kept: Kept) -> Proposals:
        extensions = run.extensions(kept)
        survivors = yield extensions
        prefixes = survivors.growing()
        if len(prefixes):
            yield from _units(run, kept, extensions, prefixes)


def _units(run: Run, parents: Kept, extensions: Extensions, prefixes: Kept) -> Iterator[Kept]:
    """The new prefixes, in units of about equal work."""
    work = None
    if extensions.weigh is not None:
        work = extensions.weigh(prefixes)
        work = work // _growth(run, int(work[-1] - work[0]))

    # Where patterns branch widely, memory limits a unit. The deeper it is, the more wait above it.
    mean_sequence = len(run.database.items) // len(run.database)
    branches = max(1, min(len(prefixes) // len(parents), mean_sequence, _MOST_BRANCHES))
    held = (branches - 0.5) * (prefixes.patterns.size + 1)  # A lone extension leaves none waiting.
    most_rows = max(1, int(_MOST_STEPS / held))
    for unit in prefixes.split(work):
        if len(unit) <= most_rows:
            yield unit
        else:
            yield from (unit[row : row + most_rows] for row in range(0, len(unit), most_rows))


def _growth(run: Run, work: int) -> int:
    """How many times the usual size a unit gets.

    Large units spend less on hooks, but every thread needs some. Once a run has found many
    patterns, enough units are usually waiting.
    """
    shares = 1 + _UNITS_PER_THREAD * (run.threads - 1)
    shared = work // (shares * UNIT_WEIGHT) + 1
    grown = 2 + run.statistics.total.frequent // _PATTERNS_PER_GROWTH
    most = _MOST_GROWTH if run.timing.max_gap is None else _MOST_GROWTH_UNDER_GAP
    if idle := run.idle_threads:
        most = min(most, work // ((idle + 1) * UNIT_WEIGHT) + 1)
    return min(max(shared, grown), most)
