"""Outcome probabilities of a match whose games are independent."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from streaks.core import limits
from streaks.core.arrays import FloatArray
from streaks.core.errors import InputError
from streaks.core.options import Tiebreak, validate_choice
from streaks.core.outcome import Outcome
from streaks.engines.threads import split_range

_PROBABILITY_TOLERANCE = 1e-12
_MATCHES_PER_BATCH = 2**18


@dataclass(frozen=True, kw_only=True)
class MatchParameters:
    """The first player's outcome probabilities in each game, and the tie-break rule.

    With `as_white` (loss, draw, win), colors alternate and those three are the means over both.
    """

    loss: float
    draw: float
    win: float
    tiebreak: Tiebreak = "none"
    as_white: tuple[float, float, float] | None = None

    def __post_init__(self) -> None:
        validate_choice("tiebreak", self.tiebreak, Tiebreak)
        if self.tiebreak == "sudden-death" and self.win + self.loss == 0:
            raise InputError("`tiebreak` sudden-death never ends when `draw` is 1.")

    def group_games(self, game_count: int) -> list[tuple[FloatArray, int]]:
        """Return each kind of game's `Outcome` probabilities and count. Lots color an odd game."""
        mean = np.array([self.loss, self.draw, self.win], float)
        if self.as_white is None:
            return [(mean, game_count)]
        as_white, as_black = np.array(self.as_white), np.maximum(2 * mean - self.as_white, 0)
        return [(as_white, game_count // 2), (as_black, game_count // 2), (mean, game_count % 2)]

    def compute_tiebreak_probabilities(self) -> tuple[float, float, float]:
        """Return the probability of each match `Outcome`, given equal scores."""
        loss, draw, win = self.loss, self.draw, self.win
        match self.tiebreak:
            case "none":
                return 0, 1, 0
            case "coin":
                return 0.5, 0, 0.5
            case "sudden-death":
                return loss / (win + loss), 0, win / (win + loss)
            case "draw-odds":
                return loss, 0, win + draw


def compute_match_probabilities(
    parameters: MatchParameters, game_count: int, lead: int = 0
) -> FloatArray:
    """Return the probability of each match `Outcome`, with `game_count` games left to play.

    `lead` is wins less losses so far. Its distribution is a power of a game's, found by squaring.
    """
    total = _Distribution(lead, np.ones(1))
    for probabilities, count in parameters.group_games(game_count):
        power = _Distribution(-1, probabilities)
        for bit in range(count.bit_length()):
            power = _add_independent(power, power) if bit else power
            total = _add_independent(total, power) if count >> bit & 1 else total
    outcomes = Outcome.DRAW + np.sign(total.start + np.arange(len(total.probabilities)))
    loss, tie, win = np.bincount(outcomes, total.probabilities, len(Outcome))
    tiebreak: FloatArray = tie * np.array(parameters.compute_tiebreak_probabilities())
    return np.add([loss, 0, win], tiebreak)


class _Distribution(NamedTuple):
    """The probabilities of the consecutive integers from `start`."""

    start: int
    probabilities: FloatArray


def _add_independent(first: _Distribution, second: _Distribution) -> _Distribution:
    """Drop the tails that underflow, so that the length grows as the square root of the games."""
    probabilities = np.convolve(first.probabilities, second.probabilities)
    low, high = np.flatnonzero(probabilities >= np.finfo(float).tiny)[[0, -1]]
    start = first.start + second.start + int(low)
    return _Distribution(start, probabilities[low : high + 1] / probabilities.sum())


def compute_win_curve(parameters: MatchParameters, max_game_count: int) -> FloatArray:
    """Return the probability of winning a match of each length from 1 to `max_game_count`.

    The tie probability T(n) satisfies Legendre's three-term recurrence. The probability of leading
    changes only at a score difference of 0 or 1, and both of those probabilities follow from T.
    """
    loss, draw, win = parameters.loss, parameters.draw, parameters.win
    discriminant = draw * draw - 4 * win * loss
    ties = np.empty(max_game_count + 1)
    previous, ties[0], tie = 0.0, 1.0, 1.0
    for n in range(1, max_game_count + 1):
        previous, tie = tie, ((2 * n - 1) * draw * tie - (n - 1) * discriminant * previous) / n
        ties[n] = tie
    p_lead_lost = (ties[1:] - draw * ties[:-1]) / 2
    p_tiebreak_win = parameters.compute_tiebreak_probabilities()[Outcome.WIN]
    return np.cumsum(win * ties[:-1] - p_lead_lost) + p_tiebreak_win * ties[1:]


def find_required_game_count(parameters: MatchParameters, target: float) -> float | None:
    """Return the match length from which the win probability stays at or above `target`.

    Return None if there is none, and infinity if the search would exceed `MAX_MATCH_HORIZON`.
    """
    horizon = _compute_horizon(parameters, target)
    if horizon is None:
        return None
    if horizon > limits.MAX_MATCH_HORIZON:
        return math.inf
    curve = compute_win_curve(parameters, math.ceil(horizon))
    below_target = np.flatnonzero(curve < target - _PROBABILITY_TOLERANCE)
    return int(below_target[-1]) + 2 if len(below_target) else 1


def _compute_horizon(parameters: MatchParameters, target: float) -> float | None:
    """Return an upper bound on `find_required_game_count`, or None if no length is enough."""
    loss, win = parameters.loss, parameters.win
    p_tiebreak_win = parameters.compute_tiebreak_probabilities()[Outcome.WIN]
    if loss == 0 and (win == 1 or p_tiebreak_win == 1):
        return 1
    if win + loss == 0:
        return 1 if p_tiebreak_win >= target else None
    if abs(win - loss) < _PROBABILITY_TOLERANCE:
        # P(win) = 1/2 + (p_tiebreak_win - 1/2) T(n), and T(n) < 1 / sqrt(n (win + loss)).
        if target <= 0.5 and p_tiebreak_win > 0.5 - _PROBABILITY_TOLERANCE:
            return 1
        if target >= 0.5:
            return None
        return ((0.5 - p_tiebreak_win) / (0.5 - target)) ** 2 / (win + loss)
    if win < loss or target == 1:
        return None
    # Chernoff bound: P(not leading after n games) <= (1 - decay_rate) ** n.
    decay_rate = (math.sqrt(win) - math.sqrt(loss)) ** 2
    return math.log1p(-target) / math.log1p(-decay_rate)


def simulate_matches(
    parameters: MatchParameters, game_count: int, iterations: int, seed: int, lead: int = 0
) -> FloatArray:
    """Return the relative frequency of each match `Outcome`."""
    rng, totals = np.random.default_rng(seed), np.zeros(len(Outcome))
    # A seed's output depends on the order of the categories, which is fixed as win, draw, loss.
    groups = [(game[::-1], count) for game, count in parameters.group_games(game_count)]
    tiebreak_probabilities = parameters.compute_tiebreak_probabilities()[::-1]
    for batch in split_range(0, iterations, _MATCHES_PER_BATCH):
        wins, _, losses = np.sum([rng.multinomial(n, game, len(batch)) for game, n in groups], 0).T
        counts = np.bincount(Outcome.DRAW + np.sign(lead + wins - losses), minlength=len(Outcome))
        tie_count, counts[Outcome.DRAW] = counts[Outcome.DRAW], 0
        totals += counts + rng.multinomial(tie_count, tiebreak_probabilities)[::-1]
    return totals / iterations
