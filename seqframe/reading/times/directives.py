"""Times in a user's `time_format`, whose directives mean what they do to Python's `strptime`.

Polars' own parser gives some of them another meaning and skips others. So the format becomes a
regular expression, and each time is put together from the fields that it finds.
"""

from __future__ import annotations

import re

import polars as pl

from seqframe.errors import OptionError
from seqframe.reading.table import Place, refuse_first
from seqframe.reading.times import cycles
from seqframe.reading.times.dates import NANOSECOND_YEARS, strptime, time_unit

PLAIN_YEAR, LEAP_YEAR = 1900, 1904  # for times that have none
FIRST_SHORT_YEAR = 69  # %y is a year from 1969 to 2068

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_UTC_NAMES = ["utc", "gmt", "z"]
_WEEK = "5[0-3]|[0-4][0-9]|[0-9]"
_OFFSET = "z|[-+](?:[01][0-9]|2[0-3])(?::?[0-5][0-9]){0,2}"


def _names(words: str) -> str:
    """A pattern for these words, whole or cut to three letters."""
    return "|".join(f"{word}|{word[:3]}" for word in words.split())


# The field that each directive gives, and the text that it takes.
_DIRECTIVES = {
    "Y": ("year", "[0-9]{4}"),
    "y": ("year", "[0-9]{2}"),
    "G": ("year", "[0-9]{4}"),
    "m": ("month", "1[0-2]|0?[1-9]"),
    "b": ("month", _names(_MONTHS)),
    "d": ("day", "3[01]|[12][0-9]|[0 ]?[1-9]"),
    "j": ("day of the year", "[0-9]{1,3}"),
    "U": ("week", _WEEK),
    "W": ("week", _WEEK),
    "V": ("week", _WEEK),
    "a": ("weekday", _names(_WEEKDAYS)),
    "w": ("weekday", "[0-6]"),
    "u": ("weekday", "[1-7]"),
    "H": ("hour", "2[0-3]|[01 ]?[0-9]"),
    "I": ("hour", "1[0-2]|[0 ]?[1-9]"),
    "p": ("half of the day", "[ap]m"),
    "M": ("minute", "[0-5]?[0-9]"),
    "S": ("second", "[0-5]?[0-9]"),
    "s": ("second", "-?[0-9]{1,11}"),
    "f": ("fraction", "[0-9]{1,9}"),
    "z": ("offset", _OFFSET),
    "Z": ("zone", "[a-z][a-z_/]*"),
}
_SHORTHANDS = {
    "c": "%a %b %d %H:%M:%S %Y",
    "x": "%m/%d/%y",
    "X": "%H:%M:%S",
    "D": "%m/%d/%y",
    "F": "%Y-%m-%d",
    "T": "%H:%M:%S",
    "R": "%H:%M",
    "r": "%I:%M:%S %p",
    "v": "%d-%b-%Y",
    "+": "%Y-%m-%dT%H:%M:%S%.f%z",
    **dict.fromkeys(["B", "h"], "%b"),
    **dict.fromkeys(["3f", "6f", "9f"], "%f"),
    **dict.fromkeys([".3f", ".6f", ".9f"], "%.f"),
    **dict.fromkeys([":z", "::z", ":::z", "#z"], "%z"),
    **dict.fromkeys(["n", "t"], " "),
    "A": "%a",
    "e": "%d",
    "k": "%H",
    "l": "%I",
    "P": "%p",
}
_TOKEN = re.compile(r"%[-_0]?(\.?[369]?f|[:#]*z|.?)|\s+|.", re.DOTALL)
# A directive on the left means nothing without one of each group on the right.
_PARTNERS = {
    "I": ["p"],
    "p": ["IH"],
    "U": ["awu", "Yy"],
    "W": ["awu", "Yy"],
    "V": ["awu", "G"],
    "G": ["V"],
    "a": ["djUWV"],
    "w": ["djUWV"],
    "u": ["djUWV"],
    "f": ["Ss"],
}
_SCALE = ["year", "month", "day", "hour", "minute", "second"]


