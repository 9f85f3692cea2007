"""When each game ended, from the date and time tags that can be trusted."""

import re
from typing import NamedTuple

import numpy as np

from streaks.core.arrays import BoolArray, Int8Array, IntArray
from streaks.core.dates import DateOrder, parse_clock_time, parse_timestamp
from streaks.core.errors import InputError
from streaks.core.progress import logger
from streaks.data.categorical import Categorical, group_rows, mark_changes
from streaks.data.rounds import NO_ROUND, compute_round_numbers
from streaks.data.timestamps import NO_TIME, SECONDS_PER_DAY, TimePrecision, parse_iso_timestamps
from streaks.readers.tags.columns import TagColumns

DATE_TAGS = ("date", "utcdate", "enddate")

_STUDY_TAGS = ("studyname", "chaptername", "chapterurl", "broadcastname", "broadcasturl")
_STUDY_URL = re.compile(r"lichess\.org/(study|broadcast)/")
_HOUR = 3600
_MAX_GAME_INTERVAL = 2 * _HOUR
_MIN_MIDNIGHT_JUMP = 12 * _HOUR


class Timestamps(NamedTuple):
    time: IntArray
    precision: Int8Array

    def override(self, mask: BoolArray, time: IntArray, precision: Int8Array | int) -> "Timestamps":
        precision = np.where(mask, precision, self.precision).astype(np.int8)
        return Timestamps(np.where(mask, time, self.time), precision)


class EndTimes(NamedTuple):
    """`stated` takes UTC tags at face value and ignores a bare EndTime. Game ids hash it."""

    trusted: Timestamps
    stated: Timestamps
    is_invalid: BoolArray


def parse_date_column(
    column: Categorical[str], order: DateOrder, lines: IntArray
) -> tuple[Timestamps, BoolArray]:
    """Return the valid part of each date, and a mask of the dates that have none."""
    texts, invalid_codes, partial_codes = [], [], []
    for code, text in enumerate(column.categories):
        try:
            try:
                texts.append(parse_timestamp(text, order))
            except ValueError:
                texts.append(parse_timestamp(text, order, is_strict=False))
                partial_codes.append(code)
        except ValueError:
            texts.append("")
            invalid_codes.append(code)
        except InputError as error:
            line = lines[np.argmax(column.codes == code)]
            raise InputError(f"at line {line:,}, {error}") from error
    if len(rows := np.flatnonzero(np.isin(column.codes, partial_codes))):
        logger.warning(
            "Kept only the valid part of %d invalid date(s), such as %r at line %d.",
            *(len(rows), column.get_value(rows[0])[:40], lines[rows[0]]),
        )
    time, precision = parse_iso_timestamps(texts)
    timestamps = Timestamps(time[column.codes], precision[column.codes])
    return timestamps, np.isin(column.codes, invalid_codes)


def mark_study_games(tags: TagColumns, has_address: BoolArray) -> BoolArray:
    """Mark games from a Lichess study or broadcast, whose UTC tags date the chapter."""
    if has_address.all():
        return ~has_address
    has_url = tags["site"].to_mask(_STUDY_URL.search) | tags["gameurl"].to_mask(_STUDY_URL.search)
    return ~has_address & (has_url | tags.mark_present(*_STUDY_TAGS))


