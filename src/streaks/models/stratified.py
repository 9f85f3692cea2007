"""Fit one curve to each stratum, and predict games without ratings from outcome frequencies."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from streaks.core.arrays import FloatArray, Int8Array, IntArray
from streaks.core.outcome import Outcome
from streaks.models.elo import ELO_SLOPE
from streaks.models.features import Features, Stratum
from streaks.models.protocol import Model

_PRIOR_GAME_COUNT = 5  # the weight of the stratum's mean prediction among games without ratings
_DEFAULT_PROBABILITIES = np.array([0.4, 0.2, 0.4])


class Curve(Protocol):
    """Predicts the games of one stratum that have both ratings."""

    @property
    def slope(self) -> float:
        """The change in log odds per rating point."""

    @property
    def has_converged(self) -> bool: ...

    def predict_probabilities(self, features: Features) -> FloatArray: ...


class _StratumFit(NamedTuple):
    curve: Curve
    fallback_probabilities: FloatArray  # for games without ratings


@dataclass(frozen=True, eq=False)
class StratifiedPredictor:
    """`prior` predicts a stratum that the training games did not contain."""

    model: Model
    fits: dict[Stratum, _StratumFit] = field(repr=False)
    prior: _StratumFit = field(repr=False)

    @property
    def has_converged(self) -> bool:
        return all(fit.curve.has_converged for fit in self.fits.values())

    def predict_probabilities(self, features: Features) -> FloatArray:
        probabilities = np.empty((len(features), len(Outcome)))
        for stratum, rated_rows, other_rows in split_strata(features):
            fit = self.fits.get(stratum, self.prior)
            probabilities[rated_rows] = fit.curve.predict_probabilities(features[rated_rows])
            probabilities[other_rows] = fit.fallback_probabilities
        return probabilities

    def predict_slopes(self, features: Features) -> FloatArray:
        slopes = features.stratum.to_array(
            lambda stratum: self.fits.get(stratum, self.prior).curve.slope, float
        )
        return np.where(features.has_ratings, slopes, ELO_SLOPE)


def fit_strata(
    model: Model,
    fit_curve: Callable[[Features, Int8Array], Curve],
    features: Features,
    outcome: Int8Array,
) -> StratifiedPredictor:
    fits = {}
    for stratum, rated_rows, other_rows in split_strata(features):
        rated_features = features[rated_rows]
        curve = fit_curve(rated_features, outcome[rated_rows])
        counts = _compute_prior_counts(curve, rated_features) + _count_outcomes(outcome[other_rows])
        fits[stratum] = _StratumFit(curve, counts / counts.sum())
    prior = _StratumFit(fit_curve(features[:0], outcome[:0]), _DEFAULT_PROBABILITIES)
    return StratifiedPredictor(model, fits, prior)


def _compute_prior_counts(curve: Curve, rated_features: Features) -> FloatArray:
    """Return the Dirichlet prior of the outcomes of a stratum's games without ratings."""
    if not len(rated_features):
        return np.asarray(_PRIOR_GAME_COUNT * _DEFAULT_PROBABILITIES)
    return np.asarray(_PRIOR_GAME_COUNT * curve.predict_probabilities(rated_features).mean(axis=0))


def _count_outcomes(outcome: Int8Array) -> IntArray:
    return np.bincount(outcome, minlength=len(Outcome))


def split_strata(features: Features) -> Iterator[tuple[Stratum, IntArray, IntArray]]:
    """Yield each stratum that occurs, with its rows that have both ratings and its other rows."""
    codes, has_ratings = features.stratum.codes, features.has_ratings
    for code in np.flatnonzero(np.bincount(codes)).tolist():
        rows = np.flatnonzero(codes == code)
        yield features.stratum.categories[code], rows[has_ratings[rows]], rows[~has_ratings[rows]]
