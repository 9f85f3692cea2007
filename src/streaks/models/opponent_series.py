"""A series is a run of games against one opponent, whose rating may be wrong in all of them."""

import numpy as np

from streaks.core.arrays import IntArray
from streaks.data.categorical import mark_changes
from streaks.engines.logit_filter import SeriesEffect
from streaks.models.elo import ELO_SLOPE

MIN_SERIES_GAME_COUNT = 4
UNKNOWN_OPPONENT = -1

_MAX_GAME_INTERVAL = 30  # between consecutive games of a series
_MISRATED_PROBABILITY = 0.2
_MISRATING_SD = 300  # rating points
_MISRATINGS = np.array([sign * size for size in (100, 200, 300, 450, 600, 800) for sign in (1, -1)])
_MISRATING_WIDTHS = np.repeat([150, 100, 125, 150, 175, 200], 2)  # of each value's interval


def find_opponent_series(opponent_ids: IntArray) -> IntArray:
    """Number each series from 1, and return 0 for every other game.

    >>> find_opponent_series(np.array([7, 7, 3, 7, 7, 3])).tolist()
    [1, 1, 0, 1, 1, 0]
    """
    order = np.argsort(opponent_ids, kind="stable")
    is_start = mark_changes(opponent_ids[order]) | (opponent_ids[order] == UNKNOWN_OPPONENT)
    is_start[1:] |= np.diff(order) > _MAX_GAME_INTERVAL
    group_ids = np.cumsum(is_start) - 1
    is_series = np.bincount(group_ids) >= MIN_SERIES_GAME_COUNT
    series_ids = np.empty(len(order), np.int64)
    series_ids[order] = (np.cumsum(is_series) * is_series)[group_ids]
    return series_ids


def build_series_effect(series_ids: IntArray) -> SeriesEffect:
    """Return a spike-and-slab prior: most opponents are rated correctly, and some are far off."""
    slab = _MISRATING_WIDTHS * np.exp(-((_MISRATINGS / _MISRATING_SD) ** 2) / 2)
    weights = np.append(1 - _MISRATED_PROBABILITY, _MISRATED_PROBABILITY * slab / slab.sum())
    return SeriesEffect(series_ids, ELO_SLOPE * np.append(0, _MISRATINGS), weights)
