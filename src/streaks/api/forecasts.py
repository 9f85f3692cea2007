"""`forecast`."""

import functools
from collections.abc import Mapping

from streaks.analysis.forecast.event_games import build_forecast_input
from streaks.analysis.forecast.formats import infer_format
from streaks.analysis.forecast.targets import find_listed_event
from streaks.analysis.forecast.tournament_odds import (
    Forecast,
    ForecastSettings,
    add_earlier_forecasts,
    forecast_event,
)
from streaks.core import limits
from streaks.core.options import System, TiebreakRule, TimeClass, resolve_seed, validate_choice
from streaks.core.progress import Progress, ignore_progress
from streaks.data.rounds import MAX_ROUND_COUNT
from streaks.ingest.field_files import read_field
from streaks.readers.batch import ReadOptions
from streaks.readers.sources import GameSource


def forecast(
    files: GameSource,
    *,
    event: str | None = None,
    after_round: int | None = None,
    system: System | None = None,
    rounds: int | None = None,
    games: int | None = None,
    draw: float | None = None,
    tiebreak: TiebreakRule = "standard",
    by_round: bool = False,
    iterations: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    time_class: TimeClass | None = None,
    encoding: str | None = None,
    columns: Mapping[str, str] | None = None,
    progress: Progress = ignore_progress,
) -> Forecast:
    """Forecast an event from its games so far, or from a table of `player` and `rating`.

    Earlier events in `files` inform the model. `by_round` also forecasts from each earlier round.
    """
    validate_choice("tiebreak", tiebreak, TiebreakRule)
    if system is not None:
        validate_choice("system", system, System)
    if draw is not None:
        limits.validate_range("draw", draw, 0, 1)
    after_round = _validate_optional("after_round", after_round, 0, MAX_ROUND_COUNT)
    rounds = _validate_optional("rounds", rounds, 1, MAX_ROUND_COUNT)
    games = _validate_optional("games", games, 1, MAX_ROUND_COUNT)
    iterations = _validate_optional("iterations", iterations, 1, limits.MAX_ITERATIONS)
    settings = ForecastSettings(resolve_seed(seed), iterations, tiebreak, draw, threads)

    field = read_field(files, ReadOptions(encoding, time_class, columns or {}))
    infer_event_format = functools.partial(
        infer_format,
        system=system,
        round_count=rounds,
        game_count=games,
        is_replay=after_round is not None,
    )
    event = find_listed_event(field, infer_event_format) if event is None else event
    source = build_forecast_input(field, event, time_class)
    result = forecast_event(source, infer_event_format(source), after_round, settings, progress)
    return add_earlier_forecasts(result, source, threads, progress) if by_round else result


def _validate_optional(name: str, value: int | None, low: int, high: int) -> int | None:
    return None if value is None else limits.validate_integer(name, value, low, high)
