"""A length of time for people."""

from __future__ import annotations

_MINUTE, _HOUR, _DAY = 60, 3600, 86400


def in_words(seconds: float) -> str:
    """Rounded to its two largest units, as in "2 h 10 min", or under a minute to three digits."""
    if seconds < 0:
        return f"-{in_words(-seconds)}"
    if round(seconds) < _MINUTE:
        return f"{seconds:.3g} s"
    if round(seconds) < _HOUR:
        return _in_two_units(round(seconds), "s", 60, "min")
    if round(seconds / _MINUTE) < _DAY / _MINUTE:
        return _in_two_units(round(seconds / _MINUTE), "min", 60, "h")
    return _in_two_units(round(seconds / _HOUR), "h", 24, "d")


def _in_two_units(amount: int, small: str, per_large: int, large: str) -> str:
    whole, rest = divmod(amount, per_large)
    return f"{whole} {large} {rest} {small}" if rest else f"{whole} {large}"
