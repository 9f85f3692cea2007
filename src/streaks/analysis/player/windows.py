"""Correct the p-value of a run that a window joins, for the windows that could have been chosen."""

import numpy as np

from streaks.analysis.player.analysis_input import AnalysisInput
from streaks.core.arrays import BoolArray
from streaks.core.text import normalize_event_name

# Each filter's share of the significance level is the reciprocal of this. The shares of all
# combinations of the six filters sum to 1.1**6 - 1, which is under 1.
_FILTER_PENALTY = 10


def mark_joins(games: AnalysisInput, whole_history: AnalysisInput) -> BoolArray:
    """Mark each of `games` that a game or gap of `whole_history` separates from the one before."""
    rows = np.searchsorted(whole_history.index, games.index)
    is_gap_removed = whole_history.probabilities.gap_before[rows] & ~games.probabilities.gap_before
    return np.append(False, (np.diff(rows) > 1) | is_gap_removed[1:])


def compute_window_multiplicity(games: AnalysisInput, whole_history: AnalysisInput) -> float:
    """Return the Bonferroni factor for the filters that selected `games` from `whole_history`.

    The union bound counts each game of the career once as a start. A filter multiplies that by the
    number of its distinct selections that can hold one game. Dates only cut runs, and add nothing.
    """
    selection, table = games.basis.selection, whole_history.history.table
    # Disjoint groups: each game has one opponent, one time control and one tournament flag.
    counts = [1 for value in (selection.opponent, selection.time_control) if value is not None]
    counts += [1] * selection.no_tournaments
    if selection.time_classes != whole_history.basis.selection.time_classes:
        time_classes = (
            table.pool[whole_history.index].map(lambda pool: pool.time_class).count_values()
        )
        counts.append(2 ** (len(time_classes) - 1))
    if selection.min_opponent_rating is not None:
        counts.append(
            len(np.unique(whole_history.prediction.ratings.opponent[whole_history.index]))
        )
    if selection.event is not None:
        events = table.event[whole_history.index].count_values()
        substring_count = max(
            _count_substrings(event.name) + _count_substrings(event.id) for event in events
        )
        counts.append(max(min(substring_count, 2 ** (len(events) - 1)), 1))
    return float(np.prod([_FILTER_PENALTY * float(count) for count in counts]))


def _count_substrings(name: str) -> int:
    length = len(normalize_event_name(name) or name)
    return length * (length + 1) // 2
