"""One game's outcome probabilities in a match: given, by Elo, or by the stored constants."""

from typing import NamedTuple

import numpy as np

from streaks.core import limits
from streaks.core.errors import InputError
from streaks.core.options import Tiebreak, TimeClass, validate_choice
from streaks.engines.kinds import OutcomeProbabilities
from streaks.engines.matches import MatchParameters
from streaks.models.elo import ELO_SLOPE, compute_expected_score
from streaks.models.field.constants import get_constants, predict_pairing


class GameEstimate(NamedTuple):
    """What the constants of `source` gave. `color_advantage` is White's, in rating points."""

    time_class: TimeClass
    source: str
    color_advantage: float


def build_match_parameters(
    win: float | None,
    draw: float | None,
    ratings: tuple[float, float] | None,
    time_class: TimeClass | None,
    tiebreak: Tiebreak,
) -> tuple[MatchParameters, GameEstimate | None]:
    if (win is None) == (ratings is None):
        raise InputError("Pass either `win` or `ratings`.")
    for rating in ratings or ():
        limits.validate_range("ratings", rating, 0, limits.MAX_RATING)
    if draw is None:
        if ratings is None:
            raise InputError("Pass `draw` with `win`. Only `ratings` can supply a draw rate.")
        return _estimate_parameters(ratings, time_class or "classical", tiebreak)
    if time_class is not None:
        raise InputError("`time_class` only sets the draw rate, so pass it or `draw`, not both.")
    limits.validate_range("draw", draw, 0, 1)
    win = _compute_win_probability(*ratings, draw) if ratings else win or 0.0
    loss = float(OutcomeProbabilities.from_win_draw(np.array([win]), draw).loss[0])
    return MatchParameters(loss=loss, draw=draw, win=win, tiebreak=tiebreak), None


def _estimate_parameters(
    ratings: tuple[float, float], time_class: TimeClass, tiebreak: Tiebreak
) -> tuple[MatchParameters, GameEstimate]:
    validate_choice("time_class", time_class, TimeClass)
    constants = get_constants(time_class, is_online="bullet" in time_class)
    by_color = predict_pairing(constants, *ratings)
    loss, draw, win = by_color.mean(axis=0).tolist()
    as_white = tuple(by_color[0].tolist())
    color_advantage = float(constants.coefficients.color[0]) / ELO_SLOPE
    return (
        MatchParameters(loss=loss, draw=draw, win=win, tiebreak=tiebreak, as_white=as_white),
        GameEstimate(time_class, constants.source, color_advantage),
    )


def _compute_win_probability(rating: float, opponent_rating: float, draw: float) -> float:
    score = float(compute_expected_score(np.array(rating - opponent_rating, dtype=float)))
    if draw > (max_draw := 2 * min(score, 1 - score)):
        raise InputError(
            f"`ratings` {rating:g} and {opponent_rating:g} give an expected score of {score:.1%}, "
            f"which allows at most {max_draw:.1%} draws, not {draw:.1%}. Lower `draw`."
        )
    return score - draw / 2
