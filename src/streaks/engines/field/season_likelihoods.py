"""The likelihood of all of a player's events, on a grid of offsets, under several hypotheses.

A hypothesis shifts the strength in some events. Which events are shifted follows a two-state Markov
chain, so the forward algorithm sums over all choices.
"""

import math
from typing import NamedTuple

import numpy as np

from streaks.core.arrays import FloatArray, IntArray
from streaks.core.outcome import Outcome
from streaks.engines.compilation import Kernel, mark_inlined
from streaks.engines.field.score_tails import EntryGames

GRID_STEP_POINTS = 25
GRID_SIZE = 128
GRID_ZERO = 56  # the index of an offset of 0

_GRID_STEP = GRID_STEP_POINTS * math.log(10) / 400
_ODDS_MULTIPLIERS = np.exp(np.outer([-1, 1], _GRID_STEP * (np.arange(GRID_SIZE) - GRID_ZERO)))
_FORM_RADIUS_SD = 7
_RESCALING_INTERVAL = 8  # games; the product of their factors stays within float64
_MAX_INVERSE_LIKELIHOOD = 1e100
_LOSS, _WIN = int(Outcome.LOSS), int(Outcome.WIN)


class Hypothesis(NamedTuple):
    """A `share` of the events is shifted by `points`, and a share `persistence` of those after one.

    Events are independent where the two shares are equal.
    """

    points: int
    share: float
    persistence: float


