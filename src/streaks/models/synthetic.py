"""Generate careers whose ratings follow Glicko and are recorded after each game."""

import math
import random
from collections.abc import Container, Iterator
from dataclasses import dataclass

from streaks.core.dates import format_unix_time
from streaks.data.game import Game
from streaks.data.timestamps import SECONDS_PER_DAY
from streaks.models.elo import ELO_SLOPE

_START_TIME = 1_704_103_200  # 2024-01-01 10:00 UTC
_GAME_SECONDS = 360
_SESSION_LENGTH_RANGE = (5, 35)
_SETTLED_DEVIATION, _INITIAL_DEVIATION = 53.0, 350.0  # The first moves a rating 8 points a game.
_OPPONENT_STRENGTH_SD = 40  # around the opponent's rating
_OPPONENT_COUNT = 10_000
_WHITE_ADVANTAGE = 15
_DRAW_MARGIN = 0.12  # log odds

_SWISS_ROUND_COUNT = 11
_SWISS_FIRST_STEP, _SWISS_STEP_EXPONENT = 240, -0.3  # opponent's rating points per point scored
_WITHDRAWAL_PROBABILITY = 0.12  # after each loss


@dataclass(frozen=True)
class PlayerProfile:
    """The parameters of a generated player, in rating points."""

    strength: float = 1500
    growth: float = 0  # over the whole career
    underrated_by: float = 0  # if not zero, the rating starts with `_INITIAL_DEVIATION`
    form_sd: float = 0  # the standard deviation of strength between sessions
    rating_advantage: float = 0  # the mean of the player's rating minus the opponent's
    opponent_rating_sd: float = 50
    planted_wins: Container[int] = ()  # the indices of games that are won unconditionally
    planted_losses: Container[int] = ()
    series_games: Container[int] = ()  # the indices of games against one misrated opponent
    series_overrated_by: float = 0
    plays_swiss: bool = False  # Each session is a Swiss event, which a loss may end early.


def generate_career(profile: PlayerProfile, game_count: int, seed: int) -> Iterator[Game]:
    """Yield rated blitz games in daily sessions."""
    rng = random.Random(seed)
    rating = profile.strength - profile.underrated_by
    deviation = _INITIAL_DEVIATION if profile.underrated_by else _SETTLED_DEVIATION
    day, session_game_count, session_length, form = -1, 0, 0, 0.0
    for index in range(game_count):
        if session_game_count == session_length:
            day, session_game_count = day + 1, 0
            session_length, session_score = rng.randint(*_SESSION_LENGTH_RANGE), 0.0
            if profile.plays_swiss:
                session_length = _SWISS_ROUND_COUNT
            form = rng.gauss(0, profile.form_sd)
        session_game_count += 1
        opponent_rating = rating - rng.gauss(profile.rating_advantage, profile.opponent_rating_sd)
        if profile.plays_swiss and (previous_count := session_game_count - 1):
            step = _SWISS_FIRST_STEP * previous_count**_SWISS_STEP_EXPONENT
            opponent_rating += step * (session_score - previous_count / 2)
        strength = profile.strength + profile.growth * index / game_count + form
        color_sign = rng.choice((1, -1))
        opponent_strength = rng.gauss(opponent_rating, _OPPONENT_STRENGTH_SD)
        if index in profile.series_games:
            opponent_strength -= profile.series_overrated_by
        log_odds = (strength - opponent_strength + _WHITE_ADVANTAGE * color_sign) * ELO_SLOPE
        uniform_sample = rng.random()
        is_win = uniform_sample < _compute_logistic(log_odds - _DRAW_MARGIN)
        is_unbeaten = uniform_sample < _compute_logistic(log_odds + _DRAW_MARGIN)
        result = 1.0 if index in profile.planted_wins else (is_win + is_unbeaten) / 2
        result = 0.0 if index in profile.planted_losses else result
        session_score += result
        if profile.plays_swiss and not result and rng.random() < _WITHDRAWAL_PROBABILITY:
            session_length = session_game_count

        expected_score = _compute_logistic((rating - opponent_rating) * ELO_SLOPE)
        information = ELO_SLOPE**2 * expected_score * (1 - expected_score)
        deviation = max(_SETTLED_DEVIATION, (deviation**-2 + information) ** -0.5)
        gradient = ELO_SLOPE * (result - expected_score)
        rating += deviation**2 * gradient
        end_time = _START_TIME + SECONDS_PER_DAY * day + _GAME_SECONDS * session_game_count
        opponent = f"Generated{rng.randrange(_OPPONENT_COUNT)}"
        yield Game(
            id=f"generated-{index + 1}",
            ended_at=format_unix_time(end_time),
            result=result,
            color="white" if color_sign > 0 else "black",
            rating=round(rating),
            opponent="GeneratedSeries" if index in profile.series_games else opponent,
            opponent_rating=round(opponent_rating - _SETTLED_DEVIATION**2 * gradient),
            rated=True,
            time_class="blitz",
            time_control="180",
            tournament=profile.plays_swiss,
            round=str(session_game_count) if profile.plays_swiss else "",
            event_id=f"generated-{day}" if profile.plays_swiss else "",
        )


def _compute_logistic(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))
