"""Assemble what the tournament engine needs, from what was known at one point of an event."""

from typing import NamedTuple

import numpy as np

from streaks.analysis.field.results import ModelSummary
from streaks.analysis.field.scan import summarize_model
from streaks.analysis.forecast.brackets import build_knockout
from streaks.analysis.forecast.crosstables import build_round_robin, build_swiss, reopen_last_round
from streaks.analysis.forecast.event_games import EventGames, ForecastInput
from streaks.analysis.forecast.event_progress import (
    EventProgress,
    assess_progress,
    is_last_round_partial,
)
from streaks.analysis.forecast.formats import EventFormat
from streaks.analysis.forecast.strengths import KnownField, build_known_field, estimate_withdrawal
from streaks.core import limits
from streaks.core.arrays import BoolArray
from streaks.core.errors import InputError
from streaks.engines.tournaments.games import GameModel
from streaks.engines.tournaments.knockout import Knockout
from streaks.engines.tournaments.round_robin import RoundRobin
from streaks.engines.tournaments.simulation import Strengths, Tournament
from streaks.engines.tournaments.swiss import Swiss
from streaks.models.elo import ELO_SLOPE
from streaks.models.field.constants import get_field_constants
from streaks.models.field.model import fit_field_model


class SimulationInput(NamedTuple):
    """Players are numbered by decreasing rating. `summary` is None under a fixed draw rate."""

    games: EventGames
    is_unrated: BoolArray
    is_out: BoolArray
    progress: EventProgress
    tournament: Tournament
    model: GameModel
    strengths: Strengths
    summary: ModelSummary | None


def build_simulation(
    source: ForecastInput, event_format: EventFormat, after_round: int | None, draw: float | None
) -> SimulationInput:
    field, games = _select_known_games(source, event_format, after_round)
    tournament = _build_tournament(source, field, games, event_format, after_round is not None)
    progress, is_out = assess_progress(tournament, games, bool(source.source.entrants))
    is_unrated = field.features.is_unrated[field.entries]
    model, strengths, summary = _build_game_model(field, draw)
    return SimulationInput(
        games, is_unrated, is_out, progress, tournament, model, strengths, summary
    )


def _select_known_games(
    source: ForecastInput, event_format: EventFormat, after_round: int | None
) -> tuple[KnownField, EventGames]:
    games = source.games
    is_known = is_listed = np.ones(len(games.outcome), bool)
    if after_round is not None:
        if (games.round_number[games.is_pairing] < 1).any():
            raise InputError("`after_round` needs the Round of every game, and some have none.")
        limits.validate_integer("after_round", after_round, 0, games.last_round)
        is_known = games.round_number <= after_round
        # Nothing foretells a late entry to a Swiss.
        is_listed = (games.round_number <= max(after_round, 1)) | (event_format.system != "swiss")
        last_known_round = games.select_rows(is_known).last_round
        if missing := [
            n for n in source.event.missing_rounds if last_known_round < n <= after_round
        ]:
            raise _build_missing_round_error(missing[0])
    field = build_known_field(source, is_known, is_listed, event_format.rounds)
    return field, games.select_rows(is_known).renumber_players(field.players)


def _build_tournament(
    source: ForecastInput,
    field: KnownField,
    games: EventGames,
    event_format: EventFormat,
    is_replay: bool,
) -> Swiss | RoundRobin | Knockout:
    if event_format.system == "knockout":
        return build_knockout(games, event_format.games)
    missing_rounds = source.event.missing_rounds
    if missing := [number for number in missing_rounds if number < games.last_round]:
        raise _build_missing_round_error(missing[0])
    if event_format.system == "round-robin":
        return build_round_robin(games, event_format.games)
    event = int(source.target.event[0])
    swiss = build_swiss(games, estimate_withdrawal(field.features, event, event_format.rounds))
    is_partial = games.last_round in missing_rounds or (
        not is_replay and is_last_round_partial(swiss)
    )
    return reopen_last_round(swiss) if is_partial else swiss


def _build_game_model(
    field: KnownField, draw: float | None
) -> tuple[GameModel, Strengths, ModelSummary | None]:
    features, entries = field.features, field.entries
    rating, constants = features.rating[entries], get_field_constants(features.entries.field)
    if draw is not None:
        model = GameModel(rating, 1.0, constants.coefficients.margin, float(draw))
        return model, Strengths(ELO_SLOPE * rating, np.zeros(len(rating))), None
    fitted = fit_field_model(features, constants, features.entries.schedule.is_counted)
    precision, weighted_mean = fitted.hierarchy.compute_posterior()[entries].T
    model = GameModel(
        rating, float(np.exp(fitted.coefficients.color[0])), fitted.coefficients.margin
    )
    return model, Strengths(weighted_mean / precision, precision**-0.5), summarize_model(fitted)


def _build_missing_round_error(round_number: int) -> InputError:
    return InputError(
        f"The files lack games of round {round_number}, so the standings are not known. "
        f"Add them, or set `after_round` to {round_number - 1}."
    )
