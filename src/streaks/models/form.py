"""Estimate how much a player's strength varies between sessions."""

import numpy as np

from streaks.core.arrays import BoolArray, FloatArray
from streaks.models.elo import ELO_SLOPE

_MIN_SESSION_SD, _MAX_SESSION_SD = 10, 110  # rating points
_PRIOR_INFORMATION = 300  # about that of 12 sessions of 20 even games with constant strength
_MAX_SESSION_Z_SCORE = 3.5


def estimate_session_sd(
    probabilities: FloatArray, result: FloatArray, is_session_start: BoolArray
) -> float:
    """Return the standard deviation in rating points, from within-session residual covariance.

    `probabilities` has shape (games, 3). Each session's residual cross-product is clipped at
    `(_MAX_SESSION_Z_SCORE**2 - 1) * variance`, so that one outlier cannot inflate the estimate.
    """
    expected_score, variance, score_slope = compute_score_moments(probabilities)
    residual, session_starts = result - expected_score, np.flatnonzero(is_session_start)

    def sum_by_session(values: FloatArray) -> FloatArray:
        return np.add.reduceat(values, session_starts)

    def sum_cross_products(values: FloatArray) -> FloatArray:
        return sum_by_session(values) ** 2 - sum_by_session(values**2)

    cross_products = np.minimum(
        sum_cross_products(residual), (_MAX_SESSION_Z_SCORE**2 - 1) * sum_by_session(variance)
    )
    information = sum_cross_products(score_slope).sum() + _PRIOR_INFORMATION
    session_sd = float(np.sqrt(max(cross_products.sum(), 0) / information)) / ELO_SLOPE
    return 0.0 if session_sd < _MIN_SESSION_SD else min(session_sd, _MAX_SESSION_SD)


def compute_score_moments(probabilities: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return each game's mean score, its variance, and the mean's derivative by the log odds."""
    loss, draw, win = probabilities.T
    mean = win + draw / 2
    return mean, win + draw / 4 - mean**2, (win * (1 - win) + loss * (1 - loss)) / 2
