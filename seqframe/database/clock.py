"""Times and durations as exact whole ticks."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import attrs
import numpy as np

from seqframe.arrays import Counts
from seqframe.errors import InputError, OptionError

Duration: TypeAlias = int | float | str | timedelta

MAX_TICK = 2**62 - 1  # so that the difference of any two times fits int64
MICROSECOND = Fraction(1, 10**6)
SECONDS: dict[str, int | Fraction] = {
    "ns": Fraction(1, 10**9),
    "us": MICROSECOND,
    "ms": Fraction(1, 1000),
    "s": 1,
    "m": 60,
    "min": 60,
    "h": 3600,
    "d": 86400,
    "w": 604800,
}
_EPOCH = datetime(1970, 1, 1)
_TERM = re.compile(r"(\d+\.?\d*|\.\d+)\s*([a-z]+)\s*")


def exact(number: Any) -> Fraction:
    """A number as it was written: the float 0.1 is one tenth."""
    if isinstance(number, numbers.Integral) and not isinstance(number, np.timedelta64):
        return Fraction(int(number))
    text = str(number).strip()
    if re.search(r"[eE][-+]?\d{4}", text):
        raise ValueError(f"{text} is out of range")
    return Fraction(text)


@attrs.frozen
class Clock:
    """What a database's ticks mean."""

    tick: Fraction = Fraction(1)  # in the data's own unit; on datetimes, in seconds since 1970
    datetimes: bool = False
    utc: bool = False  # whether the datetimes had offsets, and so are held in UTC

    @classmethod
    def fit(cls, times: Sequence[Any]) -> tuple[Clock, Counts]:
        """A clock that holds these Python numbers or datetimes exactly, and their ticks."""
        if {int}.issuperset(map(type, times)) and max(map(abs, times), default=0) <= MAX_TICK:
            return cls(), np.array(times, np.int64)
        if all(isinstance(time, timedelta | np.timedelta64) for time in times):
            clock = cls(MICROSECOND, datetimes=True)
            values = [_length(time) for time in times]
        elif all(isinstance(time, date | np.datetime64) for time in times):
            zoned = {getattr(time, "tzinfo", None) is not None for time in times}
            if len(zoned) > 1:
                raise InputError("Some times have a time zone and some do not. Give all one.")
            clock = cls(MICROSECOND, datetimes=True, utc=zoned.pop())
            values = [_seconds(time) for time in times]
        else:
            clock, values = cls(), [_number(time) for time in times]
        tick = Fraction(1, math.lcm(clock.tick.denominator, *{v.denominator for v in values}))
        ticks = [v.numerator * (tick.denominator // v.denominator) for v in values]
        if max(map(abs, ticks), default=0) > MAX_TICK:
            raise InputError(
                f"The times need more than 2^62 ticks of {float(tick):g}. Round or shift them."
            )
        return attrs.evolve(clock, tick=tick), np.array(ticks, np.int64)

    def ticks(self, duration: Duration, option: str) -> Fraction:
        """A user's duration in ticks. `option` names it in errors."""
        amount, has_unit = _parse(duration, option)
        if amount < 0:
            raise OptionError(f"{option} is {duration}, but it cannot be negative.")
        if amount and self.datetimes and not has_unit:
            raise OptionError(
                f"{option} is {duration}, but the times are datetimes, so it needs a unit: "
                f"{duration}d, {duration}h, {duration}m or {duration}s."
            )
        if has_unit and not self.datetimes:
            raise OptionError(
                f"{option} is {duration}, but the times are plain numbers or positions. "
                "Give a number without a unit, such as 2."
            )
        return amount / self.tick

    def time(self, ticks: int) -> int | Decimal | datetime:
        """A time as the user knows it."""
        value = int(ticks) * self.tick
        if self.datetimes:
            moment = _EPOCH + timedelta(microseconds=value // MICROSECOND)
            return moment.replace(tzinfo=UTC) if self.utc else moment
        return int(value) if self.tick == 1 else Decimal(value.numerator) / value.denominator


def _number(time: Any) -> Fraction:
    try:
        return exact(time)
    except (ValueError, ZeroDivisionError):
        raise InputError(
            f"The time {time!r} is not a number. Times must be all numbers or all datetimes."
        ) from None


def _seconds(time: date | np.datetime64) -> Fraction:
    if time != time:
        raise InputError("A time is missing (NaT). Drop the event or give it a time.")
    if isinstance(time, np.datetime64):
        return _length(time - np.datetime64(_EPOCH))
    if not isinstance(time, datetime):
        time = datetime(time.year, time.month, time.day)
    return _length(time - (_EPOCH.replace(tzinfo=UTC) if time.tzinfo else _EPOCH))


def _length(duration: timedelta | np.timedelta64) -> Fraction:
    """In seconds."""
    if isinstance(duration, timedelta):
        nanoseconds = getattr(duration, "nanoseconds", 0)  # pandas
        return duration // timedelta(microseconds=1) * MICROSECOND + nanoseconds * SECONDS["ns"]
    unit, count = np.datetime_data(duration.dtype)
    if np.isnat(duration) or unit == "M" or unit.lower() not in SECONDS:
        raise OptionError(f"{duration!r} has no fixed length. Give it in {', '.join(SECONDS)}.")
    return Fraction(int(duration.astype(np.int64)) * count * SECONDS[unit.lower()])


def _parse(duration: Duration, option: str) -> tuple[Fraction, bool]:
    """A duration's amount (in seconds if it has a unit), and whether it has one."""
    if isinstance(duration, timedelta | np.timedelta64):
        return _length(duration), True
    text = str(duration).strip()
    terms = _TERM.findall(text)
    if terms and not _TERM.sub("", text) and all(unit in SECONDS for _, unit in terms):
        return sum((Fraction(n) * SECONDS[unit] for n, unit in terms), Fraction(0)), True
    try:
        return exact(text), False
    except (ValueError, ZeroDivisionError):
        raise OptionError(
            f"{option} is {duration!r}, which is neither a number nor a duration such as 90m or "
            f"2d. The units are {', '.join(SECONDS)}; months have no fixed length."
        ) from None
