"""`min_support`, from what the user wrote to a count."""

from __future__ import annotations

import math
import numbers
import re
from fractions import Fraction
from typing import TypeAlias

from seqframe.database import as_seen, exact
from seqframe.engine.records import Counting
from seqframe.errors import OptionError

MinSupport: TypeAlias = int | float | str | None
MAX_COUNT = 2**63 - 1


def to_number(value: object) -> Fraction | None:
    """A number or a percentage, exactly; None if it is neither."""
    text = str(value).strip()
    try:
        return exact(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
        return None


def to_count(min_support: MinSupport, counting: Counting) -> int:
    """An integer is a count. A float or a percentage is a share of the baseline, rounded up.

    Where sequences have weights, a float above 1 is a count too.
    """
    if min_support is None:
        return 0
    text = str(min_support).strip()
    whole = isinstance(min_support, numbers.Integral) or bool(re.fullmatch(r"[-+]?\d+", text))
    amount = to_number(text) or 0
    if counting.scale and amount > 1 and not text.endswith("%"):
        whole = True
    # Some schemes count past their baseline, so only there may a share pass 1.
    if not 0 < amount <= (1 if not whole and counting.per_sequence == 1 else MAX_COUNT):
        raise OptionError(
            f"min_support is {min_support!r}. Give a count of 1 or more, such as 20, "
            "or a share above 0 and up to all, such as 5% or 0.05."
        )
    if whole:
        return min(MAX_COUNT, math.ceil(amount * (counting.scale or 1)))
    if counting.baseline is None:
        raise OptionError(
            f"min_support is the share {min_support}, but this way of counting has no baseline "
            "here. Give a count, or the options that define a baseline (max_span and step)."
        )
    return min(MAX_COUNT, max(1, math.ceil(amount * counting.baseline)))


def describe(count: int, counting: Counting) -> str:
    """The threshold as it was understood: `count ≥ 5 of 4,372 sequences (0.11%)`."""
    if not count:
        return "no threshold given"
    unit = f"weighted {counting.unit}" if counting.scale else counting.unit
    least, baseline = as_seen(count, counting.scale), as_seen(counting.baseline, counting.scale)
    if not counting.baseline:
        return f"count ≥ {least:,} {unit}"
    share = float(f"{100 * count / counting.baseline:.2g}")
    return f"count ≥ {least:,} of {baseline:,} {unit} ({share:g}%)"
