"""Parse scalar values: ratings, results, probabilities and time controls."""

import functools
import re
from decimal import Decimal

_RATING = re.compile(r"(?:[A-Za-z]+\s*[=:]?\s*)?([1-9][0-9]{0,3})(?:[.,]([0-9]+))?\??")
_NUMBER = re.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d{1,3})?)\s*(%?)")
_SCORE_BY_NAME = {
    **dict.fromkeys(["w", "win", "won"], 1.0),
    **dict.fromkeys(["d", "draw", "drawn", "t", "tie", "½", "1/2", "="], 0.5),
    **dict.fromkeys(["l", "loss", "lost", "lose"], 0.0),
}


def parse_rating(value: object) -> int | None:
    """
    >>> [parse_rating(text) for text in (1500, "DWZ=1790", "1,790", "2700.5", "0", "2690:2222")]
    [1500, 1790, 1790, 2701, None, None]
    >>> parse_rating("?") is None
    True
    """
    return _parse_rating_text(str(value))


@functools.lru_cache(maxsize=8192)
def _parse_rating_text(text: str) -> int | None:
    match = _RATING.fullmatch(re.sub(r"^(\d)[,.'\s](\d{3})$", r"\1\2", text.strip()))
    # Half rounds up, by the first decimal.
    return int(match[1]) + ((match[2] or "0") >= "5") if match else None


def parse_number(text: str) -> float:
    """
    >>> parse_number("0.8"), parse_number("0,8"), parse_number("80 %")
    (0.8, 0.8, 0.8)
    """
    if not (match := _NUMBER.fullmatch(text.strip())):
        raise ValueError(f"{text!r} is not a number")
    return float(Decimal(match[1].replace(",", ".")) / (100 if match[2] else 1))


def parse_probability(text: str) -> float:
    if not 0 <= (value := parse_number(text)) <= 1:
        raise ValueError(f"{text} is not a probability from 0 to 1, or from 0% to 100%")
    return value


def parse_result(text: str) -> float:
    """Return a player's own score: 1, 0.5 or 0."""
    value = parse_number(text) if _NUMBER.fullmatch(text) else _SCORE_BY_NAME.get(text.lower())
    if value is None or value not in (0, 0.5, 1):
        raise ValueError(f"{text!r} is not a result: 1, 0.5 or 0, or win, draw or loss")
    return value


@functools.lru_cache(maxsize=1024)
def normalize_time_control(text: str) -> str:
    """
    >>> normalize_time_control("180+0"), normalize_time_control("3 days per move")
    ('180', '1/259200')
    >>> normalize_time_control("300.0")
    '300'
    """
    if days := re.fullmatch(r"(\d{1,3}) days? per move", text):
        return f"1/{int(days[1]) * 86400}"
    return "" if text in ("?", "-") else re.sub(r" |[.,]0+\b", "", text).removesuffix("+0")


@functools.lru_cache(maxsize=1024)
def parse_time_control(text: str) -> tuple[float, float] | None:
    """Return the base time and the increment in seconds, or None for a daily or unknown clock.

    >>> [parse_time_control(text) for text in ("180+2", "40/5400+30:1800+30", "1/86400")]
    [(180.0, 2.0), (5400.0, 30.0), None]
    """
    match = re.match(r"(?!1/)(?:\d+/)?(\d+)(?:\+(\d+(?:\.\d+)?))?(?::|$)", text)
    return (float(match[1]), float(match[2] or 0)) if match else None
