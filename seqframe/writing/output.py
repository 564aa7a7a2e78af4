"""`write`: patterns to a file, through the plugin of its format."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from seqframe.errors import OptionError, suggest
from seqframe.registry import discovery
from seqframe.writing.files import Target, is_partial, is_stream, whole

if TYPE_CHECKING:
    from seqframe.engine.part import Part
    from seqframe.results.patterns import Patterns

ON_A_TERMINAL = 30  # the rows that a table shows there

_PREFIX = "to-"
_DEFAULT = "table"
_SAY_PARTIAL = ("table", "parquet", "seqframe")  # the other formats have no place to say it
_SUFFIXES = {"": _DEFAULT, "txt": _DEFAULT, "out": _DEFAULT, "ndjson": "jsonl", "pq": "parquet"}


def format_of(path: Target, format: str | None = None) -> str:
    """The format that is asked for, or else the one that the path's suffix names."""
    if format is not None:
        return format.lower()
    suffix = Path(str(path or "").removesuffix(".partial")).suffix[1:].lower()
    return _SUFFIXES.get(suffix, suffix)


def writer_for(path: Target, format: str | None = None) -> Part:
    """The plugin that writes this file. It may be given options: `NAME:key=value`."""
    from seqframe.registry.resolving import resolve

    known = [n.removeprefix(_PREFIX) for n in discovery.installed() if n.startswith(_PREFIX)]
    name, colon, options = (format or "").partition(":")
    name = format_of(path, name or None)
    if name not in known:
        if format is None and is_stream(path):
            return resolve(_PREFIX + _DEFAULT)
        problem = f"There is no format {name!r}" if format else f"{path}'s suffix names no format"
        raise OptionError(
            f"{problem}.{suggest(name, known)} Give --to (format=) one of {', '.join(known)}."
        )
    return resolve(_PREFIX + name + colon + options)


def hides_partial(path: Target, format: str | None = None) -> bool:
    """Whether a partial result in this file would pass as whole."""
    if is_stream(path) or is_partial(path):
        return False
    return format_of(path, format).partition(":")[0] not in _SAY_PARTIAL


def write(
    patterns: Patterns | Iterable[Patterns], path: Target = None, format: str | None = None
) -> None:
    """Write a result, or the batches of `seqframe.stream`, to a file or to standard output.

    The file is whole or absent. If the batches stop early, those before go to `FILE.partial`.
    """
    from seqframe.engine.wiring import connect
    from seqframe.results.patterns import Patterns

    part = writer_for(path, format)
    failures: list[BaseException] = []
    partial = False

    def batches() -> Iterator[Patterns]:
        """Ends normally whatever the source raises, so that the plugin finishes its file.

        It then ends with an empty batch that is partial.
        """
        nonlocal partial
        last = Patterns.from_elements([])
        try:
            for batch in [patterns] if isinstance(patterns, Patterns) else patterns:
                if not isinstance(batch, Patterns):
                    raise OptionError(
                        f"write takes Patterns or batches of them, not {type(batch).__name__}. "
                        "Select rows with a slice or a mask, as in patterns[:10]."
                    )
                partial |= batch.partial
                last = batch
                yield batch
        except (Exception, KeyboardInterrupt) as error:
            failures.append(error)
            yield attrs.evolve(last[:0], partial=True)

    with whole(path, keep_partial=True) as file:
        with part.blamed("write_patterns"):
            try:
                connect([part]).write_patterns(batches=batches(), file=file)
            except OSError as error:  # the disk's fault, not the plugin's
                failures.append(error)
        if failures:
            raise failures[0]
    if partial and hides_partial(path, format):
        logging.getLogger("seqframe").warning(
            "%s holds a partial result, which its format cannot say. Name it %s.partial.",
            path,
            path,
        )
