"""Any value of a frame as text for people."""

from __future__ import annotations

from datetime import timedelta
from typing import Any

from seqframe.notation import printable
from seqframe.results.durations import in_words
from seqframe.results.numbers import in_brief, with_commas


def as_text(value: Any, spelling: str = "") -> str:
    """Null is a dash. A `spelling` is a format, such as ".1%"."""
    if value is None:
        return "-"
    if spelling:
        return format(value, spelling)
    if isinstance(value, timedelta):
        return in_words(value.total_seconds())
    if isinstance(value, float):
        return in_brief(value)
    return with_commas(value) if isinstance(value, int) else printable(str(value))
