"""The outcome model that the field model fits and the tournament engines sample.

With `z` White's advantage in log odds and `c` the draw margin, White wins with probability
logistic(z - c) and loses with probability logistic(-z - c). log c is linear in the game's features.
The helpers take scalars inside kernels, and arrays outside them.
"""

from typing import Any

import numpy as np

from streaks.core.arrays import FloatArray
from streaks.engines.compilation import mark_inlined

MARGIN_FEATURE_NAMES = ("constant", "level", "level_squared", "difference", "progress", "leaders")
MAX_LOG_ODDS = 30.0
MAX_LOG_MARGIN = 1.5

_LOGISTIC_ATTENUATION = np.pi / 8
_RATING_UNIT = 400.0
_REFERENCE_RATING = 2500.0
_MIN_LEVEL, _MAX_LEVEL = -1.25, 1.5
_MAX_DIFFERENCE = 2.0
_LEADER_SCORE_SHARE = 0.8


@mark_inlined
def compute_level(rating: Any) -> Any:
    """Standardize `rating`, clipped to the range on which the stored constants were fitted."""
    level = (rating - _REFERENCE_RATING) / _RATING_UNIT
    return np.minimum(np.maximum(level, _MIN_LEVEL), _MAX_LEVEL)


@mark_inlined
def compute_margin_features(
    white_rating: Any, black_rating: Any, high_score: Any, round_index: Any, round_count: Any
) -> tuple[Any, ...]:
    """Return the features in MARGIN_FEATURE_NAMES.

    `high_score` is the higher of the two scores before the game, and `round_index` starts at 0.
    Players with nearly perfect scores draw far more often as the last round approaches.
    """
    level = compute_level((white_rating + black_rating) / 2)
    difference = np.minimum(np.abs(white_rating - black_rating) / _RATING_UNIT, _MAX_DIFFERENCE)
    score_share = np.minimum(high_score / np.maximum(round_index, 1), 1.0)
    lead = np.maximum(score_share - _LEADER_SCORE_SHARE, 0.0) / (1 - _LEADER_SCORE_SHARE)
    progress = round_index / round_count
    leaders = lead / (round_count - round_index)
    return 0 * level + 1, level, level * level, difference, progress, leaders


@mark_inlined
def compute_margin(log_margin: Any) -> Any:
    return np.exp(np.minimum(log_margin, MAX_LOG_MARGIN))


@mark_inlined
def compute_attenuation(variance: Any) -> Any:
    """Return `k` such that the mean of logistic(x) over N(m, `variance`) is near logistic(k m).

    This is the approximation of MacKay (1992), "The evidence framework applied to classification".
    """
    return 1 / np.sqrt(1 + _LOGISTIC_ATTENUATION * variance)


@mark_inlined
def compute_logistic(log_odds: Any) -> Any:
    return 1 / (1 + np.exp(-np.minimum(np.maximum(log_odds, -MAX_LOG_ODDS), MAX_LOG_ODDS)))


def compute_outcome_probabilities(
    advantage: FloatArray, margin: FloatArray, variance: FloatArray
) -> FloatArray:
    """Return shape (games, 3), indexed by Outcome. `variance` is that of `advantage`."""
    attenuation = compute_attenuation(variance)
    win = compute_logistic(attenuation * (advantage - margin))
    loss = compute_logistic(attenuation * (-advantage - margin))
    return np.column_stack([loss, win * loss * np.expm1(2 * attenuation * margin), win])