def compute_season_likelihoods(
    games: EntryGames,
    form_sd: FloatArray,
    entry_ranges: IntArray,
    offset_sd: FloatArray,
    hypotheses: list[Hypothesis],
) -> tuple[FloatArray, FloatArray]:
    """Return log marginal likelihoods, each up to a constant that the odds of wins do not affect.

    The first array (players, hypotheses) has offsets centered on 0. The second (players, GRID_SIZE)
    is for `hypotheses[0]` with offsets centered on each grid point. `entry_ranges` is (players, 2).
    """
    points, share, persistence = np.array(hypotheses, float).T
    onset = share * (1 - persistence) / (1 - share)
    likelihoods = np.empty((len(offset_sd), len(hypotheses)))
    log_scales = np.zeros(len(offset_sd))
    curves = np.empty((len(offset_sd), GRID_SIZE))
    _compute_likelihoods(
        games,
        (form_sd / _GRID_STEP, offset_sd / _GRID_STEP),
        entry_ranges,
        (points // GRID_STEP_POINTS).astype(np.int64),
        np.column_stack([share, onset, persistence]),
        _ODDS_MULTIPLIERS,
        (np.zeros((2, 3 * GRID_SIZE)), np.empty((len(hypotheses), 2, GRID_SIZE))),
        likelihoods,
        curves,
        log_scales,
    )
    tiny = np.finfo(float).tiny
    return np.log(likelihoods + tiny) + log_scales[:, None], np.log(curves + tiny)


@mark_inlined
def _multiply_games(
    games: EntryGames, entry: int, multipliers: FloatArray, row: FloatArray
) -> float:
    """Set `row` to the likelihood of `entry` at each shift, over its sum. Return the sum's log."""
    row[:], log_scale = 1, 0.0
    start, stop = games.offsets[entry], games.offsets[entry + 1]
    for game in range(start, stop):
        # Up to a constant, 1 / likelihood is (1 + lower * exp(-shift)) * (1 + upper * exp(shift)).
        against_win, against_unbeaten = games.odds_against[game, 0], games.odds_against[game, 1]
        if games.outcome[game] == _WIN:
            lower, upper = against_win, 0.0
        elif games.outcome[game] == _LOSS:
            lower, upper = 0.0, 1 / against_unbeaten
        else:
            lower, upper = against_unbeaten, 1 / against_win
        for index in range(GRID_SIZE):
            row[index] *= (1 + lower * multipliers[0, index]) * (1 + upper * multipliers[1, index])
        if (stop - 1 - game) % _RESCALING_INTERVAL == 0:
            scale = 0.0
            for index in range(GRID_SIZE):
                scale += 1 / row[index]
            log_scale += math.log(scale)
            for index in range(GRID_SIZE):
                row[index] = min(row[index] * scale, _MAX_INVERSE_LIKELIHOOD)
    for index in range(GRID_SIZE):
        row[index] = 1 / row[index]
    return log_scale


@mark_inlined
def _convolve_normal(padded: FloatArray, sd: float, radius: int, row: FloatArray) -> None:
    """Set `row` to the middle third of `padded`, convolved with an unnormalized normal density."""
    row[:] = 0
    for distance in range(radius + 1):
        weight = math.exp(-0.5 * (distance / sd) ** 2) if distance else 0.5
        left, right = padded[GRID_SIZE - distance :], padded[GRID_SIZE + distance :]
        for index in range(GRID_SIZE):
            row[index] += weight * (left[index] + right[index])


@mark_inlined
def _advance_chains(
    padded: FloatArray, shifts: IntArray, chains: FloatArray, forward: FloatArray
) -> float:
    """Advance `forward` by one event, and divide it by its sum. Return the sum's log."""
    total = 0.0
    for hypothesis in range(len(shifts)):
        onset, persistence = chains[hypothesis, 1], chains[hypothesis, 2]
        plain, shifted = forward[hypothesis, 0], forward[hypothesis, 1]
        plain_event, shifted_event = padded[GRID_SIZE:], padded[GRID_SIZE + shifts[hypothesis] :]
        for index in range(GRID_SIZE):
            first, second = plain[index] * plain_event[index], shifted[index] * shifted_event[index]
            plain[index] = first * (1 - onset) + second * (1 - persistence)
            shifted[index] = first * onset + second * persistence
            total += first + second
    for hypothesis in range(len(shifts)):
        for state in range(2):
            for index in range(GRID_SIZE):
                forward[hypothesis, state, index] *= 1 / total
    return math.log(total)


@Kernel
def _compute_likelihoods(
    games: EntryGames,
    sd: tuple[FloatArray, FloatArray],
    entry_ranges: IntArray,
    shifts: IntArray,
    chains: FloatArray,
    multipliers: FloatArray,
    scratch: tuple[FloatArray, FloatArray],
    likelihoods: FloatArray,
    curves: FloatArray,
    log_scales: FloatArray,
) -> None:
    """`sd` (form by entry, offset by player) and `shifts` are in grid steps.

    `chains` (hypotheses, 3) has the initial, onset and persistence probabilities. `scratch` is
    zeros (2, 3 * GRID_SIZE), written only in the middle third, and (hypotheses, 2, GRID_SIZE).
    """
    padded, forward = scratch
    raw, smoothed = padded[0, GRID_SIZE : 2 * GRID_SIZE], padded[1, GRID_SIZE : 2 * GRID_SIZE]
    for player in range(len(entry_ranges)):
        for hypothesis in range(len(shifts)):
            forward[hypothesis, 0] = 1 - chains[hypothesis, 0]
            forward[hypothesis, 1] = chains[hypothesis, 0]
        for entry in range(entry_ranges[player, 0], entry_ranges[player, 1]):
            if games.offsets[entry] < games.offsets[entry + 1]:
                log_scales[player] += _multiply_games(games, entry, multipliers, raw)
                radius = min(math.ceil(_FORM_RADIUS_SD * sd[0][entry]), GRID_SIZE)
                _convolve_normal(padded[0], sd[0][entry], radius, smoothed)
                log_scales[player] += _advance_chains(padded[1], shifts, chains, forward)
        likelihoods[player] = 0
        for index in range(GRID_SIZE):
            weight = math.exp(-0.5 * ((index - GRID_ZERO) / sd[1][player]) ** 2)
            raw[index] = forward[0, 0, index] + forward[0, 1, index]
            for hypothesis in range(len(shifts)):
                both_states = forward[hypothesis, 0, index] + forward[hypothesis, 1, index]
                likelihoods[player, hypothesis] += weight * both_states
        _convolve_normal(padded[0], sd[1][player], GRID_SIZE, curves[player])
