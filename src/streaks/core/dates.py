"""Parse dates and times in common formats, and convert them to ISO 8601 in UTC."""

import functools
import re
import warnings
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from typing import Literal, NamedTuple

from streaks.core.errors import InputError

FieldOrder = Literal["DMY", "MDY", "YMD", "YDM"]

_PART = r"(\d{1,4}|\?{1,4})"
_NUMERIC_DATE = re.compile(
    rf"{_PART}(?:([-./ ]) ?{_PART}(?:[-./ ] ?{_PART})?)?\.?(?:(?:T|,? +)(\d\d?:\d\d.*))?"
)
_THREE_SHORT_FIELDS = re.compile(r"(\d\d)[-./](?:0\d|1[0-2])[-./](\d\d)(?!\d)")
_ISO_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ")
_NUMBER = re.compile(r"\d{5,}(?:\.\d+)?|\d(?:[.,]\d+)?[eE]\+?\d\d")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_MAX_SPREADSHEET_DAY = 100_000
_MIN_UNIX_MILLISECONDS = 10**11
_MAJORITY_RATIO = 9
_CACHE_SIZE = 1 << 15  # the days of a long career
_UTC_OFFSET_HOURS = {
    **{"PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CST": -6, "CDT": -5, "EST": -5, "EDT": -4},
    **{"BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3},
}
_ISO_CLOCK_TIME = re.compile(r"(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]")
_CLOCK_TIME = re.compile(
    r"(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([AP])M)?"
    r" ?([A-Z]{1,5})? ?(?:([-+]\d\d?):?(\d\d)?)?"
)


class DateOrder(NamedTuple):
    """How one file orders a date's fields, with and without a leading four-digit year."""

    year_first: FieldOrder = "YMD"
    other: FieldOrder | None = None
    is_contradictory: bool = False


UNDECIDED_ORDER = DateOrder()


def count_date_order_votes(texts: Iterable[str]) -> Counter[str]:
    """Count the dates that allow only one order, and under "ambiguous" those that allow two."""
    texts = list(texts)
    votes = Counter(map(_get_order_vote, texts))
    if matches := list(filter(None, map(_THREE_SHORT_FIELDS.match, texts))):
        firsts, thirds = ([int(match[group]) for match in matches] for group in (1, 2))
        # Days vary more than years do.
        span_ratio = (max(thirds) - min(thirds)) / (max(firsts) - min(firsts) + 1)
        votes["year may be first"] += len(matches) > 2 and max(thirds) <= 31 and span_ratio > 4
    return votes


@functools.lru_cache(maxsize=_CACHE_SIZE)
def _get_order_vote(text: str) -> str:
    match = _NUMERIC_DATE.fullmatch(text)
    if not match or not match[4] or not (match[1] + match[3] + match[4]).isdigit():
        return ""
    first, second, third = map(int, match.group(1, 3, 4))
    if len(match[1]) == 4:
        return "YDM" if third <= 12 < second <= 31 else "YMD" if second <= 12 < third else ""
    if first > 31:
        return "short YMD"
    if max(first, second) <= 12:
        return "ambiguous" if first != second else ""
    return "DMY" if second <= 12 else "MDY" if first <= 12 else ""


def decide_date_order(votes: Counter[str]) -> DateOrder:
    year_first: FieldOrder = (
        "YDM" if votes["YDM"] > max(_MAJORITY_RATIO * votes["YMD"], 1) else "YMD"
    )
    if votes["short YMD"]:
        return DateOrder(year_first, "YMD")
    if votes["year may be first"]:
        raise InputError("its dates could have the two-digit year first or last. Write YYYY-MM-DD.")
    if votes["DMY"] > _MAJORITY_RATIO * votes["MDY"]:
        return DateOrder(year_first, "DMY")
    if votes["MDY"] > _MAJORITY_RATIO * votes["DMY"]:
        return DateOrder(year_first, "MDY")
    return DateOrder(year_first, None, votes["DMY"] > 0)


@functools.lru_cache(maxsize=_CACHE_SIZE)
def parse_timestamp(text: str, order: DateOrder = UNDECIDED_ORDER, is_strict: bool = True) -> str:
    """Return as much of a date and time as `text` gives.

    Raise ValueError if it is invalid, unless `is_strict` is false and a valid year remains, and
    InputError if day and month are ambiguous.

    >>> [parse_timestamp(text) for text in ("1971.??.??", "27.08.76", "2023/11/16 19:37", "?")]
    ['1971', '1976-08-27', '2023-11-16T19:37:00Z', '']
    >>> [parse_timestamp(text, is_strict=False) for text in ("1926.06.31", "2021.05.09`")]
    ['1926-06', '2021-05-09']
    """
    try:
        if _ISO_TIMESTAMP.fullmatch(text):
            datetime.fromisoformat(text)
            return text
        if not text.strip("?.-/0 "):
            return ""
        if match := _NUMERIC_DATE.fullmatch(text):
            return _parse_numeric_date(match, order, is_strict)
        if match := _NUMBER.fullmatch(text):
            return _parse_number(match)
        return _parse_month_name(text)
    except (ValueError, ArithmeticError) as error:
        if not is_strict:
            if match := re.search(
                r"(?<!\d)(\d{4}\W\d\d?(\W\d\d?)?|\d\d?\W\d\d?\W\d{4})(?!\d)", text
            ):
                cleaned = _NUMERIC_DATE.fullmatch(re.sub(r"[^\d/-]", ".", match[0]))
                if cleaned and (timestamp := _parse_numeric_date(cleaned, order, False)):
                    return timestamp
            if year := re.search(r"(?<!\d)[12]\d{3}(?!\d)", text):
                return year[0]
        raise ValueError(f"{text[:40]!r} is not a date") from error


@functools.lru_cache(maxsize=1 << 17)  # each batch of a file repeats the earlier ones' times
def parse_clock_time(text: str) -> int | None:
    """Return a time of day as seconds after UTC midnight of its local date, or None if invalid.

    >>> [parse_clock_time(text) for text in ("0:01:02", "8:00:00 PDT", "1:00 PM GMT+0100", "?")]
    [62, 54000, 43200, None]
    """
    if _ISO_CLOCK_TIME.fullmatch(text):
        return 3600 * int(text[:2]) + 60 * int(text[3:5]) + int(text[6:])
    if not (match := _CLOCK_TIME.fullmatch(text.upper())):
        return None
    hours, minutes, seconds, meridiem, zone, offset_hours, offset_minutes = match.groups("0")
    if int(hours) > 23 or minutes > "59" or seconds > "60":
        return None
    hour = int(hours) if meridiem == "0" else int(hours) % 12 + 12 * (meridiem == "P")
    hour -= _UTC_OFFSET_HOURS.get(zone, 0) + int(offset_hours)
    minute = int(minutes) - int(offset_minutes) * (-1 if offset_hours[0] == "-" else 1)
    return 3600 * hour + 60 * minute + int(seconds)


def format_datetime(date_time: datetime) -> str:
    """Format in UTC. A naive `date_time` is taken as UTC."""
    naive = date_time.astimezone(UTC).replace(tzinfo=None) if date_time.tzinfo else date_time
    return naive.isoformat(timespec="seconds") + "Z"


def format_unix_time(seconds: float) -> str:
    if not 0 <= seconds < 2**35:
        raise ValueError(f"{seconds} is not a Unix time")
    return format_datetime(datetime(1970, 1, 1) + timedelta(seconds=seconds))


def _parse_numeric_date(match: re.Match[str], order: DateOrder, is_strict: bool) -> str:
    fields = [field for field in match.group(1, 3, 4) if field]
    if len(fields[0]) == 4:
        field_order = order.year_first if len(fields) == 3 else "YMD"
        text_by_name = dict(zip(field_order, fields, strict=False))
    elif len(fields) == 2 and len(fields[1]) == 4:
        text_by_name = {"M": fields[0], "Y": fields[1]}
    else:
        text_by_name = dict(zip(_resolve_field_order(match, order), fields, strict=True))
    year, month, day = (
        int(text) if (text := text_by_name.get(name, "")).isdigit() else 0 for name in "YMD"
    )
    if len(text_by_name["Y"]) == 2 and text_by_name["Y"].isdigit():
        year = _expand_year(year, month, day)
    elif len(text_by_name["Y"]) != 4:
        raise ValueError("the year has neither two nor four digits")
    if not year:
        return ""

    try:
        known_day = date(year, month or 1, day or 1)
    except ValueError:
        if is_strict:
            raise
        return f"{year:04}-{month:02}" if 1 <= month <= 12 else f"{year:04}"
    if not (month and day):
        return known_day.isoformat()[: 7 if month else 4]
    seconds = parse_clock_time(match[5] or "")
    if seconds is None:
        if match[5] and is_strict:
            raise ValueError("the time of day is invalid")
        return known_day.isoformat()
    return format_datetime(datetime(year, month, day) + timedelta(seconds=seconds))


def _resolve_field_order(match: re.Match[str], order: DateOrder) -> FieldOrder:
    """Order a date that does not begin with a four-digit year."""
    if not match[4]:
        raise ValueError("a field is missing")
    first, second = (int(field) if field.isdigit() else 0 for field in match.group(1, 3))
    if len(match[4]) <= 2 and (first > 31 or order.other == "YMD"):
        return "YMD"
    if first > 12 or second > 12 or first == second:
        return "MDY" if first <= 12 < second else "DMY"
    if order.other in ("DMY", "MDY"):
        return order.other
    # No convention puts the month first and separates with dots.
    if match[2] == "." and not order.is_contradictory:
        return "DMY"
    raise InputError(
        f"the date {match[0][:40]!r} could have its day or its month first. Write it as YYYY-MM-DD."
    )


def _expand_year(year: int, month: int, day: int) -> int:
    """Return the latest year with these last two digits in which the date is not in the future."""
    tomorrow = date.today() + timedelta(days=1)
    year += tomorrow.year // 100 * 100
    return year - 100 * ((year, month, day) > (tomorrow.year, tomorrow.month, tomorrow.day))


def _parse_number(match: re.Match[str]) -> str:
    """Read YYYYMMDD, a spreadsheet's day number, or Unix seconds or milliseconds."""
    if len(match[0]) == 8 and match[0].isdigit():
        return date.fromisoformat(match[0]).isoformat()
    number = float(match[0].replace(",", "."))
    if number < _MAX_SPREADSHEET_DAY:
        timestamp = format_datetime(_SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400)))
        return timestamp[:10] if number.is_integer() else timestamp
    return format_unix_time(number // 1000 if number >= _MIN_UNIX_MILLISECONDS else number)


def _parse_month_name(text: str) -> str:
    from dateutil import parser

    if not re.search(r"(?i)jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", text):
        raise ValueError("no month is named")
    offsets = {zone: 3600 * hours for zone, hours in _UTC_OFFSET_HOURS.items()}
    with warnings.catch_warnings(action="ignore"):
        # A field that the text lacks differs between the two results.
        first, second = (
            parser.parse(text[:80], default=default, tzinfos=offsets)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    if (first.year, first.month) != (second.year, second.month):
        raise ValueError("the year or the month is missing")
    if str(first.year) not in text:
        first = first.replace(year=_expand_year(first.year % 100, first.month, first.day))
    if first.day != second.day:
        return first.date().isoformat()[:7]
    return format_datetime(first) if ":" in text else first.date().isoformat()
