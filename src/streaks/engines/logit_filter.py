"""Predict each game from the games before it, in an ordered logit model with random effects.

This is assumed density filtering: the posterior stays normal, and takes one Fisher scoring step
for each game. The strength and the log draw margin have independent states.
"""

import math
from typing import NamedTuple

import numpy as np

from streaks.core.arrays import BoolArray, FloatArray, Int8Array, IntArray
from streaks.core.outcome import Outcome
from streaks.engines.compilation import Kernel, mark_inlined

MAX_STRENGTH = 25.0
MIN_LOG_MARGIN, MAX_LOG_MARGIN = -12.0, 2.0

# E[logistic(x)] is about logistic(mean / sqrt(1 + _VARIANCE_SCALE * variance)) for a normal x.
_VARIANCE_SCALE = 0.35
_LOSS, _DRAW, _WIN = map(int, Outcome)


class LinearPredictor(NamedTuple):
    """The value for game t is `offset[t]` plus normal terms.

    They are the rows of `design`, in shape (terms, game_count), times constant coefficients; a
    drift with autocorrelation `persistence` between games; and an effect for each session.
    """

    offset: FloatArray
    design: FloatArray
    prior_mean: FloatArray
    prior_sd: FloatArray
    drift_sd: FloatArray
    persistence: float
    session_sd: float


class SeriesEffect(NamedTuple):
    """The games of one series share a log-odds offset, which has a discrete prior.

    `series_ids` has shape (game_count,), and is 0 for games outside any series. `offsets[0]` is 0.
    """

    series_ids: IntArray
    offsets: FloatArray
    prior_weights: FloatArray


class _State(NamedTuple):
    """`design` has shape (game_count, size). Its last two columns are the drift and the session."""

    offset: FloatArray
    design: FloatArray
    persistence: float
    mean: FloatArray
    covariance: FloatArray
    gain: FloatArray


def filter_outcomes(
    strength: LinearPredictor,
    log_margin: LinearPredictor,
    series: SeriesEffect,
    is_session_start: BoolArray,
    outcome: Int8Array,
) -> FloatArray:
    """Return each `Outcome`'s probability given the earlier outcomes, in shape (game_count, 3)."""
    weights = np.tile(series.prior_weights, (series.series_ids.max(initial=0) + 1, 1))
    weights[0, 0] = 1
    probabilities = np.empty((len(outcome), len(Outcome)))
    _run_filter(
        _create_state(strength),
        _create_state(log_margin),
        series.series_ids,
        np.exp(series.offsets),
        weights,
        is_session_start,
        outcome,
        probabilities,
    )
    return probabilities


def _create_state(predictor: LinearPredictor) -> _State:
    is_used = predictor.design.any(axis=1)
    session_sd = np.full(len(predictor.offset), predictor.session_sd)
    columns = [*predictor.design[is_used], predictor.drift_sd, session_sd]
    return _State(
        predictor.offset,
        np.column_stack(columns),
        predictor.persistence,
        mean=np.append(predictor.prior_mean[is_used], [0.0, 0.0]),
        covariance=np.diag(np.append(predictor.prior_sd[is_used], [1.0, 1.0]) ** 2),
        gain=np.empty(len(columns)),
    )


@Kernel
def _run_filter(
    strength_state: _State,
    margin_state: _State,
    series_ids: IntArray,
    odds_multipliers: FloatArray,
    weights: FloatArray,
    is_session_start: BoolArray,
    outcome: Int8Array,
    probabilities: FloatArray,
) -> None:
    """Fill `probabilities`. `weights` has shape (series, offsets), and holds their posteriors."""
    for game in range(len(outcome)):
        strength, variance = _predict_state(strength_state, game, is_session_start[game])
        log_margin, margin_variance = _predict_state(margin_state, game, is_session_start[game])
        scale = 1 / math.sqrt(1 + _VARIANCE_SCALE * variance)
        margin = scale * math.exp(min(max(log_margin, MIN_LOG_MARGIN), MAX_LOG_MARGIN))
        odds = math.exp(min(max(scale * strength, -MAX_STRENGTH), MAX_STRENGTH))
        threshold = math.exp(margin)
        draw_factor = threshold * threshold - 1

        # Sums over the offsets. `slope` is the derivative of an offset's log likelihood by the
        # strength, and the information is the variance of that derivative.
        series = series_ids[game]
        offset_count = len(odds_multipliers) if series else 1
        loss_sum = draw_sum = win_sum = slope_sum = information = 0.0
        win_density = loss_density = 0.0
        for index in range(offset_count):
            weight, shifted_odds = weights[series, index], odds * odds_multipliers[index]
            win = shifted_odds / (shifted_odds + threshold)
            loss = 1 / (1 + shifted_odds * threshold)
            draw = win * loss * draw_factor
            if outcome[game] == _WIN:
                likelihood, slope = win, 1 - win
            elif outcome[game] == _DRAW:
                likelihood, slope = draw, loss - win
            else:
                likelihood, slope = loss, loss - 1
            loss_sum += weight * loss
            draw_sum += weight * draw
            win_sum += weight * win
            win_density += weight * win * (1 - win)
            loss_density += weight * loss * (1 - loss)
            slope_sum += weight * likelihood * slope
            information += weight * (1 - win) * (1 - loss) * (win + loss)
            weights[series, index] = weight * likelihood
        probabilities[game, _LOSS] = loss_sum
        probabilities[game, _DRAW] = draw_sum
        probabilities[game, _WIN] = win_sum
        evidence = probabilities[game, outcome[game]]
        for index in range(offset_count):
            weights[series, index] /= evidence
        _update_state(strength_state, scale * slope_sum / evidence, scale * scale * information)

        # A wider margin moves probability from a win and from a loss to a draw.
        draw_density = win_density + loss_density
        information = margin**2 * (
            win_density**2 / win_sum + loss_density**2 / loss_sum + draw_density**2 / draw_sum
        )
        if outcome[game] == _DRAW:
            slope = draw_density
        else:
            slope = -win_density if outcome[game] == _WIN else -loss_density
        damping = 1 / (1 + margin_variance * information)
        _update_state(margin_state, damping * margin * slope / evidence, damping * information)


@mark_inlined
def _predict_state(state: _State, game: int, is_session_start: bool) -> tuple[float, float]:
    """Advance `state` to `game`, set its gain, and return the predictor's mean and variance."""
    mean, covariance, size = state.mean, state.covariance, len(state.mean)
    drift, session = size - 2, size - 1
    mean[drift] *= state.persistence
    for index in range(size):
        covariance[drift, index] *= state.persistence
        covariance[index, drift] *= state.persistence
    covariance[drift, drift] += 1 - state.persistence**2
    if is_session_start:
        mean[session] = 0.0
        for index in range(size):
            covariance[session, index] = covariance[index, session] = 0.0
        covariance[session, session] = 1.0
    value, variance = state.offset[game], 0.0
    for row in range(size):
        gain = 0.0
        for column in range(size):
            gain += covariance[row, column] * state.design[game, column]
        state.gain[row] = gain
        value += mean[row] * state.design[game, row]
        variance += gain * state.design[game, row]
    return value, variance


@mark_inlined
def _update_state(state: _State, slope: float, information: float) -> None:
    """Condition `state` on a game, given the derivatives of its log predictive probability."""
    for row in range(len(state.mean)):
        state.mean[row] += slope * state.gain[row]
        for column in range(len(state.mean)):
            state.covariance[row, column] -= information * state.gain[row] * state.gain[column]
