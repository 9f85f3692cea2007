"""Check a model's streak counts in a way that holds under any pairing or stopping rule."""

from typing import NamedTuple

import numpy as np

from streaks.core.arrays import BoolArray, FloatArray
from streaks.data.categorical import find_previous_marked


class StreakCount(NamedTuple):
    """Win streaks of `length` or more: the actual count, and each model's sequential expectation.

    `standard_deviation` is that of `actual - fitted`, if the fitted model is right.
    """

    length: int
    actual: int
    fitted: float
    classic: float
    standard_deviation: float


def compute_streak_counts(
    is_win: BoolArray, gap_before: BoolArray, fitted_win: FloatArray, classic_win: FloatArray
) -> list[StreakCount]:
    """Sum, for each length k, the win probabilities of the games that began at a streak of k - 1.

    >>> wins, p = np.array([True, True, False]), np.array([0.5, 0.25, 0.125])
    >>> [count[:3] for count in compute_streak_counts(wins, np.zeros(3, bool), p, p)]
    [(1, 1, 0.5), (2, 1, 0.25), (3, 0, 0.125)]
    """
    is_start = gap_before | np.append(True, ~is_win[:-1])
    earlier_win_counts = np.arange(len(is_win)) - find_previous_marked(is_start)
    columns = is_win, fitted_win, classic_win, fitted_win * (1 - fitted_win)
    totals = np.column_stack([np.bincount(earlier_win_counts, column) for column in columns])
    return [
        StreakCount(length, int(actual), fitted, classic, variance**0.5)
        for length, (actual, fitted, classic, variance) in enumerate(totals.tolist(), 1)
    ]
