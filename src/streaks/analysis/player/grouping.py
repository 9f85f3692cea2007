"""Split a history's games into the groups that `compare` tests."""

import dataclasses
from collections import Counter

import numpy as np

from streaks.core.options import Grouping
from streaks.core.text import normalize_player_name
from streaks.data.categorical import Categorical, find_indices
from streaks.data.game_table import COLOR_NAMES
from streaks.data.history import History
from streaks.data.sessions import NO_EVENT, compute_event_ids
from streaks.data.timestamps import NO_TIME, compute_years
from streaks.models.features import Features

TOURNAMENT, OTHER, UNKNOWN = "tournament", "other", "unknown"


def label_games(history: History, by: Grouping) -> Categorical[str]:
    """Return the name of each game's group."""
    table = history.table
    match by:
        case "tournament":
            return Categorical((~table.is_tournament).astype(np.int32), [TOURNAMENT, OTHER])
        case "color":
            return Categorical(history.color.astype(np.int32), COLOR_NAMES)
        case "time-class":
            return table.pool.map(lambda pool: pool.time_class)
        case "year":
            years = np.where(table.end_time == NO_TIME, 0, compute_years(table.end_time))
            distinct_years, codes = np.unique(years, return_inverse=True)
            labels = [str(year or UNKNOWN) for year in distinct_years.tolist()]
            return Categorical(codes.astype(np.int32), labels)
        case "opponent":
            opponents = history.opponent
            spellings = {normalize_player_name(name): name for name in opponents.categories[::-1]}
            return opponents.map(lambda name: spellings[normalize_player_name(name)])
        case "event":
            return _label_events(history)


def _label_events(history: History) -> Categorical[str]:
    """Name each tournament with its first date, and number those that would share a label."""
    event_ids, codes = np.unique(compute_event_ids(history), return_inverse=True)
    first_rows = find_indices(codes, np.arange(len(event_ids))).tolist()
    labels: list[str] = []
    label_counts: Counter[str] = Counter()
    for event_id, row in zip(event_ids, first_rows, strict=True):
        event = history.table.event.get_value(row)
        day = history.table.format_end_time(row).partition("T")[0] or "undated"
        label = OTHER if event_id == NO_EVENT else f"{event.name or event.id or UNKNOWN} ({day})"
        label_counts[label] += 1
        labels.append(label if label_counts[label] == 1 else f"{label} #{label_counts[label]}")
    return Categorical(codes.astype(np.int32), labels)


def remove_grouping_terms(features: Features, by: Grouping) -> Features:
    """Return `features` without the terms through which a fit would absorb the grouping.

    An increment often marks exactly the tournament games, or one time class, so it goes with them.
    """
    no_games = np.zeros(len(features), bool)
    match by:
        case "tournament" | "event":
            return dataclasses.replace(features, is_tournament=no_games, has_increment=no_games)
        case "color":
            return dataclasses.replace(features, is_white=no_games)
        case "time-class":
            time_class = next(iter(features.stratum.count_values())).pool.time_class
            merged = features.stratum.map(
                lambda stratum: stratum._replace(pool=stratum.pool._replace(time_class=time_class))
            )
            return dataclasses.replace(features, stratum=merged, has_increment=no_games)
    return features
