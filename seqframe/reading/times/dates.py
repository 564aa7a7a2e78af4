"""Datetimes as people write them. An example gives each format, and Polars parses."""

from __future__ import annotations

import re
from datetime import datetime

import polars as pl

from seqframe.errors import InputError
from seqframe.reading.table import Place, refuse_first
from seqframe.reading.times import cycles

ORDERS = ("dmy", "mdy", "ymd")
MONTHS = 12
LEAP_SECOND = 60
MAX_SPELLINGS = 24  # in one column
NANOSECOND_YEARS = (1678, 2262)  # what 64 bits hold

_SPELLING = re.compile(
    r"""(?P<weekday>(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\ )?
    (?:(?P<compact>\d{8})
      |(?P<a>\d{1,4}|[a-z]{3,9})(?P<ab>[-/.,\ ]{1,2})
       (?P<b>\d{1,2}|[a-z]{3,9})(?P<bc>[-/.,\ ]{1,2})(?P<c>\d{1,4}))
    (?:(?P<at>T|,?\ +|_|:)
       (?:(?P<digits>\d{6})|\d{1,2}(?P<colon>[:.])\d\d(?P<seconds>(?P=colon)\d\d)?)
       (?P<fraction>[.,]\d{1,9})?(?P<noon>\s?[ap]m)?
       (?P<zone>\ ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?))?)?""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_CLOCK = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?"
# Times that Polars would silently change, each with its cause and remedy.
_INEXACT = {
    r"[.,][0-9]{9}0*[1-9]": "{} is finer than a nanosecond. Round the times.",
    r"[0-9](T|,? +|_|:)([0-9]{1,2}[:.][0-9]{2}[:.]|[0-9]{4})60([^0-9]|$)": (
        "{} has a 60th second, which would pass for the next minute's first. "
        "Write a leap second as 59.999999."
    ),
}
# Spellings that are refused, each with its cause and remedy.
_REFUSED = {
    _CLOCK: "has no date. Add --time-format, as in '%H:%M:%S', or --time twice to join a date.",
    rf"(\d\d?|[a-z]+)[-/. ]+(\d\d?|[a-z]+)\.?[ T]+{_CLOCK}": (
        "has no year. Add --time-format, as in '%b %d %H:%M:%S' or '%m-%d %H:%M:%S.%f'."
    ),
    rf".*{_CLOCK} (?![ap]m\b|utc\b|gmt\b)[a-z][a-z_/]+( \d{{4}})?": (
        "has a zone's name, which does not settle its offset. Write offsets such as -05:00."
    ),
}


def formats(example: str) -> dict[str, str]:
    """The example's `strptime` format under each order of day, month and year that it may have."""
    match = _SPELLING.fullmatch(example)
    if not match:
        return {}
    part = match.groupdict("")
    if not _is_whole(part):
        return {}
    clock = part["at"]
    if clock:
        clock += part["colon"].join(["%I" if part["noon"] else "%H", "%M"])
        fraction = part["fraction"]
        if part["seconds"] or part["digits"]:
            clock += part["seconds"][:1] + "%S"
        if fraction:
            clock += "%.f" if fraction[0] == "." else f",%{len(fraction) - 1}f"
        clock += part["noon"][:-2] + "%p" if part["noon"] else ""
    clock += re.sub(r"(?i)utc|gmt|z|[-+].*", "%#z", part["zone"])
    weekday = re.sub("[A-Za-z]+", "%A", part["weekday"])
    if part["compact"]:
        return dict.fromkeys(ORDERS, f"{weekday}%Y%m%d{clock}")
    found = {}
    for order in ORDERS:
        a, b, c = (_field(unit, part[key]) for unit, key in zip(order, "abc", strict=True))
        if a and b and c:
            found[order] = f"{weekday}{a}{part['ab']}{b}{part['bc']}{c}{clock}"
    if len(found) == 1:  # a year in front or a month's name settles it
        return dict.fromkeys(ORDERS, *found.values())
    return found


def _is_whole(part: dict[str, str]) -> bool:
    """Whether the date has all three fields of its own, and has not taken one from the clock."""
    if part["fraction"] and not (part["seconds"] or part["digits"]):
        return False
    if part["compact"]:
        return True
    long_year = any(len(part[key]) == 4 and part[key].isdigit() for key in "ac")
    if not long_year and part["at"] == ":":
        return False
    if part["a"].isalpha():
        return long_year or part["bc"].strip() != ""
    if part["b"].isalpha():
        return long_year or part["ab"] == part["bc"]
    return part["ab"] == part["bc"] and (long_year or part["ab"].strip() != "")


def _field(unit: str, text: str) -> str | None:
    if text.isalpha():
        return "%B" if unit == "m" else None
    if unit == "y":
        return {2: "%y", 4: "%Y"}.get(len(text))
    return f"%{unit}" if len(text) <= 2 else None


def strptime(text: pl.Expr, format: str, unit: str = "us") -> pl.Expr:
    """Null where the text has another format. Times with offsets come out in UTC."""
    times = text.str.to_datetime(format, time_unit=unit, strict=False, cache=False)  # type: ignore
    if unit == "ns":
        return times
    first = pl.Series([datetime(1000, 1, 1)]).dt.epoch("us")[0]  # %Y would take 24 for a year
    return pl.when(times.to_physical() >= first).then(times)


def time_unit(text: pl.Series) -> str:
    """Nanoseconds only where they are needed, as they hold few years."""
    return "ns" if text.str.contains(r"[.,][0-9]{6}0{0,2}[1-9]").any() else "us"


def parse_dates(text: pl.Series, order: str | None, place: Place) -> pl.Series:
    """Stripped text as datetimes. Day and month are never guessed."""
    for spelling, problem in _INEXACT.items():
        refuse_first(text.str.contains(spelling), text, place, problem)
    if not order and text.str.contains(r"^[0-2]?[0-9](\.[0-5][0-9]){2}$").all():
        refuse_first(
            text.is_not_null(),
            text,
            place,
            "{} may be a date or a time of day. "
            "Add --date-order dmy, mdy or ymd, or else --time-format '%H.%M.%S'.",
        )
    unit = time_unit(text)
    text = text.str.replace(r"\s*(UTC|GMT)$", "Z").str.replace_all("[\u00a0\u202f]", " ")
    if text.str.contains(r":[0-9]{2},[0-9]").any():
        text = text.str.replace(r"(:[0-9]{2}),([0-9])", "${1}.${2}")
    readings: dict[str, pl.Series] = {}
    failures: dict[str, int] = {}
    for each in [order] if order else ORDERS:
        times, row, used = _read(text, each, unit, place)
        if row is not None:
            failures[each] = row
        else:
            readings[each] = times
            if not used:
                break
    if not readings:
        row = max(failures.values())
        for spelling, problem in _REFUSED.items():
            if re.fullmatch(spelling, text[row][:60], re.IGNORECASE):
                raise InputError(f"In {place(row)}, the time {text[row][:60]!r} {problem}")
        mixed = formats(text[row]) and len(set(failures.values())) > 1
        raise InputError(
            f"In {place(row)}, the time {text[row][:60]!r} is "
            + (f"no date in the order {order}. " if order else "no date in a known spelling. ")
            + ("Other rows may have day and month the other way round. " if mixed else "")
            + "Correct it, or add --time-format, as in '%d.%m.%Y %H:%M'."
        )
    first, *others = readings.values()
    for other in others:
        for row in (first != other).arg_true()[:1]:
            dates = " or ".join(f"{times[row]:%d %B %Y}" for times in readings.values())
            raise InputError(
                f"In {place(row)}, {text[row]!r} may be {dates}, and no other row tells. "
                f"Add --date-order {' or '.join(readings)}."
            )
    if not order and len(readings) == 1:
        _refuse_half_converted(text, first, next(iter(readings)), place)
    spellings = formats(text[text.is_not_null().arg_max() or 0])
    if "%y" in spellings[next(iter(readings))]:
        cycles.refuse_two_centuries(first, place)
    return first


def _refuse_half_converted(text: pl.Series, times: pl.Series, order: str, place: Place) -> None:
    """A spreadsheet that expects the other order swaps day and month wherever it can.

    It leaves the days past the twelfth as they were written.
    """
    is_left = text.str.contains("^[0-9]{1,2}[-/.][0-9]{1,2}[-/.]")
    if is_left.all() or not is_left.any():
        return
    day = times.dt.day()
    swappable = text.str.contains("^[0-9]{4}-") & (day != times.dt.month())
    if (is_left == (day > MONTHS)).all():
        refuse_first(
            swappable,
            text,
            place,
            "a spreadsheet may have swapped day and month of {}: only the days past the twelfth "
            "are spelt another way. Import the dates as text or, if they are right, add "
            f"--date-order {order}.",
        )


def _read(
    text: pl.Series, order: str, unit: str, place: Place
) -> tuple[pl.Series, int | None, bool]:
    """The times in one order, the first row that fails, and whether the order mattered."""
    times: pl.Series | None = None
    rows, mattered = text.is_not_null().arg_true(), False
    for _ in range(MAX_SPELLINGS):
        options = formats(text[rows[0]])
        if order not in options:
            break
        mattered |= len(options) < len(ORDERS) or len(set(options.values())) > 1
        parse = strptime(pl.col("t"), options[order], unit)
        try:
            if text.slice(rows[0], 1).to_frame("t").select(parse).item() is None:
                break
        except (pl.exceptions.PolarsError, ValueError):  # no format that Polars accepts
            break
        new = text.gather(rows).to_frame("t").lazy().select(parse).collect().to_series()
        if times is None:
            times = new.clear(len(text))
        if new.dtype != times.dtype:
            raise InputError(
                f"In {place(rows[0])}, {text[rows[0]]!r} is unlike the times before it: "
                "some have a UTC offset and some do not. Give all one."
            )
        times = new if len(rows) == len(text) else times.scatter(rows, new)
        rows = rows.filter(new.is_null())
        if rows.is_empty():
            return times, None, mattered
    return text, rows[0], mattered
