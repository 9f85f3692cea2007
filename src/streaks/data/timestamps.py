"""Timestamps of which only a part may be known: Unix seconds with a precision."""

from collections.abc import Sequence
from datetime import date
from enum import IntEnum

import numpy as np

from streaks.core.arrays import Int8Array, IntArray

SECONDS_PER_DAY = 86_400
NO_TIME = -(2**40)  # before the year 1, so that a game with no date sorts first


class TimePrecision(IntEnum):
    """How much of a timestamp is known. The timestamp is the start of the known period."""

    UNKNOWN = 0
    YEAR = 1
    MONTH = 2
    DAY = 3
    SECOND = 4


# Indexed by precision: the length of the ISO 8601 text, and numpy's unit.
_TEXT_LENGTHS = (0, len("YYYY"), len("YYYY-MM"), len("YYYY-MM-DD"), len("YYYY-MM-DDThh:mm:ssZ"))
_UNITS = ("", "Y", "M", "D", "s")


def parse_iso_timestamps(texts: Sequence[str]) -> tuple[IntArray, Int8Array]:
    """Return the time and the precision of ISO 8601 texts as `format_iso_timestamps` writes them.

    >>> [part.tolist() for part in parse_iso_timestamps(["1971", "1970-01-01T00:01:00Z"])]
    [[31536000, 60], [1, 4]]
    """
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    precision = np.searchsorted(_TEXT_LENGTHS, lengths).astype(np.int8)
    # Truncating to 19 characters removes the Z, which numpy does not accept.
    time = np.array(texts, "U19").astype("datetime64[s]").astype(np.int64)
    return np.where(precision == TimePrecision.UNKNOWN, NO_TIME, time), precision


def format_iso_timestamps(time: IntArray, precision: Int8Array) -> list[str]:
    """Return as much of each timestamp as is known, in ISO 8601 and UTC."""
    texts = np.datetime_as_string(time.astype("datetime64[s]"), timezone="UTC").tolist()
    if (precision == TimePrecision.SECOND).all():
        return list(texts)
    lengths = np.array(_TEXT_LENGTHS)[precision].tolist()
    return [text[:length] for text, length in zip(texts, lengths, strict=True)]


def format_iso_timestamp(time: int, precision: int = TimePrecision.SECOND) -> str:
    return format_iso_timestamps(np.array([time]), np.array([precision], np.int8))[0]


def compute_period_ends(time: IntArray, precision: Int8Array) -> IntArray:
    """Return the first second after each timestamp's period."""
    ends = np.full(len(time), -NO_TIME)
    for value in list(TimePrecision)[1:]:
        rows = precision == value
        periods = time[rows].astype("datetime64[s]").astype(f"datetime64[{_UNITS[value]}]")
        next_periods = periods + np.ones(1, f"timedelta64[{_UNITS[value]}]")
        ends[rows] = next_periods.astype("datetime64[s]").astype(np.int64)
    return ends


def compute_years(time: IntArray) -> IntArray:
    return time.astype("datetime64[s]").astype("datetime64[Y]").astype(np.int64) + 1970


def get_day_start(day: date) -> int:
    """Return the Unix time at which the UTC `day` begins."""
    return (day - date(1970, 1, 1)).days * SECONDS_PER_DAY
