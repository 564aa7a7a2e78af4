"""Groups of keywords that several functions share, each keyword written once.

A group is a `TypedDict` whose fields are `Annotated[type, meaning]`. Editors and type checkers read
it through `Unpack`, and `takes` shows it to `help`, `inspect.signature` and the reference. The
module that defines a group must not postpone its annotations, since they are read when it loads.
"""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator, Set
from numbers import Integral
from typing import Any, ForwardRef, TypeVar

from seqframe.errors import OptionError

Function = TypeVar("Function", bound=Callable[..., Any])

_AFTER_PARAMETERS = re.compile(r"(?=\n\n(?:Returns|Yields|Raises|Examples)\n---)")


def meanings(group: type) -> dict[str, Any]:
    """Each keyword of a group, with its meaning: a sentence, or what `str` makes one of."""
    return {keyword: hint.__metadata__[0] for keyword, hint in group.__annotations__.items()}


def takes(group: type) -> Callable[[Function], Function]:
    """Put a group's keywords into a function's signature and docstring, in place of its `**`.

    The default of each is None, which is the same as leaving it out.
    """

    def spell_out(function: Any) -> Any:
        signature = inspect.signature(function)
        *parameters, _ = signature.parameters.values()
        described = ""
        for keyword, meaning in meanings(group).items():
            hint = group.__annotations__[keyword].__origin__
            annotation = hint.__forward_arg__ if isinstance(hint, ForwardRef) else hint
            kind = inspect.Parameter.KEYWORD_ONLY
            parameters.append(inspect.Parameter(keyword, kind, default=None, annotation=annotation))
            described += f"\n{keyword}\n    {meaning}"
        function.__signature__ = signature.replace(parameters=parameters)
        docstring = inspect.cleandoc(function.__doc__ or "")
        before, *after = _AFTER_PARAMETERS.split(docstring, maxsplit=1)
        function.__doc__ = "".join([before, described, *after])
        return function

    return spell_out


def listed(given: Any) -> list[Any]:
    """The values of a keyword that takes none, one or several."""
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple | Set | Iterator) else [given]


def require_whole(keyword: str, value: Any, least: int = 0, most: int | None = None) -> None:
    """Refuse a keyword's value unless it is a whole number in this range."""
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not is_whole or value < least or (most is not None and value > most):
        bounds = f"from {least}" if most is None else f"from {least} to {most:,}"
        raise OptionError(f"{keyword} is {value!r}, but it must be a whole number {bounds}.")
