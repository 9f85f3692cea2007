"""Estimate and test the excess of the total score over its expectation, in many groups at once.

The alternative tilts each game's outcome probabilities by exp(tilt * score). Tail probabilities
are saddlepoint approximations (Barndorff-Nielsen's r*, with Daniels's second continuity
correction), which stay accurate for one game and far into the tails.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from streaks.core.arrays import FloatArray, IntArray, sum_by_group
from streaks.engines.kinds import OutcomeProbabilities

Z_95 = 1.959964

_MAX_TILT = 24.0
_BISECTION_STEP_COUNT = 24
_HALF_STEP = 0.25  # half the spacing of possible scores
_MIN_PROBABILITY = 1e-12  # keeps every score possible
_MIN_LIKELIHOOD_ROOT = 0.05  # Nearer to zero, the correction in r* is 0 / 0.


class ScoreTest(NamedTuple):
    """Arrays of shape (groups,). `low` and `high` bound the mean total score, at 95%."""

    low: FloatArray
    high: FloatArray
    p_value: FloatArray


class _TiltedGroups:
    """The cumulant generating function of each group's total score, and its derivatives."""

    def __init__(self, probabilities: OutcomeProbabilities, group_ids: IntArray) -> None:
        columns = probabilities.loss, probabilities.draw, probabilities.win
        self._loss, self._draw, self._win = np.maximum(columns, _MIN_PROBABILITY)
        self._group_ids = group_ids
        self.group_count = int(group_ids.max()) + 1

    def _compute_weights(self, tilt: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
        multiplier = np.exp(tilt / 2)[self._group_ids]
        draw, win = self._draw * multiplier, self._win * multiplier**2
        return draw, win, self._loss + draw + win

    def compute_cumulant(self, tilt: FloatArray) -> FloatArray:
        return sum_by_group(self._group_ids, np.log(self._compute_weights(tilt)[2]))

    def compute_mean(self, tilt: FloatArray) -> FloatArray:
        draw, win, total = self._compute_weights(tilt)
        return sum_by_group(self._group_ids, (win + draw / 2) / total)

    def compute_variance(self, tilt: FloatArray) -> FloatArray:
        draw, win, total = self._compute_weights(tilt)
        variance = (win * self._loss + draw * (win + self._loss) / 4) / total**2
        return sum_by_group(self._group_ids, variance)


def evaluate_scores(
    probabilities: OutcomeProbabilities,
    group_ids: IntArray,
    scores: FloatArray,
    design_effects: FloatArray,
) -> ScoreTest:
    """Return a two-sided test of each group's total score, and an interval for its mean.

    `group_ids` has shape (games,) and uses every id from 0. `design_effects` is each group's true
    variance divided by that of independent games.
    """
    groups, game_counts = _TiltedGroups(probabilities, group_ids), np.bincount(group_ids)
    bounds, tails = [], []
    for sign, extreme_score in (1, 0 * game_counts), (-1, game_counts):
        is_certain = scores == extreme_score  # The tail then holds every possible score.
        corrected_scores = np.clip(scores - sign * _HALF_STEP, _HALF_STEP, game_counts - _HALF_STEP)
        compute_z = _build_z_function(groups, corrected_scores, design_effects)
        tilt = solve_increasing(compute_z, np.full(groups.group_count, -sign * Z_95), _MAX_TILT)
        bounds.append(np.where(is_certain, extreme_score, groups.compute_mean(tilt)))
        z_scores = -sign * compute_z(np.zeros(groups.group_count))
        tail = [math.erfc(z_score / math.sqrt(2)) / 2 for z_score in z_scores.tolist()]
        tails.append(np.where(is_certain, 1, tail))
    return ScoreTest(bounds[0], bounds[1], np.minimum(2 * np.minimum(*tails), 1))


def _build_z_function(
    groups: _TiltedGroups, scores: FloatArray, design_effects: FloatArray
) -> Callable[[FloatArray], FloatArray]:
    """Return the function from a tilt to the normal deviate of its mean from `scores`."""
    saddlepoint = solve_increasing(groups.compute_mean, scores, _MAX_TILT)
    cumulant, sd = (
        groups.compute_cumulant(saddlepoint),
        np.sqrt(groups.compute_variance(saddlepoint)),
    )

    def compute_z(tilt: FloatArray) -> FloatArray:
        distance = saddlepoint - tilt
        log_ratio = distance * scores - cumulant + groups.compute_cumulant(tilt)
        root = np.sign(distance) * np.sqrt(2 * np.maximum(log_ratio, 0))
        wald = np.sinh(distance * _HALF_STEP) / _HALF_STEP * sd
        is_stable = abs(root) > _MIN_LIKELIHOOD_ROOT
        root[is_stable] += np.log(wald[is_stable] / root[is_stable]) / root[is_stable]
        return np.asarray(-root / np.sqrt(design_effects))

    return compute_z


def solve_increasing(
    function: Callable[[FloatArray], FloatArray], targets: FloatArray, limit: float
) -> FloatArray:
    """Solve `function(x) == targets` elementwise by bisection, for x within `limit` of zero.

    scipy's vectorized root finder takes longer to import than a whole comparison takes to run.
    """
    x = np.zeros(len(targets))
    for step in range(1, _BISECTION_STEP_COUNT + 1):
        x -= np.sign(function(x) - targets) * limit / 2**step
    return x
