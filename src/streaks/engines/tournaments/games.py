"""Sample single games. A player's weight is exp(strength), so a ratio of weights is odds."""

from typing import Any, NamedTuple

import numpy as np

from streaks.core.arrays import FloatArray
from streaks.engines.compilation import mark_inlined
from streaks.engines.tournaments.outcomes import compute_margin, compute_margin_features

MODELED_DRAWS = -1.0  # a `draw_probability` that leaves draws to the margin


class GameModel(NamedTuple):
    """All that decides a game besides the two weights. `rating` has one value for each player.

    A fixed `draw_probability` replaces the margin, and keeps the expected score that the odds give.
    """

    rating: FloatArray
    color_odds: float
    margin_coefficients: FloatArray
    draw_probability: float = MODELED_DRAWS


@mark_inlined
def compute_margin_odds(
    model: GameModel,
    white: Any,
    black: Any,
    high_score: float = 0.0,
    round_index: int = 1,
    round_count: int = 2,
) -> Any:
    """Return exp(margin). The defaults describe a game at mid-event that involves no leader."""
    features = compute_margin_features(
        model.rating[white], model.rating[black], high_score, round_index, round_count
    )
    log_margin = 0.0
    for index in range(len(features)):
        log_margin += model.margin_coefficients[index] * features[index]
    return np.exp(compute_margin(log_margin))


@mark_inlined
def compute_decisive_probabilities(
    odds: float, margin_odds: float, draw_probability: float
) -> tuple[float, float]:
    """Return the probabilities of a win and of a loss.

    Where the expected score allows fewer draws than `draw_probability`, the weaker side never wins.
    """
    if draw_probability == MODELED_DRAWS:
        return odds / (odds + margin_odds), 1 / (odds * margin_odds + 1)
    expected = odds / (1 + odds)
    half_draw = min(draw_probability / 2, expected, 1 - expected)
    return expected - half_draw, 1 - expected - half_draw


@mark_inlined
def sample_outcome(sample: float, odds: float, margin_odds: float, draw_probability: float) -> int:
    """Return White's Outcome for a uniform `sample`."""
    win, loss = compute_decisive_probabilities(odds, margin_odds, draw_probability)
    return int(sample < win) + int(sample < 1 - loss)


@mark_inlined
def sample_playoff_winner(
    model: GameModel, sample: float, weights: FloatArray, first: int, second: int
) -> int:
    """Return the winner of the first decisive game, with no color advantage."""
    win, loss = compute_decisive_probabilities(
        weights[first] / weights[second],
        compute_margin_odds(model, first, second),
        model.draw_probability,
    )
    return first if sample < (win / (win + loss) if win + loss > 0 else 0.5) else second
