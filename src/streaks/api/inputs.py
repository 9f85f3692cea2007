"""Resolve the `player`, `selection` and `model` arguments that most functions share."""

from streaks.analysis.player.analysis_input import (
    AnalysisInput,
    GameSeries,
    build_analysis_input,
    build_game_series,
    predict_history,
)
from streaks.core.errors import InputError
from streaks.core.options import ModelName, Selection, validate_choice
from streaks.data.history import History
from streaks.models.classic import Classic
from streaks.models.player_model import Fitted
from streaks.models.protocol import Model, Predictor
from streaks.readers.tables.probabilities import Probabilities

PlayerArgument = str | History | None
"""A stored player's name, a history, or None for the one last fetched or imported."""

ModelArgument = ModelName | Model | Predictor


def resolve_history(player: PlayerArgument) -> History:
    if isinstance(player, History):
        return player
    if not isinstance(player, str | None):
        raise InputError(
            f"`player` must be a stored name or a History; got {type(player).__name__}. Store a "
            "table of games with import_games, or wrap outcome probabilities in Probabilities."
        )
    from streaks.api.histories import load

    return load(player)


def resolve_model(model: ModelArgument) -> Model | Predictor:
    if isinstance(model, str):
        validate_choice("model", model, ModelName)
        return Classic() if model == "classic" else Fitted()
    if isinstance(model, type) or not isinstance(model, Model | Predictor):
        raise InputError(
            '`model` must be "fitted", "classic", an instance such as Classic(), or the result of '
            f"fit_model; got {model!r:.60}."
        )
    return model


def fit_model(player: PlayerArgument = None, *, model: ModelArgument = "fitted") -> Predictor:
    """Fit `model` to a whole history. Pass the result as `model` to reuse the fit."""
    return predict_history(resolve_history(player), resolve_model(model)).predictor


def load_analysis_input(
    player: PlayerArgument, selection: Selection, model: ModelArgument
) -> AnalysisInput:
    if not isinstance(selection, Selection):
        raise InputError(f"`selection` must be a Selection; got {selection!r:.60}.")
    resolved_model = resolve_model(model)
    return build_analysis_input(resolve_history(player), selection, resolved_model)


def load_game_series(
    player: PlayerArgument | Probabilities, selection: Selection, model: ModelArgument
) -> GameSeries:
    if not isinstance(player, Probabilities):
        return load_analysis_input(player, selection, model)
    if selection != Selection() or resolve_model(model) != Fitted():
        raise InputError(
            "Given probabilities have no dates or ratings. Omit the selection and `model`."
        )
    return build_game_series(player.name, player.win, player.draw, player.result)
