"""The upper tail of a run's score, for long runs and for probabilities that are uncertain."""

import math
from collections.abc import Callable

import numpy as np

from streaks.core.arrays import FloatArray

_HALF_POINTS = np.arange(3)  # of each Outcome

# The parameter is standard normal. The tail grows with it, and an extreme run draws its
# probability from far above 0.
_PARAMETER_RANGE = (-6, 24)
_EXACT_NODE_SPACING, _SADDLEPOINT_NODE_SPACING, _INTERPOLATED_NODE_SPACING = 0.5, 1.5, 0.01
_MAX_CONVOLVED_DEFICIT = 200  # half points; beyond it, the saddlepoint approximation is accurate
_MAX_BATCH_CELL_COUNT = 2**18

_MIN_TILT, _SINGULAR_TILT, _TILT_TOLERANCE = 0.01, 1e-4, 1e-6
_MAX_NEWTON_ITERATIONS, _MAX_NEWTON_STEP = 50, 1.0


def tilt_to_score(matrix: FloatArray, score: float) -> FloatArray:
    """Tilt probabilities of shape (games, 3) exponentially towards `score`, and always upwards.

    The result approximates each game's distribution given a total of `score` or more.
    """
    tilt = max(float(_solve_tilt(matrix[None], 2 * score - 0.5)[0]), _MIN_TILT)
    weights = matrix * np.exp(tilt * _HALF_POINTS)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def estimate_score_probability(matrix: FloatArray, score: float) -> float:
    """Return the probability of `score` or more, in time linear in `matrix`'s (games, 3)."""
    is_certain = matrix.max(axis=1) == 1
    matrix, score = matrix[~is_certain], score - (matrix[is_certain] @ _HALF_POINTS).sum() / 2
    if score <= 0:
        return 1.0
    if (max_deficit := round(2 * (len(matrix) - score))) <= _MAX_CONVOLVED_DEFICIT:
        return float(_convolve_tails(matrix[None], max_deficit)[0])
    return _compute_normal_tail(_compute_z_scores(matrix[None], score)[0])


def integrate_score_probability(
    predict: Callable[[FloatArray], FloatArray], game_count: int, score: float
) -> float:
    """Return the probability of `score` or more, averaged over a standard normal parameter.

    `predict` maps values of the parameter to probabilities of shape (values, game_count, 3).
    """
    if score == 0:
        return 1.0
    max_deficit = round(2 * (game_count - score))
    if max_deficit <= _MAX_CONVOLVED_DEFICIT:
        nodes = np.arange(*_PARAMETER_RANGE, _EXACT_NODE_SPACING)
        tails = np.concatenate(
            [
                _convolve_tails(predict(batch), max_deficit)
                for batch in _split_nodes(nodes, game_count)
            ]
        )
    else:
        # The tail may be nearly a step function of the parameter, but its z-score is smooth.
        coarse_nodes = np.arange(*_PARAMETER_RANGE, _SADDLEPOINT_NODE_SPACING)
        z_scores = np.concatenate(
            [
                _compute_z_scores(predict(batch), score)
                for batch in _split_nodes(coarse_nodes, game_count)
            ]
        )
        nodes = np.arange(*_PARAMETER_RANGE, _INTERPOLATED_NODE_SPACING)
        z_scores = np.interp(nodes, coarse_nodes, z_scores)
        tails = np.array(list(map(_compute_normal_tail, z_scores.tolist())))
    return min(float(np.average(tails, weights=np.exp(-(nodes**2) / 2))), 1.0)


def _compute_normal_tail(z_score: float) -> float:
    return math.erfc(z_score / math.sqrt(2)) / 2


def _split_nodes(nodes: FloatArray, game_count: int) -> list[FloatArray]:
    batch_size = max(_MAX_BATCH_CELL_COUNT // game_count, 1)
    return np.split(nodes, range(batch_size, len(nodes), batch_size))


def _convolve_tails(matrices: FloatArray, max_deficit: int) -> FloatArray:
    """Return the probability of at most `max_deficit` half points dropped, for each matrix."""
    pmf = np.zeros((max_deficit + 3, len(matrices)))  # row i + 2 is a deficit of i
    pmf[2] = 1
    for loss, draw, win in matrices.transpose(1, 2, 0):
        pmf[2:] = win * pmf[2:] + draw * pmf[1:-1] + loss * pmf[:-2]
    return np.asarray(pmf.sum(axis=0))


def _compute_z_scores(matrices: FloatArray, score: float) -> FloatArray:
    """Return Barndorff-Nielsen's r* for the upper tail, with Daniels's continuity correction."""
    target = 2 * score - 0.5
    tilt = _solve_tilt(matrices, target)
    tilt = np.where(abs(tilt) < _SINGULAR_TILT, _SINGULAR_TILT, tilt)
    cumulant, mean, variance = _compute_cumulants(matrices, tilt)
    signed_root = np.sign(tilt) * np.sqrt(2 * (tilt * mean - cumulant))
    wald = 2 * np.sinh(tilt / 2) * np.sqrt(variance)
    return np.asarray(signed_root + np.log(wald / signed_root) / signed_root)


def _solve_tilt(matrices: FloatArray, target: float) -> FloatArray:
    """Find, by Newton's method, each matrix's tilt whose mean is `target` half points."""
    tilt = np.zeros(len(matrices))
    for _ in range(_MAX_NEWTON_ITERATIONS):
        _, mean, variance = _compute_cumulants(matrices, tilt)
        step = np.clip((target - mean) / variance, -_MAX_NEWTON_STEP, _MAX_NEWTON_STEP)
        tilt += step
        if abs(step).max() < _TILT_TOLERANCE:
            break
    return tilt


def _compute_cumulants(
    matrices: FloatArray, tilt: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the cumulant generating function of the half points, and its two derivatives."""
    factor = np.exp(tilt)[:, None]
    loss, draw, win = matrices[..., 0], matrices[..., 1] * factor, matrices[..., 2] * factor**2
    total = loss + draw + win
    mean, variance = (draw + 2 * win) / total, (draw * (loss + win) + 4 * loss * win) / total**2
    return np.log(total).sum(axis=1), mean.sum(axis=1), variance.sum(axis=1)
