"""Recover each entry's rating before its event, from the ratings recorded with its games."""

from dataclasses import dataclass

import numpy as np

from streaks.core.arrays import FloatArray
from streaks.data.categorical import find_next_marked
from streaks.data.site_rules import SITE_RULES
from streaks.models.elo import ELO_SLOPE, compute_expected_score
from streaks.models.field.entries import Entries

_MIN_CHANGE_COUNT = 20  # with fewer rating changes, the site's rule decides what was recorded
_DEFAULT_K = 16.0
_COMPARED_RATING_COUNT = 3
_MAX_CHANGE = 700  # no game moves even a new account further, so more is a typing error
_MAX_K = 300.0
_K_GAME_COUNT = 3  # K falls with every game, so only an entry's first changes estimate it
_K_PRIOR_WEIGHT = 0.02
_MIN_INFORMATIVE_RESIDUAL = 0.2
_UNSETTLED_K_RATIO = 1.25
_FIXED_POINT_ITERATIONS = 8


@dataclass(frozen=True, eq=False)
class EntryRatings:
    """`rating` is the pre-event rating, or NaN. `deviation` is its uncertainty beyond the usual."""

    rating: FloatArray
    deviation: FloatArray
    is_post_game: bool


def recover_ratings(entries: Entries) -> EntryRatings:
    """A post-game rating contains the game's result, which must not reach the game's prediction."""
    recorded, points = _remove_mistyped_ratings(entries), entries.points
    # Each pair of consecutive games of one entry, as the sides `earlier` and `later`.
    position = np.arange(len(entries.sides)) - np.repeat(
        entries.offsets[:-1], np.diff(entries.offsets)
    )
    pairs = np.flatnonzero((position >= 1) & (position <= _K_GAME_COUNT))
    earlier, later = entries.sides[pairs - 1], entries.sides[pairs]
    change = np.nan_to_num(recorded.ravel()[later] - recorded.ravel()[earlier])
    is_post_game = _detect_post_game_ratings(
        entries, change, points.ravel()[earlier], points.ravel()[later]
    )
    causing = later if is_post_game else earlier
    difference = recorded.ravel()[causing] - recorded.ravel()[causing ^ 1]
    if is_post_game:
        difference -= change + np.clip(change, -_DEFAULT_K, _DEFAULT_K)
    residual = np.nan_to_num(points.ravel()[causing] - compute_expected_score(difference))
    is_informative = np.abs(residual) > _MIN_INFORMATIVE_RESIDUAL
    implied_k = change[is_informative] / residual[is_informative]
    median_k = float(np.clip(np.median(implied_k), 0, _MAX_K)) if len(implied_k) else _DEFAULT_K
    entry = entries.ids.ravel()[later]
    k = (np.bincount(entry, change * residual, len(entries)) + _K_PRIOR_WEIGHT * median_k) / (
        np.bincount(entry, residual**2, len(entries)) + _K_PRIOR_WEIGHT
    )
    k = np.clip(k, 0, _MAX_K)

    first = find_next_marked(~np.isnan(recorded.ravel()[entries.sides]))[entries.offsets[:-1]]
    first_sides = entries.sides[np.minimum(first, entries.offsets[1:] - 1)]
    rating = recorded.ravel()[first_sides]
    if is_post_game:
        rows, colors = np.divmod(first_sides, 2)
        is_rated = entries.field.table.rated[rows] != 0
        both_k = np.where(is_rated, [k, k[entries.ids[rows, 1 - colors]]], 0)
        rating = _undo_game(rating, recorded[rows, 1 - colors], points[rows, colors], both_k)
    # Glicko moves a rating by its variance times the slope, so K reveals the variance.
    excess_k = np.maximum(k - _UNSETTLED_K_RATIO * max(median_k, _DEFAULT_K), 0)
    return EntryRatings(rating, np.sqrt(excess_k / ELO_SLOPE), is_post_game)


def _remove_mistyped_ratings(entries: Entries) -> FloatArray:
    """Return the recorded ratings, with NaN for an entry's early one that the others contradict."""
    recorded = entries.recorded_ratings
    starts = entries.offsets[:-1][np.diff(entries.offsets) >= _COMPARED_RATING_COUNT]
    sides = entries.sides[starts[:, None] + np.arange(_COMPARED_RATING_COUNT)]
    ratings = recorded.ravel()[sides]
    recorded.flat[sides[abs(ratings - np.median(ratings, axis=1, keepdims=True)) > _MAX_CHANGE]] = (
        np.nan
    )
    return recorded


def _detect_post_game_ratings(
    entries: Entries, change: FloatArray, earlier_points: FloatArray, later_points: FloatArray
) -> bool:
    """Return whether rating changes follow the later game's result: a table may name no site."""
    if np.count_nonzero(change) < _MIN_CHANGE_COUNT:
        return SITE_RULES[entries.field.site].records_post_game_ratings
    return bool(np.sign(change) @ (later_points - earlier_points) > 0)


def _undo_game(
    rating: FloatArray, opponent_rating: FloatArray, points: FloatArray, k: FloatArray
) -> FloatArray:
    """Solve for the pre-game `rating`. `k` has shape (2, entries): own, then the opponent's."""
    difference = np.nan_to_num(rating - opponent_rating)
    residual = np.zeros(len(rating))
    for _ in range(_FIXED_POINT_ITERATIONS):
        expected = compute_expected_score(difference - k.sum(axis=0) * residual)
        residual = points - expected
    return np.asarray(rating - k[0] * residual)
