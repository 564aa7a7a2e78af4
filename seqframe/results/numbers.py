"""Counts and measures as text."""

from __future__ import annotations

_DIGITS = 6  # that people are shown of a measure


def in_full(value: float) -> str:
    """Text from which `float` gets every bit back. A whole number has no point or exponent."""
    if isinstance(value, float) and value.is_integer():
        return f"{value:.0f}"
    return str(value)


def in_brief(value: float) -> str:
    """A measure for people. Only the digits after the point are ever rounded."""
    if value.is_integer() or abs(value) >= 10 ** (_DIGITS - 1):
        return f"{value:z.0f}"
    return f"{value:.{_DIGITS}g}"


def with_commas(count: float) -> str:
    """A count or a baseline for people, with its thousands apart."""
    return f"{count:,}".removesuffix(".0")


def amount(count: int, noun: str) -> str:
    """As in "1 pattern" and "2,000 patterns"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
