"""`write`: patterns to a file, through the plugin of its format."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator

import attrs

from seqframe.engine.wiring import connect
from seqframe.errors import OptionError
from seqframe.results.patterns import Patterns
from seqframe.system.forking import require_polars
from seqframe.writing.files import Target, whole
from seqframe.writing.formats import declares, hides_partial, writer_for


def write(
    patterns: Patterns | Iterable[Patterns], path: Target = None, format: str | None = None
) -> None:
    """Write a result to a file or to standard output.

    The file is whole or absent. If the batches stop early, those before go to `FILE.partial`.

    Parameters
    ----------
    patterns
        A result, or the batches of `seqframe.stream`.
    path
        The file. `None` and `"-"` are standard output.
    format
        Such as `"csv"` or `"parquet"`: the name of a `to-FORMAT` plugin, with any options as
        `NAME:key=value`. By default the path's suffix names it, and with none it is a table.

    Examples
    --------
    >>> import seqframe
    >>> patterns = seqframe.mine([["a", "b"], ["a"]], 2)
    >>> seqframe.write(patterns, format="csv")
    pattern,count,support
    "<a>",2,1.0
    """
    part = writer_for(path, format)
    if declares(part, "uses_polars"):
        require_polars()
    failures: list[BaseException] = []
    partial = False

    def batches() -> Iterator[Patterns]:
        """Ends normally whatever the source raises, so that the plugin finishes its file.

        It then ends with an empty batch that is partial.
        """
        nonlocal partial
        last, columns = Patterns.from_elements([]), None
        try:
            for batch in [patterns] if isinstance(patterns, Patterns) else patterns:
                if not isinstance(batch, Patterns):
                    raise OptionError(
                        f"write takes Patterns or batches of them, not {type(batch).__name__}. "
                        "Select rows with a slice or a mask, as in patterns[:10]."
                    )
                own = (batch.fractional, *batch.measures)
                columns = columns or own
                if own != columns:
                    raise OptionError(
                        "These batches differ in their measures or weights. Write each apart."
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
