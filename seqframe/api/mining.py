"""`mine`, `stream` and `explain`: an engine composed from keywords."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Unpack

from seqframe.api.composition import Engine, EngineKeywords
from seqframe.api.data import as_database, take_reading
from seqframe.engine.threshold import MinSupport
from seqframe.reading.keywords import SourceKeywords
from seqframe.registry.config import with_grouping_of
from seqframe.registry.keywords import listed, takes
from seqframe.registry.options import MineKeywords, QuestionKeywords, plugins_for

if TYPE_CHECKING:
    from seqframe.reading.sources import Data
    from seqframe.results.patterns import Patterns


class SearchKeywords(MineKeywords, SourceKeywords, total=False):
    """The keywords of a question and its run, and those of `read` for the data."""


class ExplainKeywords(QuestionKeywords, SourceKeywords, total=False):
    """The keywords of a question, and those of `read` for the data."""


@takes(SearchKeywords)
def mine(
    data: Data, min_support: MinSupport = None, **keywords: Unpack[SearchKeywords]
) -> Patterns:
    """Every frequent pattern, the commonest first.

    Parameters
    ----------
    data
        A `Database`, nested lists, a path or a DataFrame.
    min_support
        A count (20) or a share (0.05 or "5%").

    Examples
    --------
    >>> visits = [["tea", "cake"], ["tea", "soup", "cake"], ["soup"]]
    >>> [(str(pattern), pattern.count) for pattern in seqframe.mine(visits, 2, min_length=2)]
    [('<tea cake>', 2)]
    """
    question, run = _split(keywords)
    return compose(**question).mine(data, min_support, **run)


@takes(SearchKeywords)
def stream(
    data: Data, min_support: MinSupport = None, **keywords: Unpack[SearchKeywords]
) -> Iterator[Patterns]:
    """What `mine` finds, in unordered batches and in memory that does not grow with the answer.

    Parameters
    ----------
    data, min_support
        As for `mine`.

    Examples
    --------
    >>> sum(len(batch) for batch in seqframe.stream([["a", "b", "c"]], 1))
    7
    """
    question, run = _split(keywords)
    return compose(**question).stream(data, min_support, **run)


@takes(ExplainKeywords)
def explain(
    data: Data | None = None, min_support: MinSupport = None, **keywords: Unpack[ExplainKeywords]
) -> str:
    """What `mine` would run for these arguments, and why.

    Parameters
    ----------
    data, min_support
        As for `mine`, but both may be left out.

    Examples
    --------
    >>> "level-join" in seqframe.explain(algorithm="gsp")
    True
    """
    question: dict[str, Any] = dict(keywords)
    reading = take_reading(question)
    engine = compose(**question)
    if data is not None:
        data = as_database(data, columns=engine.columns, options=reading)
    return engine.explain(data, min_support)


@takes(QuestionKeywords)
def compose(*, min_support: MinSupport = None, **keywords: Unpack[QuestionKeywords]) -> Engine:
    """The engine that `mine` would use for these keywords.

    Parameters
    ----------
    min_support
        The threshold of the runs that give none.

    Examples
    --------
    >>> pairs = seqframe.compose(min_support=1, min_length=2, max_length=2)
    >>> len(pairs.mine([["a", "b", "c"]]))
    3
    """
    without = listed(keywords.get("without"))
    config = keywords.get("config")
    if config is None:
        return Engine(plugins_for(keywords), without, min_support)
    parts = plugins_for(with_grouping_of(config, keywords))
    engine = Engine.from_config(config, parts, without)
    if min_support is not None:
        engine.min_support = min_support
    return engine


def _split(keywords: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keywords that compose the engine, and those that concern one run of it."""
    question = dict(keywords)
    run = {key: question.pop(key) for key in EngineKeywords.__annotations__ if key in question}
    return question, run
