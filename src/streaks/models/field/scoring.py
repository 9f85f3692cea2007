"""Damped Fisher scoring steps on the field model's coefficients, under their normal priors."""

import numpy as np

from streaks.core.arrays import FloatArray
from streaks.models.field.constants import PRIOR_SD, Coefficients
from streaks.models.field.features import FORM_FEATURE_NAMES

Derivatives = dict[str, tuple[FloatArray, FloatArray]]
"""The log likelihood's gradient and information, by field of `Coefficients`."""

_MAX_STEP = 0.5
_DAMPING_DECAY, _DAMPING_GROWTH = 0.6, 1.1
_COORDINATE_SWEEP_COUNT = 20
_VARIANCE_CONSTANTS = [0, len(FORM_FEATURE_NAMES)]


class FisherScorer:
    """Each step holds the opponents' strengths fixed, so it can overshoot where games are sparse.

    A block of coefficients whose step reverses is therefore damped. Unless `are_variances_fitted`,
    the variances may rise above those of `prior_mean`, but not fall below them.
    """

    def __init__(self, prior_mean: Coefficients, are_variances_fitted: bool) -> None:
        self.coefficients = self._prior_mean = prior_mean
        self._are_variances_fitted = are_variances_fitted
        self._damping = dict.fromkeys(Coefficients._fields, 1.0)
        self._last_steps = {name: 0 * values for name, values in prior_mean._asdict().items()}

    def take_step(self, derivatives: Derivatives) -> float:
        """Update `coefficients`. Return the longest undamped step, in squared standard errors."""
        step_lengths = []
        for name, (gradient, information) in derivatives.items():
            current, precision = getattr(self.coefficients, name), getattr(PRIOR_SD, name) ** -2
            to_prior = getattr(self._prior_mean, name) - current
            gradient, information = (
                gradient + precision * to_prior,
                information + np.diag(precision),
            )
            if name == "variance" and not self._are_variances_fitted:
                step = _solve_bounded_step(gradient, information, to_prior)
            else:
                step = np.linalg.solve(information, gradient)
            is_reversed = self._last_steps[name] @ information @ step < 0
            damping = self._damping[name] * (_DAMPING_DECAY if is_reversed else _DAMPING_GROWTH)
            self._damping[name], self._last_steps[name] = min(damping, 1), step
            step_lengths.append(float(step @ information @ step))
            scale = self._damping[name] / max(1, np.abs(step).max() / _MAX_STEP)
            self.coefficients = self.coefficients._replace(**{name: current + scale * step})
        return max(step_lengths)


def _solve_bounded_step(
    gradient: FloatArray, information: FloatArray, min_step: FloatArray
) -> FloatArray:
    """Move only the variances' constants, by projected coordinate ascent."""
    step = np.zeros(len(gradient))
    for index in _VARIANCE_CONSTANTS * _COORDINATE_SWEEP_COUNT:
        change = (gradient[index] - information[index] @ step) / information[index, index]
        step[index] = max(step[index] + change, min_step[index])
    return step
