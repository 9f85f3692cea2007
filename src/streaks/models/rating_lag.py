"""Measure how far a list rating lags behind the ratings that follow it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from streaks.core.arrays import FloatArray

# A rating that rose by chance has mostly regressed by the end of this window.
LATER_GAME_RANGE = (50, 150)

_ANCHOR_INTERVAL = 5  # games between the windows whose medians are computed


def compute_rating_lag(rating: FloatArray) -> FloatArray:
    """Return the median of each game's later ratings, minus its own rating.

    `rating` holds one pool's ratings in order. Its last value stands in for games not yet played.

    >>> compute_rating_lag(np.repeat([2000.0, 2200.0], 200))[[0, 150, 250]].tolist()
    [0.0, 200.0, 0.0]
    """
    start, stop = LATER_GAME_RANGE
    later_ratings = np.pad(rating, (0, stop), "edge")[start:]
    windows = sliding_window_view(later_ratings, stop - start + 1)[::_ANCHOR_INTERVAL]
    medians = np.repeat(np.sort(windows)[:, (stop - start) // 2], _ANCHOR_INTERVAL)
    return np.asarray(medians[: len(rating)] - rating)
