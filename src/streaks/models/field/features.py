"""The design matrices of the field model. No feature of an entry uses a later event."""

from dataclasses import dataclass

import numpy as np

from streaks.core import limits
from streaks.core.arrays import BoolArray, FloatArray, IntArray
from streaks.data.categorical import find_previous_marked, mark_changes
from streaks.engines.tournaments.outcomes import compute_level, compute_margin_features
from streaks.models.elo import ELO_SLOPE
from streaks.models.field.entries import Entries
from streaks.models.field.ratings import EntryRatings, recover_ratings

STRENGTH_FEATURE_NAMES = (
    "constant",
    "rating",
    "rating_squared",
    "rating_cubed",
    "below_recent",
    "below_peak",
    "below_first",
    "deviation",
    "deviation_by_rating",
    "first_event",
    "unrated",
)
FORM_FEATURE_NAMES = ("constant", "level", "unsettled", "moved", "unrated")
OFFSET_FEATURE_NAMES = ("constant", "level", "unrated")

_NOMINAL_RATING = 2000.0  # of a field in which no player is rated
_RECENT_EVENT_COUNT = 8
_MAX_RATING_DISTANCE = 800.0  # a polynomial or a rating history is not extrapolated past this
_RATING_UNIT = 400.0
_UNSETTLED_DEVIATION = 60.0
_MOVED_DISTANCE = 100.0


@dataclass(frozen=True, eq=False)
class FieldFeatures:
    """Matrices have one row for each feature, and one column for each entry, player or game.

    `rating` is the pre-event rating, with the event's mean where `is_unrated`. `below_peak` is its
    distance under the player's highest earlier one.
    """

    entries: Entries
    ratings: EntryRatings
    rating: FloatArray
    is_unrated: BoolArray
    below_peak: FloatArray
    strength: FloatArray
    form: FloatArray
    offset: FloatArray
    margin: FloatArray


def build_field_features(entries: Entries) -> FieldFeatures:
    ratings = recover_ratings(entries)
    is_first = mark_changes(entries.player)
    # A missing rating is the player's latest earlier one, or else the event's mean.
    rating = ratings.rating[find_previous_marked(is_first | ~np.isnan(ratings.rating))]
    is_unrated = np.isnan(rating)
    distances = _compare_with_earlier_ratings(entries, rating)
    below_recent, below_peak, below_first = distances.clip(
        -_MAX_RATING_DISTANCE, _MAX_RATING_DISTANCE
    )
    mean_rating = _NOMINAL_RATING if is_unrated.all() else float(np.nanmean(rating))
    rating = np.where(is_unrated, _compute_event_means(entries.event, rating, mean_rating), rating)
    distance = np.clip(rating - mean_rating, -_MAX_RATING_DISTANCE, _MAX_RATING_DISTANCE)
    scaled, deviation = distance / _RATING_UNIT, ELO_SLOPE * ratings.deviation
    one, level = np.ones(len(entries)), np.where(is_unrated, 0, compute_level(rating))
    strength = [
        one,
        ELO_SLOPE * (rating - mean_rating),
        scaled**2,
        scaled**2 * scaled,
        ELO_SLOPE * below_recent,
        ELO_SLOPE * below_peak,
        ELO_SLOPE * below_first,
        deviation,
        deviation * scaled,
        is_first,
        is_unrated,
    ]
    form = [
        one,
        level,
        np.log1p((ratings.deviation / _UNSETTLED_DEVIATION) ** 2),
        np.log1p((below_recent / _MOVED_DISTANCE) ** 2),
        is_unrated,
    ]
    schedule = entries.schedule
    white_rating, black_rating = rating[entries.ids.T]
    high_score = np.maximum(*entries.compute_previous_scores().T)
    margin = compute_margin_features(
        white_rating, black_rating, high_score, schedule.round_index, schedule.round_count
    )
    return FieldFeatures(
        entries,
        ratings,
        rating,
        is_unrated,
        below_peak=distances[1],
        strength=np.array(strength),
        form=np.array(form),
        offset=np.array([one, level, is_unrated])[:, is_first],
        margin=np.array(margin),
    )


def _compute_event_means(event: IntArray, rating: FloatArray, default: float) -> FloatArray:
    counts = np.bincount(event, ~np.isnan(rating))
    means = np.bincount(event, np.nan_to_num(rating)) / np.maximum(counts, 1)
    return np.where(counts > 0, means, default)[event]


def _compare_with_earlier_ratings(entries: Entries, rating: FloatArray) -> FloatArray:
    """Return the recent mean, the peak and the first rating, less `rating`: shape (3, entries).

    Each is taken over the player's events up to this one, in the same rating pool.
    """
    pool = entries.field.table.pool.codes[entries.sides[entries.offsets[:-1]] // 2]
    rated = np.flatnonzero(~np.isnan(rating))
    order = rated[np.lexsort((pool[rated], entries.player[rated]))]
    values, index = rating[order], np.arange(len(order))
    is_start = mark_changes(entries.player[order], pool[order])
    start = find_previous_marked(is_start)
    window_start = np.maximum(start, index - _RECENT_EVENT_COUNT)
    totals = np.append(0, np.cumsum(values))
    recent = (totals[index + 1] - totals[window_start]) / (index + 1 - window_start)
    # Adding a larger constant to each later group restarts the running maximum there.
    shift = np.cumsum(is_start) * (2 * limits.MAX_RATING)
    peak = np.maximum.accumulate(values + shift) - shift
    distances = np.zeros((3, len(rating)))
    distances[:, order] = np.array([recent, peak, values[start]]) - values
    return distances
