"""An ordered logit model of one player's outcomes, with a normal prior on its coefficients.

P(win) = logistic(strength - margin) and P(loss) = logistic(-strength - margin), as in Rao and
Kupper's model of ties. `strength` and log `margin` are linear in a game's features.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from streaks.core.arrays import FloatArray, Int8Array, IntArray
from streaks.core.options import PriorName, validate_choice
from streaks.engines.logit_filter import MAX_LOG_MARGIN, MAX_STRENGTH, MIN_LOG_MARGIN
from streaks.models.elo import ELO_SLOPE
from streaks.models.features import Features
from streaks.models.priors import (
    MAX_MARGIN_RATING_DIFFERENCE,
    RATING_SCALE,
    CoefficientPrior,
    select_coefficient_prior,
)
from streaks.models.protocol import Predictor
from streaks.models.stratified import fit_strata

STRENGTH_TERM_COUNT = 6
MAX_SCORING_ITERATIONS = 100

_BATCH_GAME_COUNT = 4096  # A batch's temporary arrays stay in the processor's cache.
_MIN_RELATIVE_SLOPE = 0.25
_NEWTON_DECREMENT_TOLERANCE = 1e-6
_LINE_SEARCH_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Fitted:
    """The Elo curve with three outcomes, fitted to the player's own games.

    `prior` is "population", from real players of that site and level, or "generic": plain Elo.
    """

    name = "fitted"

    prior: PriorName = "population"

    def __post_init__(self) -> None:
        validate_choice("prior", self.prior, PriorName)

    @property
    def parameters(self) -> dict[str, float | str]:
        return {} if self == Fitted() else {"prior": self.prior}

    def fit(self, features: Features, outcome: Int8Array) -> Predictor:
        return fit_strata(self, partial(fit_curve, prior_name=self.prior), features, outcome)


class Design(NamedTuple):
    """The terms of the strength and of the log margin, each in shape (terms, games)."""

    strength: FloatArray
    margin: FloatArray
    margin_offset: FloatArray


@dataclass(frozen=True)
class OrderedLogitCurve:
    """`coefficients` holds the terms of the strength, then those of the log margin.

    `precision` is the inverse of their posterior covariance.
    """

    prior: CoefficientPrior
    coefficients: FloatArray
    precision: FloatArray
    has_converged: bool

    @property
    def slope(self) -> float:
        return ELO_SLOPE * max(float(self.coefficients[0]), _MIN_RELATIVE_SLOPE)

    def predict_probabilities(self, features: Features) -> FloatArray:
        return compute_probabilities(self.coefficients, build_design(features, self.prior))[0].T


def fit_curve(features: Features, outcome: Int8Array, prior_name: PriorName) -> OrderedLogitCurve:
    prior = select_coefficient_prior(features, prior_name)
    return maximize_posterior(features, outcome, prior, prior.mean)


def maximize_posterior(
    features: Features, outcome: Int8Array, prior: CoefficientPrior, coefficients: FloatArray
) -> OrderedLogitCurve:
    """Find the mode by Fisher scoring with step halving, starting from `coefficients`."""
    design, prior_mean, prior_precision = build_design(features, prior), prior.mean, prior.sd**-2
    observed = _index_outcomes(outcome)

    def evaluate_posterior(coefficients: FloatArray) -> tuple[float, FloatArray, FloatArray]:
        probabilities, margin = compute_probabilities(coefficients, design)
        log_prior = -prior_precision @ (coefficients - prior_mean) ** 2 / 2
        return np.log(probabilities.take(observed)).sum() + log_prior, probabilities, margin

    log_posterior, probabilities, margin = evaluate_posterior(coefficients)
    for _ in range(MAX_SCORING_ITERATIONS):
        gradient, precision = compute_likelihood_derivatives(probabilities, margin, design, outcome)
        gradient -= prior_precision * (coefficients - prior_mean)
        precision += np.diag(prior_precision)
        step = np.linalg.solve(precision, gradient)
        if step @ gradient < _NEWTON_DECREMENT_TOLERANCE:
            return OrderedLogitCurve(prior, coefficients, precision, has_converged=True)
        min_log_posterior = log_posterior - _LINE_SEARCH_TOLERANCE
        while (candidate := evaluate_posterior(coefficients + step))[0] < min_log_posterior:
            step /= 2
        coefficients, (log_posterior, probabilities, margin) = coefficients + step, candidate
    return OrderedLogitCurve(prior, coefficients, precision, has_converged=False)


def build_design(features: Features, prior: CoefficientPrior) -> Design:
    intercept, difference = np.ones(len(features)), features.rating_difference
    strength_terms = [
        ELO_SLOPE * difference,
        intercept,
        2 * features.is_white - intercept,
        features.is_tournament,
        features.has_increment,
        ELO_SLOPE * features.rating_deviation,
    ]
    clipped = np.clip(difference, -MAX_MARGIN_RATING_DIFFERENCE, MAX_MARGIN_RATING_DIFFERENCE)
    margin_terms = [intercept, clipped / RATING_SCALE, features.has_increment]
    return Design(
        np.array(strength_terms), np.array(margin_terms), prior.compute_margin_offset(features)
    )


def compute_probabilities(
    coefficients: FloatArray, design: Design
) -> tuple[FloatArray, FloatArray]:
    """Return the probability of each `Outcome` in shape (3, ..., games), and each game's margin.

    `coefficients` has shape (..., terms).
    """
    strength = coefficients[..., :STRENGTH_TERM_COUNT] @ design.strength
    odds = np.exp(np.clip(strength, -MAX_STRENGTH, MAX_STRENGTH))
    log_margin = coefficients[..., STRENGTH_TERM_COUNT:] @ design.margin + design.margin_offset
    margin = np.exp(np.clip(log_margin, MIN_LOG_MARGIN, MAX_LOG_MARGIN))
    threshold = np.exp(margin)
    win, loss = odds / (odds + threshold), 1 / (1 + odds * threshold)
    return np.array([loss, win * loss * np.expm1(2 * margin), win]), margin


def compute_likelihood_derivatives(
    probabilities: FloatArray, margin: FloatArray, design: Design, outcome: Int8Array
) -> tuple[FloatArray, FloatArray]:
    """Return the gradient of the log likelihood by the coefficients, and the Fisher information."""
    term_count = len(design.strength) + len(design.margin)
    gradient, information = np.zeros(term_count), np.zeros((term_count, term_count))
    for start in range(0, len(outcome), _BATCH_GAME_COUNT):
        games = slice(start, start + _BATCH_GAME_COUNT)
        weights, observed = probabilities[:, games], _index_outcomes(outcome[games])
        matrices = design.strength[:, games], design.margin[:, games]
        terms = list(zip(matrices, _compute_slopes(weights, margin[games]), strict=True))
        gradient += np.concatenate([x @ dx.take(observed) for x, dx in terms])
        information += np.block(
            [
                [(x * np.einsum("ij,ij,ij->j", weights, dx, dy)) @ y.T for y, dy in terms]
                for x, dx in terms
            ]
        )
    return gradient, information


def compute_expected_gradient(
    coefficients: FloatArray, design: Design, weights: FloatArray
) -> FloatArray:
    """Average the log likelihood's gradient over outcomes, with `weights` of shape (3, games)."""
    slopes = _compute_slopes(*compute_probabilities(coefficients, design))
    terms = zip(design[:2], slopes, strict=True)
    return np.concatenate([x @ (weights * dx).sum(axis=0) for x, dx in terms])


def _compute_slopes(probabilities: FloatArray, margin: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Differentiate each outcome's log probability by the strength and by the log margin."""
    loss, draw, win = probabilities
    draw_derivative = (win * (1 - win) + loss * (1 - loss)) / draw
    return (
        np.array([loss - 1, loss - win, 1 - win]),
        margin * np.array([loss - 1, draw_derivative, win - 1]),
    )


def _index_outcomes(outcome: Int8Array) -> IntArray:
    """Return each game's flat index in an array of shape (3, games)."""
    return outcome.astype(np.int64) * len(outcome) + np.arange(len(outcome))