def parse_format(text: pl.Series, format: str, place: Place) -> pl.Series:
    """Stripped text as datetimes, which are in UTC if the format has a zone."""
    pattern, letters = _translate(format)
    largest = _largest_field(format, letters)
    if (times := _shortcut(text, format, letters)) is not None:
        return times
    groups = pl.col("text").str.extract_groups(f"(?i)^{pattern}$").struct.unnest()
    fields = text.to_frame("text").lazy().select(groups).collect(engine="streaming")
    if "Z" in letters and "z" not in letters:
        refuse_first(
            ~fields["Z"].str.to_lowercase().is_in(_UTC_NAMES),
            fields["Z"],
            place,
            "the zone {} has a name but no offset, and %Z reads only UTC and GMT. "
            "Write offsets such as -05:00 in place of the names.",
        )

    unit = time_unit("." + fields["f"]) if "f" in letters else "us"
    times = _assemble(fields, unit, PLAIN_YEAR)
    if largest != "year" and times.null_count() > text.null_count():
        times = _assemble(fields, unit, LEAP_YEAR)
    failed = times.is_null() & text.is_not_null()
    problem = f"the time {{}} is not {format}. Correct it, or --time-format."
    refuse_first(failed, text, place, problem)
    if "y" in letters:
        cycles.refuse_two_centuries(times, place)
    if largest != "year":
        cycles.refuse_wrapping(times, _SCALE[_SCALE.index(largest) - 1], place)
    return times


def _shortcut(text: pl.Series, format: str, letters: list[str]) -> pl.Series | None:
    """The times from Polars' quicker parser, if it agrees with `strptime` on all of this."""
    plain = re.fullmatch("([-/.: T]|%[YmdHMS])+", format)
    if not plain or set(letters) not in (set("Ymd"), set("YmdHM"), set("YmdHMS")):
        return None
    if text.str.contains(r"60|^-|\+").any():  # Polars takes leap seconds and years with a sign
        return None
    times = text.to_frame("text").select(strptime(pl.col("text"), format)).to_series()
    return times if times.count() == text.count() else None


def _translate(format: str) -> tuple[str, list[str]]:
    """The format as a pattern with a group for each directive, and those directives' letters."""
    pattern, letters = "", []
    for token in _TOKEN.finditer(format.strip()):
        letter = token[1]
        if token[0].isspace() or _SHORTHANDS.get(letter) == " ":
            pattern += r"\s+"
        elif letter is None or letter == "%":
            pattern += pl.escape_regex(token[0][-1])
        elif letter in _SHORTHANDS:
            inner_pattern, inner_letters = _translate(_SHORTHANDS[letter])
            pattern += inner_pattern
            letters += inner_letters
        elif letter == ".f":
            pattern += rf"(?:\.(?P<f>{_DIRECTIVES['f'][1]}))?"
            letters.append("f")
        elif letter in _DIRECTIVES:
            pattern += f"(?P<{letter}>{_DIRECTIVES[letter][1]})"
            letters.append(letter)
        else:
            raise OptionError(
                f"time_format is {format!r}, but {token[0]} is no directive of strptime."
            )
    return pattern, letters


def _largest_field(format: str, letters: list[str]) -> str:
    """The format's largest unit. A format is refused if part of a time would go unused."""

    def refuse(problem: str) -> OptionError:
        return OptionError(f"time_format is {format!r}, but {problem}.")

    fields = [_DIRECTIVES[letter][0] for letter in letters]
    for _ in {"day of the year", "week"}.intersection(fields):
        fields += ["month", "day"]
    if "s" in letters:
        fields += _SCALE[:-1]
    for field in fields:
        if fields.count(field) > 1:
            raise refuse(f"it gives the {field} twice. %m is the month, and %M the minute")
    for letter in letters:
        for partners in _PARTNERS.get(letter, []):
            if not set(partners) & set(letters):
                raise refuse(f"%{letter} needs {' or '.join('%' + each for each in partners)}")
    given = [field for field in _SCALE if field in fields]
    if not given:
        raise refuse("it has no directive such as %Y or %H. For plain numbers, give 'number'")
    for field in _SCALE[_SCALE.index(given[0]) : _SCALE.index(given[-1])]:
        if field not in given:
            raise refuse(f"it has no {field} between the {given[0]} and the {given[-1]}")
    return given[0]


