"""The stored constants of the field model, which are the means of its normal priors."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from streaks.core.arrays import FloatArray
from streaks.data.field import Field
from streaks.data.site_rules import SITE_RULES
from streaks.engines.tournaments.outcomes import (
    compute_level,
    compute_margin,
    compute_margin_features,
    compute_outcome_probabilities,
)
from streaks.models.elo import ELO_SLOPE
from streaks.models.field.features import FORM_FEATURE_NAMES


class Coefficients(NamedTuple):
    """`variance` has the form's log variance coefficients, then the offset's."""

    strength: FloatArray
    color: FloatArray
    margin: FloatArray
    variance: FloatArray


@dataclass(frozen=True, eq=False)
class FieldConstants:
    name: str
    source: str
    coefficients: Coefficients


def _build_coefficients(**values: list[float]) -> Coefficients:
    return Coefficients(**{name: np.array(row, float) for name, row in values.items()})


# The order within each list is that of the feature names in features.py and outcomes.py.
PRIOR_SD = _build_coefficients(
    strength=[10, 0.15, 0.1, 0.02, 0.2, 0.2, 0.2, 0.3, 0.2, 0.2, 1],
    color=[0.07],
    margin=[0.7, 0.3, 0.03, 0.2, 0.3, 0.7],
    variance=[0.8, 0.3, 0.3, 0.3, 0.5, 0.8, 0.3, 0.5],
)

# scripts/field_study.py refits these. The polynomial in rating is centered on each field's mean,
# so it does not carry over. Few of those games lack a rating, so the terms for that are a judgment:
# 170 points under the event's mean, with an offset of about 240 points and form of about 100.
ONLINE = FieldConstants(
    "online",
    "142 Titled Tuesday blitz events",
    _build_coefficients(
        strength=[0, 0.74, 0, 0, 0.13, 0.17, 0.26, 0.2, -0.4, 0.04, -1],
        color=[0.13],
        margin=[-1.51, 0.32, 0.06, 0.09, -0.09, 2.02],
        variance=[-2.93, -0.54, 0.94, 1.11, 1.8, -2.38, -0.84, 3],
    ),
)
CLASSICAL = FieldConstants(
    "classical",
    "71,000 classical games of masters",
    _build_coefficients(
        strength=[0, 1.12, 0, 0, 0.19, 0.1, -0.04, 0.2, -0.4, -0.23, -1],
        color=[0.35],
        margin=[0.21, 0.37, 0.06, -0.26, 0.04, -0.25],
        variance=[-3.08, -1.62, 1.06, 0.91, 2, -3.47, -0.99, 4.1],
    ),
)
RAPID = FieldConstants(
    "rapid",
    "13,000 rapid games of masters",
    _build_coefficients(
        strength=[0, 1.04, 0, 0, 0.2, 0.27, -0.05, 0.2, -0.4, -0.09, -1],
        color=[0.29],
        margin=[-0.24, 0.4, 0.05, -0.08, 0.12, 0.05],
        variance=[-3.42, -0.67, 0.93, 1.24, 2.3, -2.36, -1.75, 3],
    ),
)
BLITZ = FieldConstants(
    "blitz",
    "37,000 blitz games of masters",
    _build_coefficients(
        strength=[0, 0.72, 0, 0, 0.1, 0.41, -0.16, 0.2, -0.4, -0.12, -1],
        color=[0.18],
        margin=[-0.74, 0.58, 0.11, -0.28, -0.04, 0.03],
        variance=[-4.86, -0.46, 0.97, 1.13, 3.8, -2.0, -0.96, 2.6],
    ),
)


def get_constants(time_class: str, is_online: bool) -> FieldConstants:
    if is_online:
        return ONLINE
    return {"classical": CLASSICAL, "daily": CLASSICAL, "rapid": RAPID}.get(time_class, BLITZ)


def get_field_constants(field: Field) -> FieldConstants:
    """Return the constants of the field's site and its most frequent time class."""
    pool = next(iter(field.table.pool.count_values()))
    return get_constants(pool.time_class, SITE_RULES[field.site].is_online)


def predict_pairing(constants: FieldConstants, rating: float, opponent_rating: float) -> FloatArray:
    """Return a player's Outcome probabilities as White and as Black, from the ratings alone."""
    strength, color, margin, variance = constants.coefficients
    features = compute_margin_features(np.array([rating]), np.array([opponent_rating]), 0, 1, 2)
    levels = compute_level(np.array([rating, opponent_rating]))
    # Each log variance has a constant and a slope by level as its first two coefficients.
    log_variances = [part[0] + part[1] * levels for part in split_variance_coefficients(variance)]
    return compute_outcome_probabilities(
        strength[1] * ELO_SLOPE * (rating - opponent_rating) + color * [1, -1],
        compute_margin(margin @ np.hstack(features)),
        np.exp(log_variances).sum(),
    )


def split_variance_coefficients(variance: FloatArray) -> list[FloatArray]:
    """Return the coefficients of form, then those of the offset."""
    return np.split(variance, [len(FORM_FEATURE_NAMES)])
