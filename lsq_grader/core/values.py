"""Times and numbers, as people and spreadsheets write them."""

import re
import unicodedata
import warnings
from datetime import UTC, datetime, tzinfo

from dateutil import parser

GERMAN_MONTHS = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"
GERMAN_DAYS = "Montag Dienstag Mittwoch Donnerstag Freitag Samstag Sonntag"


class EnglishAndGerman(parser.parserinfo):
    MONTHS = [
        (*english, german, german[:3])
        for english, german in zip(parser.parserinfo.MONTHS, GERMAN_MONTHS.split(), strict=True)
    ]
    WEEKDAYS = [
        (*english, german)
        for english, german in zip(parser.parserinfo.WEEKDAYS, GERMAN_DAYS.split(), strict=True)
    ]


TIME_PARSER = parser.parser(EnglishAndGerman())
# Whatever the text leaves out is taken from these, so the two readings then differ.
FILLERS = datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1)


def read_time(text: str) -> datetime:
    """A date with its time of day. A ValueError's message completes "The text ..."."""
    text = " ".join(text.split())
    if re.search(r"(UTC|GMT) ?[+-]\d", text):
        # dateutil would read UTC+1 as POSIX does: one hour behind.
        text = re.sub(r"(UTC|GMT) ?", "", text)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", parser.UnknownTimezoneWarning)
            first, second = (TIME_PARSER.parse(text, default=filler) for filler in FILLERS)
            day_first = TIME_PARSER.parse(text, default=FILLERS[0], dayfirst=True)
    except parser.UnknownTimezoneWarning:
        raise ValueError("abbreviates its time zone") from None
    except (ValueError, OverflowError):
        raise ValueError("is not a date and time") from None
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


def write_points(points: float | None, decimal_mark: str = ".") -> str:
    if points is None:
        return ""
    return f"{points:.2f}".rstrip("0").rstrip(".").replace(".", decimal_mark)


def is_later(time: datetime | None, than: datetime | None) -> bool:
    """False unless both are known, and both or neither have a time zone."""
    return bool(time and than and bool(time.tzinfo) == bool(than.tzinfo) and time > than)
