"""Times and numbers, as people and spreadsheets write them."""

import math
import re
import unicodedata
import warnings
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from functools import cache

from babel.dates import get_day_names, get_month_names
from dateutil import parser

LANGUAGES = ("en", "de", "nl", "fr", "es", "pt", "it", "sv", "da", "nb")
DECIMALS = 6  # of points: enough for any that an author chooses, and too few for rounding errors
# Whatever the text leaves out is taken from these, so the two readings then differ.
FILLERS = datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1)


@cache
def _words_of(language: str) -> parser.parserinfo:
    months = [get_month_names(width, locale=language) for width in ("wide", "abbreviated")]
    days = get_day_names(locale=language)

    class Words(parser.parserinfo):
        JUMP = [*parser.parserinfo.JUMP, "de"]
        MONTHS = [tuple(names[month].rstrip(".") for names in months) for month in range(1, 13)]
        WEEKDAYS = [(days[day],) for day in range(7)]

    return parser.parserinfo() if language == "en" else Words()


def _parse(text: str, filler: datetime, day_first: bool = False) -> datetime:
    for language in LANGUAGES:
        with suppress(ValueError, OverflowError):
            return parser.parse(text, _words_of(language), default=filler, dayfirst=day_first)
    raise ValueError("is not a date and time")


def read_time(text: str) -> datetime:
    """A date with its time of day. A ValueError's message completes "The text ..."."""
    text = " ".join(text.split())
    if re.search(r"(UTC|GMT) ?[+-]\d", text):
        # dateutil would read UTC+1 as POSIX does: one hour behind.
        text = re.sub(r"(UTC|GMT) ?", "", text)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", parser.UnknownTimezoneWarning)
            first, second = (_parse(text, filler) for filler in FILLERS)
            day_first = _parse(text, FILLERS[0], day_first=True)
    except parser.UnknownTimezoneWarning:
        raise ValueError("abbreviates its time zone") from None
    if first != second:
        raise ValueError("lacks the year, the day or the time of day")
    if re.match(r"\d\d?\.\d\d?\.\d", text):
        return day_first
    if first != day_first and not re.match(r"\d{4}", text):
        raise ValueError("could have the day or the month first")
    return first


def to_utc(time: datetime, zone: tzinfo | None) -> datetime | None:
    """As nbgrader stores times: UTC, without a zone. None if the time's own zone is unknown."""
    if time.tzinfo is None:
        if zone is None:
            return None
        time = time.replace(tzinfo=zone)
    return time.astimezone(UTC).replace(tzinfo=None)


def read_points(text: str) -> float | None:
    """A single point or comma is the decimal mark: Moodle writes 26 as 26.000 or 26,000."""
    text = unicodedata.normalize("NFKC", text)
    if re.fullmatch(r"\d+([.,]\d+)?([eE][+-]?\d\d?)?", text):
        return float(text.replace(",", "."))
    grouped = re.fullmatch(r"([1-9]\d{0,2}([., '])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?", text)
    if grouped is None:
        return None
    whole, separator, decimals = grouped.groups()
    return float(f"{whole.replace(separator, '')}.{decimals or 0}")


def could_be_thousands(text: str) -> bool:
    return bool(re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text))


def total(points: Iterable[float | None]) -> float:
    return round(math.fsum(each or 0 for each in points), DECIMALS)


def share_of(points: float, share: float) -> float:
    """To two decimals, but the whole stays whole, and a part never exceeds it."""
    rounded = points if math.isclose(share, 1) else round(points * share, 2)
    return min(rounded, points) if share < 1 else rounded


def write_points(points: float | None, decimal_mark: str = ".") -> str:
    if points is None:
        return ""
    return f"{points:.{DECIMALS}f}".rstrip("0").rstrip(".").replace(".", decimal_mark)


def is_later(time: datetime | None, than: datetime | None) -> bool:
    """False unless both are known, and both or neither have a time zone."""
    return bool(time and than and bool(time.tzinfo) == bool(than.tzinfo) and time > than)
