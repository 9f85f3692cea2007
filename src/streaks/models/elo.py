"""Elo's logistic curve."""

import math

import numpy as np

from streaks.core.arrays import FloatArray, Int32Array

ELO_SLOPE = math.log(10) / 400  # log odds per rating point
MAX_PERFORMANCE_DIFFERENCE = 800  # FIDE's value for a perfect score

# Shrinking limits keep Newton's method from oscillating where opponents are far apart.
_NEWTON_STEP_LIMITS = (400, 300, 200, 150, 100, 75, 50, 25, 10)


def compute_expected_score(rating_difference: FloatArray) -> FloatArray:
    return np.asarray(1 / (1 + np.exp(-ELO_SLOPE * rating_difference)))


def compute_performance(opponent_ratings: FloatArray, score: float) -> int:
    """Return the rating whose expected score is `score`, within 800 of the opponents' mean.

    >>> compute_performance(np.array([1400.0, 1600.0]), 1)
    1500
    """
    groups, points = np.zeros(len(opponent_ratings), np.int32), np.array([score], float)
    return int(compute_performances(groups, opponent_ratings, points)[0])


def compute_performances(
    groups: Int32Array, opponent_ratings: FloatArray, scores: FloatArray
) -> FloatArray:
    """Return `compute_performance` of each group of games, or NaN for a group with none."""

    def sum_by_group(values: FloatArray | None = None) -> FloatArray:
        return np.asarray(np.bincount(groups, values, len(scores)), float)

    game_counts = sum_by_group()
    mean = np.round(sum_by_group(opponent_ratings) / np.maximum(game_counts, 1))
    opponent_odds = np.exp(ELO_SLOPE * (opponent_ratings - mean[groups]))
    difference = np.zeros(len(scores))
    for max_step in _NEWTON_STEP_LIMITS:
        expected = 1 / (1 + opponent_odds * np.exp(-ELO_SLOPE * difference)[groups])
        slope = ELO_SLOPE * sum_by_group(expected * (1 - expected))
        step = (scores - sum_by_group(expected)) / np.maximum(slope, np.finfo(float).eps)
        difference += step.clip(-max_step, max_step)
        difference = difference.clip(-MAX_PERFORMANCE_DIFFERENCE, MAX_PERFORMANCE_DIFFERENCE)
    return np.where(game_counts > 0, np.round(mean + difference), np.nan)
