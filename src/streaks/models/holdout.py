"""The probability of a run's score, from a fit to the other games and that fit's uncertainty.

The coefficients' posterior is normal (Laplace's approximation). It is integrated along the one
direction in which the score's tail probability changes fastest.
"""

from typing import NamedTuple, cast

import numpy as np

from streaks.core.arrays import FloatArray, Int8Array, IntArray
from streaks.core.options import Direction
from streaks.engines.exact.uncertain_scores import integrate_score_probability, tilt_to_score
from streaks.models.features import Features, Stratum
from streaks.models.player_model import (
    Design,
    OrderedLogitCurve,
    build_design,
    compute_expected_gradient,
    compute_likelihood_derivatives,
    compute_probabilities,
    maximize_posterior,
)
from streaks.models.protocol import Predictor
from streaks.models.stratified import StratifiedPredictor, split_strata

# A Newton step that is shorter than this, in squared posterior deviations, needs no second one.
_MAX_SINGLE_STEP_DECREMENT = 1.0


class _HeldOutGames(NamedTuple):
    """A run's games in one stratum, with the posterior from the stratum's other games."""

    design: Design
    coefficients: FloatArray
    covariance: FloatArray

    def predict(self, shifts: FloatArray) -> FloatArray:
        """Return shape (len(shifts), games, 3), for shifts of shape (nodes, coefficients)."""
        probabilities, _ = compute_probabilities(self.coefficients + shifts, self.design)
        return np.moveaxis(probabilities, 0, -1)

    def compute_gradient(self, weights: FloatArray) -> FloatArray:
        """Differentiate the log probabilities, weighted by `weights` of shape (games, 3)."""
        return compute_expected_gradient(self.coefficients, self.design, weights.T)


class HoldoutModel:
    """Removes runs from `predictor`, which is a `Fitted` model's fit to exactly these games."""

    def __init__(self, features: Features, outcome: Int8Array, predictor: Predictor) -> None:
        fits = cast(StratifiedPredictor, predictor).fits
        self._features, self._outcome = features, outcome
        self._curves = {key: cast(OrderedLogitCurve, fit.curve) for key, fit in fits.items()}

    def compute_score_probability(self, rows: IntArray, direction: Direction) -> float:
        """Return the probability of the score in `rows`, or of one further in `direction`.

        Each game of `rows` must have both ratings.
        """
        strata = split_strata(self._features[rows])
        parts = [self._hold_out_games(key, rows[indices]) for key, indices, _ in strata]
        outcome_order = slice(None, None, 1 if direction == "over" else -1)
        score = float(self._outcome[rows].sum()) / 2
        score = score if direction == "over" else len(rows) - score

        central = [part.predict(np.zeros((1, len(part.coefficients))))[0] for part in parts]
        tilted = tilt_to_score(np.concatenate(central)[:, outcome_order], score)[:, outcome_order]
        weights = np.split(tilted, np.cumsum([len(matrix) for matrix in central])[:-1])
        gradients = [part.compute_gradient(w) for part, w in zip(parts, weights, strict=True)]
        steps = [part.covariance @ g for part, g in zip(parts, gradients, strict=True)]
        norm = np.sqrt(sum(step @ g for step, g in zip(steps, gradients, strict=True)))

        def predict_along_gradient(nodes: FloatArray) -> FloatArray:
            matrices = [
                part.predict(np.outer(nodes, step / norm))
                for part, step in zip(parts, steps, strict=True)
            ]
            return np.concatenate(matrices, axis=1)[..., outcome_order]

        return integrate_score_probability(predict_along_gradient, len(rows), score)

    def _hold_out_games(self, stratum: Stratum, rows: IntArray) -> _HeldOutGames:
        curve = self._curves[stratum]
        design = build_design(self._features[rows], curve.prior)
        gradient, information = compute_likelihood_derivatives(
            *compute_probabilities(curve.coefficients, design), design, self._outcome[rows]
        )
        covariance = _invert_precision(curve.precision - information)
        step = covariance @ gradient
        if step @ gradient < _MAX_SINGLE_STEP_DECREMENT:
            return _HeldOutGames(design, curve.coefficients - step, covariance)
        training_rows = self._find_other_rows(stratum, rows)
        curve = maximize_posterior(
            self._features[training_rows],
            self._outcome[training_rows],
            curve.prior,
            curve.coefficients,
        )
        return _HeldOutGames(design, curve.coefficients, _invert_precision(curve.precision))

    def _find_other_rows(self, stratum: Stratum, rows: IntArray) -> IntArray:
        """Return the stratum's games with ratings outside `rows`."""
        is_other = self._features.stratum.to_mask(stratum.__eq__) & self._features.has_ratings
        is_other[rows] = False
        return np.flatnonzero(is_other)


def _invert_precision(precision: FloatArray) -> FloatArray:
    return np.asarray(np.linalg.inv(precision), float)
