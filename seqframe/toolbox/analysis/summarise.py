"""`summarise`: the few patterns that say what is typical. The plugin `summary` finds them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack

import attrs

from seqframe.api.mining import SearchKeywords, mine
from seqframe.engine.threshold import MinSupport
from seqframe.errors import OptionError, Stopped
from seqframe.registry.keywords import takes
from seqframe.toolbox.pace import Pace

if TYPE_CHECKING:
    from seqframe.api.plan import Plan
    from seqframe.reading.sources import Data
    from seqframe.results.patterns import Patterns
    from seqframe.results.statistics import Statistics

_CONDENSED = "a summary already leaves out what repeats another pattern"
_TOP = "top says how long a summary may be"
_OWN_SEARCH = "a summary has a search of its own"
# The keywords of `mine` that a summary refuses, and why.
REFUSED = {
    "closed": _CONDENSED,
    "maximal": _CONDENSED,
    "minimal": _CONDENSED,
    "top_k": _TOP,
    "max_patterns": _TOP,
    "algorithm": _OWN_SEARCH,
    "non_generators": _OWN_SEARCH,
    "client": "a summary is made on one machine",
}


@takes(SearchKeywords)
def summarise(
    data: Data,
    top: int = 20,
    *,
    min_support: MinSupport = None,
    **keywords: Unpack[SearchKeywords],
) -> Patterns:
    """The patterns that best describe the data, each explaining what the earlier ones do not.

    Counts are those that `mine` gives. The measure `gain` is the number of bits by which a pattern
    shortens a description of the data. The list ends when nothing more gains, so noise gives none.
    It refuses `closed`, `maximal`, `minimal`, `top_k`, `max_patterns`, `algorithm`,
    `non_generators` and `client`.

    Parameters
    ----------
    data
        A `Database`, nested lists, a path or a DataFrame.
    top
        The most patterns to list.
    min_support
        None is needed. If one is given, rarer patterns are passed over.

    Examples
    --------
    >>> visits = [["soup", "tea", "cake"], ["tea", "cake", "pie"], ["pie"], ["soup"]] * 10
    >>> str(seqframe.summarise(visits)[0])
    '<tea cake>'
    """
    options: dict[str, Any] = dict(keywords)
    for keyword, reason in REFUSED.items():
        if options.pop(keyword, None) not in (None, False):
            raise OptionError(f"summarise takes no {keyword}, because {reason}. Leave it out.")
    on_start = options.pop("on_start", None)

    def start(plan: Plan) -> None:
        pace = _PatternPace(seconds=plan.run.budget.seconds, remedy="give less data")
        pace.progress.begin("patterns", top)
        plan.run.budget = pace
        if on_start:
            on_start(plan)

    try:
        summary = "summary", {"top": top}
        return mine(data, min_support, algorithm=summary, on_start=start, **options)
    except Stopped as stop:
        if stop.partial is not None:
            as_found = stop.partial[stop.partial.nodes.argsort()]
            stop.partial = attrs.evolve(as_found, ordered=True, by=None, approximate=False)
        raise


@attrs.define
class _PatternPace(Pace):
    """A pace whose rounds are the patterns that one run has reported."""

    def check(self, statistics: Statistics, size: int = 0) -> None:
        self.progress.done = statistics.total.reported
        super().check(statistics, size)
