"""`match`: the probability of winning a match, and the length that reaches a target probability."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from streaks.analysis.forecast.match_parameters import GameEstimate, build_match_parameters
from streaks.core import limits
from streaks.core.arrays import FloatArray
from streaks.core.errors import InputError
from streaks.core.options import DEFAULT_TARGETS, Tiebreak, TimeClass, resolve_seed
from streaks.engines import matches

_MIN_CURVE_LENGTH, _CURVE_EXTENSION = 10, 1.3


class GamesNeeded(NamedTuple):
    """`games` is None if no length reaches `target`, or if the search is `beyond_limit`."""

    target: float
    games: int | None
    beyond_limit: bool = False


class SimulatedMatches(NamedTuple):
    """The relative frequency of each match outcome."""

    iterations: int
    seed: int
    win: float
    tie: float
    loss: float


@dataclass(frozen=True)
class Match:
    """`win`, `tie` and `loss` are the match's, after the tie-break. `parameters` has a game's.

    `games_needed` is for a match from 0-0, whatever `score` is.
    """

    parameters: matches.MatchParameters
    games: int
    win: float
    tie: float
    loss: float
    games_needed: list[GamesNeeded]
    simulated: SimulatedMatches | None
    score: float | None = None
    opponent_score: float | None = None
    estimate: GameEstimate | None = None

    @property
    def tiebreak(self) -> Tiebreak:
        return self.parameters.tiebreak

    @property
    def draw(self) -> float:
        return self.parameters.draw

    @property
    def time_class(self) -> TimeClass | None:
        return self.estimate.time_class if self.estimate else None

    @property
    def color_advantage(self) -> float:
        return self.estimate.color_advantage if self.estimate else 0.0

    def compute_win_curve(self) -> FloatArray:
        """Return the win probability by match length, from 1 to past every length named here."""
        lengths = [_MIN_CURVE_LENGTH, self.games, *(row.games or 0 for row in self.games_needed)]
        return matches.compute_win_curve(self.parameters, round(_CURVE_EXTENSION * max(lengths)))


def match(
    games: int,
    *,
    draw: float | None = None,
    win: float | None = None,
    ratings: tuple[float, float] | None = None,
    time_class: TimeClass | None = None,
    score: str | tuple[float, float] | None = None,
    tiebreak: Tiebreak = "none",
    targets: Sequence[float] = DEFAULT_TARGETS,
    iterations: int | None = None,
    seed: int | None = None,
) -> Match:
    """Compute the first player's match probabilities, from `win` or from two `ratings`.

    With `ratings` and no `draw`, draws and colors follow real games of that level and `time_class`.
    `score` is the score so far, and `games` the whole length.

    >>> [needed.games for needed in match(12, win=0.2, draw=0.65).games_needed]
    [82, 248, 773]
    """
    game_count = limits.validate_integer("games", games, 1, limits.MAX_MATCH_GAME_COUNT)
    parameters, estimate = build_match_parameters(win, draw, ratings, time_class, tiebreak)
    points = (0.0, 0.0) if score is None else _parse_match_score(score, game_count)
    remaining_count, lead = game_count - round(sum(points)), round(points[0] - points[1])
    simulated = None
    if iterations is not None:
        iterations = limits.validate_integer(
            "iterations", iterations, 1, limits.MAX_MATCH_ITERATIONS
        )
        seed = resolve_seed(seed)
        frequencies = matches.simulate_matches(parameters, remaining_count, iterations, seed, lead)
        simulated = SimulatedMatches(iterations, seed, *frequencies.tolist()[::-1])
    probabilities = matches.compute_match_probabilities(parameters, remaining_count, lead)
    p_loss, p_tie, p_win = np.minimum(probabilities, 1).tolist()
    games_needed = [_find_games_needed(parameters, target) for target in targets]
    return Match(
        *(parameters, game_count, p_win, p_tie, p_loss, games_needed, simulated),
        score=None if score is None else points[0],
        opponent_score=None if score is None else points[1],
        estimate=estimate,
    )


def _parse_match_score(score: str | tuple[float, float], game_count: int) -> tuple[float, float]:
    """
    >>> [_parse_match_score(score, 14) for score in ("4.5-5.5", "½ : 1½", "4,5-0,5", (3, 2))]
    [(4.5, 5.5), (0.5, 1.5), (4.5, 0.5), (3.0, 2.0)]
    """
    try:
        parts = re.split("[-:\u2013]", score) if isinstance(score, str) else score
        own, other = (float(str(part).replace("½", ".5").replace(",", ".")) for part in parts)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"`score` must be two scores, such as 4.5-5.5; got {score!r:.40}."
        ) from error
    if not (min(own, other) >= 0 and (2 * own).is_integer() and (own + other).is_integer()):
        raise InputError(f"`score` {own:g}-{other:g} is not the score of a whole number of games.")
    if own + other > game_count:
        raise InputError(
            f"`score` {own:g}-{other:g} takes {own + other:g} games, but `games`, the length of "
            f"the whole match, is {game_count:,}."
        )
    return own, other


def _find_games_needed(parameters: matches.MatchParameters, target: float) -> GamesNeeded:
    if not 0 < target <= 1:
        raise InputError(f"`targets` must be above 0 and at most 1, not {target:g}.")
    game_count = matches.find_required_game_count(parameters, target)
    if game_count == math.inf:
        return GamesNeeded(target, None, beyond_limit=True)
    return GamesNeeded(target, None if game_count is None else int(game_count))
