"""Fit one model to a whole field, so that each game has one probability.

    strength = features @ coefficients + player's offset + entry's form

Offsets and form are normal, with log variances that are linear in features. Sweeps of expectation
propagation alternate with Fisher scoring steps on all coefficients. Pairing and withdrawal depend
only on earlier results, so the likelihood may ignore them.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from streaks.core.arrays import BoolArray, FloatArray, IntArray
from streaks.engines.field.propagation import update_sites
from streaks.engines.threads import split_range
from streaks.engines.tournaments.outcomes import compute_margin, compute_outcome_probabilities
from streaks.models.elo import ELO_SLOPE
from streaks.models.field.constants import Coefficients, FieldConstants, split_variance_coefficients
from streaks.models.field.features import FieldFeatures
from streaks.models.field.hierarchy import Hierarchy
from streaks.models.field.scoring import FisherScorer

# With less data, the stored variances are a lower bound.
MIN_EVENT_COUNT, MIN_GAME_COUNT = 10, 2000
MAX_ITERATION_COUNT = 200
TOLERANCE_POINTS = 1.0  # the largest change of any strength, in rating points, at convergence

_STEP_TOLERANCE = 0.1  # the squared length of a scoring step, in standard errors
_INFORMATION_STEP_LENGTH = 1.0  # after a shorter step, the margin's information is reused
_WARM_UP_ITERATION_COUNT = 3  # the variances are updated once the sites have settled


class Convergence(NamedTuple):
    """`max_change` is the largest change of a strength in the last iteration, in rating points."""

    converged: bool
    iteration_count: int
    max_change: float


@dataclass(frozen=True, eq=False)
class FieldModel:
    """`sites` (len(rows), 2, 2) belongs to the fitted `rows`. Strengths are in log odds."""

    features: FieldFeatures
    constants: FieldConstants
    coefficients: Coefficients
    hierarchy: Hierarchy
    rows: IntArray
    sites: FloatArray
    are_variances_fitted: bool
    convergence: Convergence

    def compute_margins(self, rows: IntArray) -> FloatArray:
        return np.asarray(compute_margin((self.coefficients.margin @ self.features.margin)[rows]))

    def predict_probabilities(self, rows: IntArray) -> FloatArray:
        """Return White's outcome probabilities from the ratings and the players' other events."""
        return self._predict(rows, *self.hierarchy.predict_strength())

    def predict_from_ratings(self, rows: IntArray) -> FloatArray:
        """Return White's outcome probabilities with no knowledge of any player's offset."""
        hierarchy = self.hierarchy
        variance = hierarchy.form_variance + hierarchy.offset_variance[hierarchy.player]
        return self._predict(rows, hierarchy.mean, variance)

    def _predict(self, rows: IntArray, mean: FloatArray, variance: FloatArray) -> FloatArray:
        white, black = self.features.entries.ids[rows].T
        return compute_outcome_probabilities(
            mean[white] - mean[black] + self.coefficients.color,
            self.compute_margins(rows),
            variance[white] + variance[black],
        )


def fit_field_model(
    features: FieldFeatures, constants: FieldConstants, is_fitted: BoolArray
) -> FieldModel:
    """Fit to the rows where `is_fitted`. Other rows can be predicted, and affect nothing."""
    entries, rows = features.entries, np.flatnonzero(is_fitted)
    entry_ids, outcome = entries.ids[rows], entries.field.table.outcome[rows]
    margin_features = np.ascontiguousarray(features.margin[:, rows])
    event_count = len(np.flatnonzero(np.bincount(entries.schedule.event[rows])))
    are_variances_fitted = event_count >= MIN_EVENT_COUNT and len(rows) >= MIN_GAME_COUNT
    coefficients = constants.coefficients
    scorer = FisherScorer(coefficients, are_variances_fitted)
    sites, margin_derivatives = np.zeros((len(rows), 2, 2)), np.empty((2, len(rows)))
    hierarchy = _build_hierarchy(features, coefficients, np.zeros((len(entries), 2)))
    previous_strength, step_length = hierarchy.mean, np.inf
    for (iteration,) in split_range(1, MAX_ITERATION_COUNT + 1, 1):
        posterior = hierarchy.compute_posterior()
        prior = posterior - hierarchy.evidence
        margin = compute_margin(coefficients.margin @ margin_features)
        color_gradient, color_information = update_sites(
            entry_ids, outcome, margin, coefficients.color[0], posterior, sites, margin_derivatives
        )
        hierarchy = _build_hierarchy(features, coefficients, posterior - prior)
        if step_length > _INFORMATION_STEP_LENGTH:
            margin_information = (margin_features * margin_derivatives[1]) @ margin_features.T
        derivatives = {
            "strength": hierarchy.differentiate_mean(features.strength),
            "color": (np.array([color_gradient]), np.array([[color_information]])),
            "margin": (margin_features @ margin_derivatives[0], margin_information),
        }
        if iteration > _WARM_UP_ITERATION_COUNT:
            derivatives["variance"] = hierarchy.differentiate_variances(
                features.form, features.offset
            )
        step_length = scorer.take_step(derivatives)
        coefficients = scorer.coefficients
        hierarchy = _build_hierarchy(features, coefficients, hierarchy.evidence)
        strength = posterior[:, 1] / posterior[:, 0]
        max_change = float(np.abs(strength - previous_strength).max()) / ELO_SLOPE
        previous_strength = strength
        converged = ("variance" in derivatives or not len(rows)) and (
            max_change < TOLERANCE_POINTS and step_length < _STEP_TOLERANCE
        )
        if converged:
            break
    convergence = Convergence(converged, iteration, max_change)
    return FieldModel(
        features, constants, coefficients, hierarchy, rows, sites, are_variances_fitted, convergence
    )


def _build_hierarchy(
    features: FieldFeatures, coefficients: Coefficients, evidence: FloatArray
) -> Hierarchy:
    form, offset = split_variance_coefficients(coefficients.variance)
    return Hierarchy(
        features.entries.player,
        coefficients.strength @ features.strength,
        np.exp(form @ features.form),
        np.exp(offset @ features.offset),
        evidence,
    )
