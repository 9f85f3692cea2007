"""Converters for option values. Each raises `ValueError`, which click reports with the flag."""

import re
from datetime import date, datetime
from decimal import Decimal

from streaks.core import values

_DECIMAL = re.compile(
    r"[-+]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+(?:_\d+)*)(?:\.\d+)?(?:[eE][-+]?\d{1,2})?"
)
_AMBIGUOUS_POINT = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")  # a decimal point or a group separator


def _parse_decimal(value: object) -> Decimal:
    text = str(value).strip()
    if _AMBIGUOUS_POINT.fullmatch(text) or not _DECIMAL.fullmatch(text):
        raise ValueError(
            f"{text!r} is not an unambiguous number. Write it like 100000, 100,000 or 1e5."
        )
    return Decimal(text.replace(",", ""))


def parse_integer(value: object) -> int:
    """
    >>> [parse_integer(text) for text in ("1000000", "1,000,000", "1_000_000", "1e6", "2.5e3")]
    [1000000, 1000000, 1000000, 1000000, 2500]
    """
    number = _parse_decimal(value)
    if number != int(number):
        raise ValueError(f"{value!r} is not an integer.")
    return int(number)


def parse_rating(value: object) -> float:
    return float(_parse_decimal(value))


def parse_probability(value: object) -> float:
    return values.parse_probability(str(value))


def parse_date(text: str) -> date:
    try:
        return datetime.strptime(text.replace("/", "-").replace(".", "-"), "%Y-%m-%d").date()
    except ValueError as error:
        raise ValueError(f"{text!r} is not a date. Write it as YYYY-MM-DD.") from error


def parse_column(text: str) -> tuple[str, str]:
    name, _, header = text.partition("=")
    if not (name.strip() and header.strip()):
        raise ValueError(f"{text!r} is not NAME=HEADER, such as White=Player1.")
    return name, header
