"""`mine` and `explain`: an engine composed from keywords."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from seqframe.composition import Engine
from seqframe.options import plugins_for
from seqframe.threshold import MinSupport

if TYPE_CHECKING:
    from seqframe.patterns import Patterns

RUN_KEYWORDS = ("threads", "max_patterns", "time_limit", "on_start")


def compose(
    *,
    algorithm: Any = None,
    counting: Any = None,
    use: Iterable[Any] = (),
    without: Iterable[str] = (),
    **keywords: Any,
) -> Engine:
    """The engine that `mine` would use for these keywords."""
    extra = use if isinstance(use, list | tuple) else [use]
    return Engine([*plugins_for(algorithm, counting, keywords), *extra], without)


def mine(data: Any, min_support: MinSupport = None, **keywords: Any) -> Patterns:
    """Every frequent pattern of a `Database`, nested lists, a path or a DataFrame.

    `min_support` is a count (20) or a share (0.05 or "5%"). The keywords are the flags of
    `seqframe mine`, such as `algorithm="gsp"`, `max_gap="2d"`, `use=[MyPruner()]` and `threads=1`.
    """
    limits = {key: keywords.pop(key) for key in RUN_KEYWORDS if key in keywords}
    return compose(**keywords).mine(data, min_support, **limits)


def explain(data: Any = None, min_support: MinSupport = None, **keywords: Any) -> str:
    """What `mine` would run for these arguments, and why."""
    return compose(**keywords).explain(data, min_support)
