"""What the readers of text files share."""

from __future__ import annotations

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from seqframe.errors import InputError, OptionError

_HEAD = 1 << 16


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """A binary file, unpacked if its name ends in .gz. Failures become `InputError`."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb", _HEAD) as file:
            yield file
    except (OSError, EOFError, zlib.error) as error:
        problem = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {problem}.") from None


@contextmanager
def open_text(path: Path, encoding: str = "utf-8", skip_rows: int = 0) -> Iterator[TextIO]:
    """A text file with any line ends, without its byte order mark and first `skip_rows` lines."""
    if skip_rows < 0:
        raise OptionError(f"skip_rows must be 0 or more, not {skip_rows}.")
    with open_bytes(path) as file:
        try:
            text = io.TextIOWrapper(file, "utf-8-sig" if is_utf8(encoding) else encoding)
        except LookupError:
            raise OptionError(f"There is no encoding {encoding!r}. Try utf-8 or cp1252.") from None
        try:
            if "\0" in file.peek(_HEAD).decode(encoding, "ignore"):  # UTF-16 can be valid UTF-8
                raise InputError(
                    f"{path} holds NUL characters, so it is not plain text. Remove them or, if "
                    "the file is UTF-16, add --encoding utf-16 (or utf-16-le)."
                )
            for _ in islice(text, skip_rows):
                pass
            yield text
        except UnicodeError:
            raise InputError(
                f"{path} is not {encoding} text. Save it as UTF-8, or name its encoding, "
                "as in --encoding cp1252 or --encoding utf-16."
            ) from None


def is_utf8(encoding: str) -> bool:
    return re.sub("[-_]", "", encoding.lower()) in ("utf8", "utf8sig")


def spelt_separator(separator: str) -> str:
    """A separator as it was meant on a command line, where a tab is hard to type."""
    return {"tab": "\t", r"\t": "\t"}.get(separator, separator)


def head(path: Path, encoding: str = "utf-8") -> list[str]:
    """A text file's first lines, whole."""
    with open_text(path, encoding) as file:
        return file.readlines(_HEAD)
