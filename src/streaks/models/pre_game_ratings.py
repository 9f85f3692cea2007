"""Recover the ratings before each game, and estimate how uncertain they were."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from streaks.core.arrays import BoolArray, FloatArray, IntArray
from streaks.data.history import History
from streaks.models.elo import ELO_SLOPE, compute_expected_score

_DEFAULT_K_FACTOR = 16.0
_MAX_SETTLED_K_FACTOR = 32.0
_UNSETTLED_K_RATIO = 1.5
_MEDIAN_RADIUS = 4  # games on each side
_MIN_INFORMATIVE_RESIDUAL = 0.2
_MAX_TYPICAL_CHANGE = 20
_MAX_CHANGE_RATIO, _CHANGE_TOLERANCE = 3, 10


@dataclass(frozen=True)
class PreGameRatings:
    """Columns of shape (games,), in rating points. A missing rating is NaN.

    `k_factor` is the settled rating change per point of residual score in the game's pool.
    `rating_deviation` is the player's Glicko deviation in excess of a settled rating's.
    """

    player: FloatArray
    opponent: FloatArray
    k_factor: FloatArray
    rating_deviation: FloatArray


def recover_pre_game_ratings(history: History) -> PreGameRatings:
    game_count, rules = len(history), history.site_rules
    ratings = PreGameRatings(
        history.rating, history.opponent_rating, np.zeros(game_count), np.zeros(game_count)
    )
    if not rules.is_online:
        return ratings  # Ratings are constant between lists.
    segment_ids, result = np.cumsum(history.gap_before), history.result
    pool_codes = np.where(
        history.is_casual | np.isnan(ratings.player), -1, history.table.pool.codes
    )
    for code in np.flatnonzero(np.bincount(pool_codes[pool_codes >= 0])):
        rows = np.flatnonzero(pool_codes == code)
        steps = np.where(np.diff(segment_ids[rows]) == 0, np.diff(ratings.player[rows]), np.nan)
        _recover_pool(ratings, rows, steps, result[rows], rules.records_post_game_ratings)
    return ratings


def _recover_pool(
    ratings: PreGameRatings,
    rows: IntArray,
    rating_steps: FloatArray,
    result: FloatArray,
    is_post_game: bool,
) -> None:
    """Update `rows` of `ratings`, given the differences between consecutive recorded ratings."""
    change = np.concatenate([[np.nan], rating_steps] if is_post_game else [rating_steps, [np.nan]])
    difference = np.nan_to_num(ratings.player[rows] - ratings.opponent[rows])
    residual = result - compute_expected_score(difference)
    if is_post_game:
        # The game itself moved the recorded difference by twice the change.
        typical_change = np.where(
            change * residual > 0,
            np.clip(change, -_MAX_TYPICAL_CHANGE, _MAX_TYPICAL_CHANGE),
            _DEFAULT_K_FACTOR * residual,
        )
        residual = result - compute_expected_score(difference - 2 * typical_change)
    local_k, settled_k = _estimate_k_factors(change, residual)
    ratings.k_factor[rows] = settled_k
    # In Glicko, the K-factor is the rating's variance times the slope.
    excess_k = np.maximum(local_k - _UNSETTLED_K_RATIO * max(settled_k, _DEFAULT_K_FACTOR), 0)
    ratings.rating_deviation[rows] = np.sqrt(excess_k / ELO_SLOPE)
    if is_post_game:
        estimate = local_k * residual
        change = np.where(_is_plausible(change, estimate, result), change, estimate)
        ratings.player[rows] -= np.round(change)
        # The opponents of an unsettled account have the settled K-factor.
        ratings.opponent[rows] += np.round(np.where(excess_k > 0, settled_k * residual, change))


def _estimate_k_factors(change: FloatArray, residual: FloatArray) -> tuple[FloatArray, float]:
    """Return the running median and the overall median of the implied K-factor."""
    rows = np.flatnonzero((abs(residual) > _MIN_INFORMATIVE_RESIDUAL) & (change * residual > 0))
    if not len(rows):
        return np.full(len(change), _DEFAULT_K_FACTOR), _DEFAULT_K_FACTOR
    implied_k = change[rows] / residual[rows]
    padded = np.pad(implied_k, _MEDIAN_RADIUS, "reflect")
    local_k = np.sort(sliding_window_view(padded, 2 * _MEDIAN_RADIUS + 1))[:, _MEDIAN_RADIUS]
    settled_k = min(float(np.median(implied_k)), _MAX_SETTLED_K_FACTOR)
    return np.interp(np.arange(len(change)), rows, local_k), settled_k


def _is_plausible(change: FloatArray, estimate: FloatArray, result: FloatArray) -> BoolArray:
    """Reject a change whose sign contradicts the result, or that far exceeds the estimate."""
    max_change = _MAX_CHANGE_RATIO * abs(estimate) + _CHANGE_TOLERANCE
    return np.asarray((change * (result - 0.5) >= 0) & (abs(change) <= max_change))