def _assemble(fields: pl.DataFrame, unit: str, default_year: int) -> pl.Series:
    """Each row's time, or null if it did not match or there is no such time."""
    letters = fields.columns
    if "s" in letters:
        seconds = _number("s")
    else:
        days = _date(letters, default_year).to_physical().cast(pl.Int64)
        seconds = days * 86400 + _second_of_day(letters)
    if "z" in letters and "s" not in letters:
        seconds -= _offset()

    digits = 9 if unit == "ns" else 6
    if unit == "ns":
        first, last = ((year - 1970) * 365.25 * 86400 for year in NANOSECOND_YEARS)
        seconds = pl.when(seconds.is_between(first, last)).then(seconds)
    ticks = seconds * 10**digits
    if "f" in letters:
        fraction = pl.col("f").fill_null("").str.pad_end(digits, "0").str.head(digits)
        ticks += fraction.cast(pl.Int64)
        if "s" in letters:  # a fraction would have to count backwards
            ticks = pl.when(~pl.col("s").str.starts_with("-")).then(ticks)
    zone = "UTC" if {"z", "Z"} & set(letters) else None
    matched = pl.any_horizontal(pl.all().is_not_null())
    times = pl.when(matched).then(ticks).cast(pl.Datetime(unit, zone))  # type: ignore[arg-type]
    return fields.lazy().select(times).collect().to_series()


def _date(letters: list[str], default_year: int) -> pl.Expr:
    """Null if there is no such date, or if its weekday is another. Polars knows the calendar."""
    parts = {letter: _number(letter) for letter in letters if letter in "YGmdjUWVwu"}
    parts |= {letter: pl.col(letter).str.head(3) for letter in letters if letter in "ab"}
    if "y" in letters:
        parts["Y"] = (_number("y") - FIRST_SHORT_YEAR) % 100 + 1900 + FIRST_SHORT_YEAR
    if parts.keys().isdisjoint("YG"):  # A weekday then says nothing.
        parts = {letter: cells for letter, cells in parts.items() if letter not in "awu"}
        parts["Y"] = pl.lit(default_year)
    for letter, others in ("m", "bjUWV"), ("d", "jUWV"):
        if parts.keys().isdisjoint(others):
            parts.setdefault(letter, pl.lit(1))
    format = " ".join(f"%{letter}" for letter in parts)
    date = pl.concat_str(parts.values(), separator=" ").str.to_date(format, strict=False)
    return pl.when(parts["G" if "G" in parts else "Y"] > 0).then(date)


def _second_of_day(letters: list[str]) -> pl.Expr:
    hour = _number("H") if "H" in letters else pl.lit(0, pl.Int64)
    if "p" in letters:
        afternoon = pl.col("p").str.to_lowercase() == "pm"
        if "I" in letters:
            hour = _number("I") % 12 + 12 * afternoon.cast(pl.Int64)
        hour = pl.when(afternoon == (hour >= 12)).then(hour)
    minute = _number("M") if "M" in letters else 0
    second = _number("S") if "S" in letters else 0
    return hour * 3600 + minute * 60 + second


def _offset() -> pl.Expr:
    """In seconds east of Greenwich."""
    digits = pl.col("z").str.slice(1).str.replace_all(":", "", literal=True)
    packed = digits.str.pad_end(6, "0").cast(pl.Int64)
    seconds = packed // 10_000 * 3600 + packed // 100 % 100 * 60 + packed % 100
    return pl.when(pl.col("z").str.starts_with("-")).then(-seconds).otherwise(seconds)


def _number(letter: str) -> pl.Expr:
    return pl.col(letter).str.strip_prefix(" ").cast(pl.Int64)
