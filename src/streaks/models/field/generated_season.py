"""Generated seasons of weekly online Swisses, with post-game ratings as on chess.com."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from streaks.core.arrays import FloatArray, IntArray
from streaks.core.outcome import Outcome
from streaks.data.categorical import Categorical
from streaks.data.game import Game
from streaks.data.game_table import Event, GameTable
from streaks.data.timestamps import SECONDS_PER_DAY
from streaks.engines.tournaments.crosstable import Crosstable
from streaks.engines.tournaments.games import GameModel
from streaks.engines.tournaments.outcomes import compute_level
from streaks.engines.tournaments.swiss import Swiss
from streaks.models.elo import ELO_SLOPE, compute_expected_score
from streaks.models.field.constants import ONLINE

_FIRST_EVENT = Game(
    id="#",
    ended_at="2024-01-02T16:00:00Z",
    result=None,
    rated=True,
    time_class="blitz",
    time_control="180+1",
    tournament=True,
)
_ROUND_SECONDS = 600
_MEAN_RATING, _RATING_SD, _MIN_RATING, _MAX_RATING = 2500, 230, 1800, 3200
_RATING_NOISE_SD = 30  # of a rating around the player's mean, from week to week
_FORM_SD = 35
_OFFSET_SD, _OFFSET_LOG_SD_BY_LEVEL = 50, -0.4
_K = 16
_ATTENDANCE_SHAPE = 1.5  # of the gamma distribution of the players' attendance
_WITHDRAWAL_BY_OUTCOME = (0.12, 0.03, 0.01)


class PlantedExcess(NamedTuple):
    """One player who enters `event_count` events, and is stronger by `points` in `share` of them.

    The player also wins `win_count` games in a row, from the middle one of those events on.
    """

    event_count: int
    points: float = 0
    share: float = 1
    win_count: int = 0


@dataclass(frozen=True)
class SeasonSize:
    """An event has about `entrant_count` of the season's `player_count` players."""

    event_count: int
    player_count: int
    entrant_count: int
    round_count: int


def format_generated_name(player: int) -> str:
    return f"Generated{player + 1:04}"


def generate_sample_season() -> GameTable:
    """The season of the demo and the manual. Its first player is 400 points above the rating."""
    return generate_season(SeasonSize(24, 100, 40, 9), 1, [PlantedExcess(16, 400)])


def generate_season(
    size: SeasonSize, seed: int, planted: Sequence[PlantedExcess] = ()
) -> GameTable:
    """`planted[i]` describes player `i`. Ratings follow results within an event, not between."""
    rng = np.random.default_rng(seed)
    shape = size.event_count, size.player_count
    mean_rating = rng.normal(_MEAN_RATING, _RATING_SD, shape[1]).clip(_MIN_RATING, _MAX_RATING)
    offset_sd = _OFFSET_SD * np.exp(_OFFSET_LOG_SD_BY_LEVEL * compute_level(mean_rating))
    strength = mean_rating + rng.normal(0, offset_sd) + rng.normal(0, _FORM_SD, shape)
    rating = np.round(mean_rating + rng.normal(0, _RATING_NOISE_SD, shape))
    attendance = rng.gamma(_ATTENDANCE_SHAPE, size=shape[1])
    is_entered = rng.random(shape) < attendance * size.entrant_count / attendance.sum()
    is_forced_win = np.zeros((size.event_count, size.round_count, size.player_count), bool)
    for player, excess in enumerate(planted):
        # Two players who must both win cannot be in one event.
        candidates = np.flatnonzero(~is_forced_win.any(axis=(1, 2)) | (not excess.win_count))
        events = np.sort(rng.choice(candidates, excess.event_count, replace=False))
        is_entered[:, player] = np.isin(np.arange(size.event_count), events)
        strength[rng.permutation(events)[: round(excess.share * len(events))], player] += (
            excess.points
        )
        event_index, round_index = np.divmod(np.arange(excess.win_count), size.round_count)
        is_forced_win[events[len(events) // 2 + event_index], round_index, player] = True
    games = []
    for event in range(size.event_count):
        players = np.flatnonzero(is_entered[event])
        players = players[np.argsort(-rating[event, players], kind="stable")]
        crosstable = Crosstable.create_empty(size.round_count, len(players))
        crosstable.points[is_forced_win[event][:, players]] = Outcome.WIN
        played = _simulate_event(rating[event, players], strength[event, players], crosstable, rng)
        games.append(_record_games(event, players, rating[event, players], played))
    return _build_table(np.concatenate(games, axis=1), size)


def _simulate_event(
    rating: FloatArray, strength: FloatArray, crosstable: Crosstable, rng: np.random.Generator
) -> Crosstable:
    round_count = len(crosstable.points)
    withdrawal = np.tile(_WITHDRAWAL_BY_OUTCOME, (round_count, 2 * round_count + 1, 1))
    # A perfect score is never abandoned, so that planted wins are all played.
    withdrawal[np.arange(round_count), 2 * np.arange(1, round_count + 1)] = 0
    coefficients = ONLINE.coefficients
    model = GameModel(rating, float(np.exp(coefficients.color[0])), coefficients.margin)
    swiss = Swiss(crosstable, 0, np.ones(len(rating), np.int32), withdrawal)
    played = swiss.simulate_games(model, np.exp(ELO_SLOPE * (strength[None] - _MEAN_RATING)), rng)
    return Crosstable._make(array[0] for array in played)


def _record_games(
    event: int, players: IntArray, rating: FloatArray, played: Crosstable
) -> IntArray:
    """Return rows of event, round, outcome, both players and both post-game ratings: (7, games)."""
    rounds = []
    for round_index, (opponents, colors, points) in enumerate(zip(*played, strict=True)):
        white = np.flatnonzero(colors > 0)
        black, outcome = opponents[white], points[white]
        change = _K * (outcome / 2 - compute_expected_score(rating[white] - rating[black]))
        rating[white] += np.round(change)
        rating[black] -= np.round(change)
        columns = event, round_index, outcome, *players[[white, black]], *rating[[white, black]]
        rounds.append(np.array(np.broadcast_arrays(*columns), np.int64))
    return np.concatenate(rounds, axis=1)


def _build_table(games: IntArray, size: SeasonSize) -> GameTable:
    event, round_index, outcome = games[:3].astype(np.int32)
    table = GameTable.from_games([_FIRST_EVENT])[np.zeros(len(event), np.int64)]
    return table.replace(
        id=np.strings.add(b"#", np.arange(len(event)).astype(np.bytes_)),
        players=Categorical(
            games[3:5].T.astype(np.int32, order="C"),
            list(map(format_generated_name, range(size.player_count))),
        ),
        ratings=games[5:].T.astype(np.int16, order="C"),
        outcome=outcome.astype(np.int8),
        end_time=table.end_time + 7 * SECONDS_PER_DAY * games[0] + _ROUND_SECONDS * games[1],
        event=Categorical(
            event, [Event(name=f"Generated Swiss {n + 1:02}") for n in range(size.event_count)]
        ),
        round=Categorical(round_index, [str(n + 1) for n in range(size.round_count)]),
        sequence=np.arange(len(event)),
    )
