"""`forecast`: each player's probability of each final rank, from any point of an event."""

import dataclasses
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from streaks.analysis.field.results import ModelSummary
from streaks.analysis.forecast.event_games import ForecastInput
from streaks.analysis.forecast.event_progress import EventProgress
from streaks.analysis.forecast.formats import EventFormat
from streaks.analysis.forecast.simulation_input import build_simulation
from streaks.analysis.records import Records
from streaks.core import limits
from streaks.core.errors import ComputationLimitError
from streaks.core.options import System, TiebreakRule
from streaks.core.progress import Progress, ignore_progress
from streaks.core.text import format_count
from streaks.engines.tournaments.simulation import simulate_tournament

_DEFAULT_ITERATIONS = (100_000, 10_000, 1000)  # the first whose work is within _DEFAULT_CELL_COUNT
_DEFAULT_CELL_COUNT = 10**8


class ForecastSettings(NamedTuple):
    """`draw` replaces the field model with plain Elo and that draw probability."""

    seed: int
    iterations: int | None = None
    tiebreak: TiebreakRule = "standard"
    draw: float | None = None
    threads: int | None = None


class PlayerForecast(NamedTuple):
    """`score` is the score so far, and `expected_score` the final one. `p_rank[0]` is `p_win`."""

    player: str
    rating: float | None
    score: float
    expected_score: float
    p_win: float
    p_rank: list[float]
    is_out: bool


class WinningScore(NamedTuple):
    """`probability` is that the winner has `score`. `expected_players` counts all who end on it."""

    score: float
    probability: float
    expected_players: float


@dataclass(frozen=True, eq=False)
class Forecast:
    """`players` is sorted by `p_win`. `model` is None under a fixed `draw`.

    `by_round` has the forecasts after each earlier round, if they were requested.
    """

    event: str
    system: System
    rounds: int
    games: int
    after_round: int
    progress: EventProgress
    earlier_event_count: int
    tiebreak: TiebreakRule
    draw: float | None
    model: ModelSummary | None
    iterations: int
    seed: int
    players: Records[PlayerForecast]
    winning_score: list[WinningScore]
    by_round: tuple["Forecast", ...] = ()

    def __repr__(self) -> str:
        favorite, player_count = self.players[0], format_count(len(self.players), "player")
        return f"<Forecast of {self.event}: {player_count}, {favorite.player} {favorite.p_win:.1%}>"

    def to_dict(self) -> dict[str, list[Any]]:
        """Return the columns of `players`."""
        return self.players.to_dict()


def forecast_event(
    source: ForecastInput,
    event_format: EventFormat,
    after_round: int | None,
    settings: ForecastSettings,
    progress: Progress = ignore_progress,
) -> Forecast:
    """Use the event's rounds up to `after_round`, or all that it has if that is None."""
    games, is_unrated, is_out, event_progress, tournament, model, strengths, summary = (
        build_simulation(source, event_format, after_round, settings.draw)
    )
    iterations = _resolve_iterations(
        settings.iterations, len(games.names) * event_format.max_game_count
    )
    counts = simulate_tournament(
        *(tournament, model, strengths, settings.tiebreak, event_format.max_game_count),
        *(iterations, settings.seed, settings.threads, progress),
    )
    p_rank = counts.ranks / iterations
    players = {
        "player": np.array(games.names, object),
        "rating": np.where(is_unrated, np.nan, model.rating.round()),
        "score": tournament.scores / 2,
        "expected_score": counts.score_sums / 2 / iterations,
        "p_win": p_rank[:, 0],
        "p_rank": p_rank,
        "is_out": is_out | (event_progress.is_finished & (p_rank[:, 0] == 0)),
    }
    winning_scores = [
        WinningScore(score / 2, *(int(count[score]) / iterations for count in counts[2:]))
        for score in np.flatnonzero(counts.winning_scores)[::-1].tolist()
    ]
    return Forecast(
        source.event.name,
        *event_format,
        after_round=max(games.last_round - event_progress.is_round_in_play, 0),
        progress=event_progress,
        earlier_event_count=len(np.unique(source.earlier.event)),
        tiebreak=settings.tiebreak,
        draw=settings.draw,
        model=summary,
        iterations=iterations,
        seed=settings.seed,
        players=Records(PlayerForecast, players)[np.lexsort((-counts.score_sums, -p_rank[:, 0]))],
        winning_score=winning_scores,
    )


def add_earlier_forecasts(
    result: Forecast, source: ForecastInput, threads: int | None, progress: Progress
) -> Forecast:
    """Fill `by_round`, with the settings of `result`."""
    event_format = EventFormat(result.system, result.rounds, result.games)
    settings = ForecastSettings(
        result.seed, result.iterations, result.tiebreak, result.draw, threads
    )
    earlier, round_count = [], result.after_round + result.progress.is_round_in_play
    for after_round in range(round_count):
        earlier.append(forecast_event(source, event_format, after_round, settings))
        progress(len(earlier), round_count)
    return dataclasses.replace(result, by_round=tuple(earlier))


def _resolve_iterations(iterations: int | None, cell_count: int) -> int:
    within_limit = (n for n in _DEFAULT_ITERATIONS if n * cell_count <= _DEFAULT_CELL_COUNT)
    iterations = iterations or next(within_limit, _DEFAULT_ITERATIONS[-1])
    if iterations * cell_count > limits.MAX_FORECAST_CELLS:
        raise ComputationLimitError(
            f"`iterations` must be at most {limits.MAX_FORECAST_CELLS // cell_count:,} for an "
            f"event of this size, not {iterations:,}."
        )
    return iterations