def compute_end_times(
    tags: TagColumns, order: DateOrder, lines: IntArray, is_online: BoolArray, is_study: BoolArray
) -> EndTimes:
    end_date, is_end_invalid = parse_date_column(tags["enddate"], order, lines)
    end_clock = _parse_clock_column(tags["endtime"])
    has_end = (end_date.precision == TimePrecision.DAY) & (end_clock != NO_TIME)
    end_date = end_date.override(has_end, end_date.time + end_clock, TimePrecision.SECOND)
    has_end = end_date.precision == TimePrecision.SECOND
    if has_end.all():
        return EndTimes(end_date, end_date, ~has_end)

    date, is_date_invalid = parse_date_column(tags["date"], order, lines)
    utc_date, is_utc_invalid = parse_date_column(tags["utcdate"], order, lines)
    is_undated = date.precision == TimePrecision.UNKNOWN
    start_clock = _parse_clock_column(tags["utctime"])
    has_start = (utc_date.precision == TimePrecision.DAY) & (start_clock != NO_TIME)
    start = utc_date.override(has_start, utc_date.time + start_clock, TimePrecision.SECOND)
    stated = date.override(has_start | is_undated, *start).override(has_end, *end_date)

    # Other programs also stamp a game with the time at which it was entered.
    is_contradicted = ~is_online & ~is_undated & (abs(date.time - utc_date.time) > SECONDS_PER_DAY)
    is_start_trusted = ~is_study & ~(is_contradicted & (date.precision >= TimePrecision.DAY))
    is_start_trusted &= is_online | is_undated | (start.time - date.time < 366 * SECONDS_PER_DAY)
    days = date.override(is_start_trusted & (has_start | is_undated), *start)
    days = days.override((days.precision == TimePrecision.UNKNOWN) | has_end, *end_date)

    has_clock = ~has_end & (end_clock != NO_TIME)
    after_start = days.time + (end_clock - days.time) % SECONDS_PER_DAY
    is_timed = days.precision == TimePrecision.SECOND
    trusted = days.override(has_clock & is_timed, after_start, TimePrecision.SECOND)
    bare_clock = np.where(has_clock, end_clock, _parse_clock_column(tags["starttime"]))
    is_bare = (bare_clock != NO_TIME) & (days.precision == TimePrecision.DAY)
    trusted = trusted.override(is_bare, days.time + bare_clock, TimePrecision.SECOND)
    if is_bare.any() or (is_timed & ~is_online).any():
        is_checked = is_bare | ~is_online | (days.precision == TimePrecision.DAY)
        trusted = _reconcile_with_rounds(tags, date, trusted, is_checked, is_bare)
    is_invalid = is_date_invalid | is_utc_invalid | is_end_invalid
    is_invalid &= trusted.precision == TimePrecision.UNKNOWN
    return EndTimes(trusted, stated, is_invalid)


def _parse_clock_column(column: Categorical[str]) -> IntArray:
    seconds = map(parse_clock_time, column.categories)
    return np.array([NO_TIME if value is None else value for value in seconds])[column.codes]


def _reconcile_with_rounds(
    tags: TagColumns, date: Timestamps, times: Timestamps, is_checked: BoolArray, is_bare: BoolArray
) -> Timestamps:
    """Add a day to bare times after midnight, and drop the times that contradict the rounds."""
    time, rounds = times.time.copy(), compute_round_numbers(tags["round"])
    unnumbered = np.flatnonzero(is_bare & (rounds == NO_ROUND))
    time[unnumbered] = _unwrap_midnights(time[unnumbered], date.time[unnumbered])

    rows = np.flatnonzero(is_checked & (rounds != NO_ROUND) & (date.precision == TimePrecision.DAY))
    group, _ = group_rows(tags["event"].codes[rows], date.time[rows])
    order = np.lexsort((time[rows], rounds[rows], group))
    rows, group = rows[order], group[order]
    first_time = time[rows[mark_changes(group)]][group]
    time[rows] += SECONDS_PER_DAY * (is_bare[rows] & (time[rows] < first_time - _MIN_MIDNIGHT_JUMP))

    order = np.lexsort((time[rows], rounds[rows], group))
    rows, group = rows[order], group[order]
    is_suspect = times.precision[rows] != TimePrecision.SECOND
    is_suspect[1:] |= (np.diff(time[rows]) < 0) & (np.diff(group) == 0)
    is_dropped = np.zeros(len(time), bool)
    is_dropped[rows] = (np.bincount(group, is_suspect) > 0)[group]
    return Timestamps(time, times.precision).override(is_dropped, *date)


def _unwrap_midnights(time: IntArray, day: IntArray) -> IntArray:
    """Add a day to a game that began before midnight and ended after it.

    In a file in time order, that is the last game of its `day`, soon after the one before it.
    """
    steps = np.diff(time)
    direction = 1 if (steps > 0).sum() >= (steps < 0).sum() else -1
    time, day = time[::direction].copy(), day[::direction]
    delay = time[1:] + SECONDS_PER_DAY - time[:-1]
    is_last_of_day = np.append(day[2:] > day[1:-1], True)
    time[1:] += SECONDS_PER_DAY * (
        (day[1:] == day[:-1]) & is_last_of_day & (delay < _MAX_GAME_INTERVAL)
    )
    return time[::direction]
