"""`mine`, `stream` and `explain`: an engine composed from keywords."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from seqframe.api.composition import Engine
from seqframe.engine.threshold import MinSupport
from seqframe.registry.options import plugins_for

if TYPE_CHECKING:
    from seqframe.results.patterns import Patterns

_RUN_KEYWORDS = ("threads", "max_patterns", "time_limit", "client", "on_start")


def compose(
    *,
    algorithm: Any = None,
    counting: Any = None,
    use: Iterable[Any] = (),
    without: Iterable[str] = (),
    config: Any = None,
    min_support: MinSupport = None,
    **keywords: Any,
) -> Engine:
    """The engine that `mine` would use for these keywords."""
    parts = plugins_for(algorithm, counting, keywords)
    parts += use if isinstance(use, list | tuple) else [use]
    without = [without] if isinstance(without, str) else list(without)
    engine = (
        Engine(parts, without) if config is None else Engine.from_config(config, parts, without)
    )
    if min_support is not None:
        engine.min_support = min_support
    return engine


def mine(data: Any, min_support: MinSupport = None, **keywords: Any) -> Patterns:
    """Every frequent pattern of a `Database`, nested lists, a path or a DataFrame.

    `min_support` is a count (20) or a share (0.05 or "5%"). The keywords are the flags of
    `seqframe mine`, such as `algorithm="gsp"`, `max_gap="2d"`, `use=[MyPruner()]` and `threads=1`.
    """
    limits = _take_limits(keywords)
    return compose(**keywords).mine(data, min_support, **limits)


def stream(data: Any, min_support: MinSupport = None, **keywords: Any) -> Iterator[Patterns]:
    """What `mine` finds, in unordered batches and in memory that does not grow with the answer."""
    limits = _take_limits(keywords)
    return compose(**keywords).stream(data, min_support, **limits)


def explain(data: Any = None, min_support: MinSupport = None, **keywords: Any) -> str:
    """What `mine` would run for these arguments, and why."""
    return compose(**keywords).explain(data, min_support)


def _take_limits(keywords: dict[str, Any]) -> dict[str, Any]:
    return {key: keywords.pop(key) for key in _RUN_KEYWORDS if key in keywords}
