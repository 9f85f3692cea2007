"""Group a history's games into sessions and into tournaments."""

import numpy as np

from streaks.core.arrays import IntArray
from streaks.data.categorical import group_rows, mark_changes
from streaks.data.history import History
from streaks.data.timestamps import NO_TIME, SECONDS_PER_DAY, TimePrecision, compute_years

NO_EVENT = -1


def compute_session_ids(history: History) -> IntArray:
    """Number the runs of consecutive games that share a session, from 0.

    A session is a UTC day, or an event for over-the-board games that have no time of day.
    """
    table = history.table
    is_by_day = (table.time_precision == TimePrecision.SECOND) | history.site_rules.is_online
    day = np.where(is_by_day, table.end_time // SECONDS_PER_DAY, NO_TIME)
    event = np.where(is_by_day, NO_EVENT, table.identify_events().codes)
    return np.cumsum(mark_changes(day, event)) - 1


def compute_event_ids(history: History) -> IntArray:
    """Return a number for each tournament, and NO_EVENT for games outside tournaments.

    A tournament is known by its site's id. One that has none is known by its name, its place and
    its year, or online, where names recur daily, by its name and session.
    """
    table = history.table
    event = table.identify_events()
    is_online = history.site_rules.is_online
    period = compute_session_ids(history) if is_online else compute_years(table.end_time)
    # An event with numbered rounds is named once, and may pass midnight.
    is_unique = table.event.to_mask(lambda event: event.id)
    is_unique |= is_online & table.round.to_mask(bool)
    group, _ = group_rows(event.codes, np.where(is_unique, 0, period))
    return np.where(table.is_tournament, group, NO_EVENT)
