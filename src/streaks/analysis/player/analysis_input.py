"""The selected games with their outcome probabilities, which every analysis starts from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from streaks.analysis.player.basis import Basis
from streaks.core import limits
from streaks.core.arrays import BoolArray, FloatArray, Int8Array, IntArray
from streaks.core.errors import InputError
from streaks.core.options import Selection
from streaks.data.game_table import UNKNOWN
from streaks.data.history import History
from streaks.data.selection import select_games
from streaks.data.sessions import compute_session_ids
from streaks.data.timestamps import NO_TIME
from streaks.engines.feedback import Feedback
from streaks.engines.kinds import OutcomeProbabilities
from streaks.models.classic import Classic
from streaks.models.features import Features, build_features
from streaks.models.holdout import HoldoutModel
from streaks.models.pairing_feedback import fit_pairing_feedback
from streaks.models.player_model import Fitted
from streaks.models.pre_game_ratings import PreGameRatings, recover_pre_game_ratings
from streaks.models.protocol import Model, Predictor


@dataclass(frozen=True, eq=False)
class GameSeries:
    """Games in order. `result` is None if they have not been played."""

    basis: Basis
    probabilities: OutcomeProbabilities
    result: FloatArray | None


@dataclass(frozen=True, eq=False)
class HistoryPrediction:
    """A model's inputs and outputs for a whole history. `probabilities` has shape (games, 3)."""

    history: History
    ratings: PreGameRatings
    features: Features
    predictor: Predictor
    probabilities: FloatArray
    is_fit_reused: bool  # The caller supplied `predictor`, which may come from other games.

    @cached_property
    def holdout_model(self) -> HoldoutModel | None:
        """The model that can leave a run out of its fit, or None if `predictor` is not `Fitted`."""
        if not isinstance(model := self.predictor.model, Fitted):
            return None
        outcome = self.history.outcome
        predictor = model.fit(self.features, outcome) if self.is_fit_reused else self.predictor
        return HoldoutModel(self.features, outcome, predictor)


@dataclass(frozen=True, eq=False)
class AnalysisInput(GameSeries):
    """The selected games of a history. `index` points into the history and into `prediction`."""

    result: FloatArray
    index: IntArray
    prediction: HistoryPrediction

    @property
    def history(self) -> History:
        return self.prediction.history

    @property
    def outcome(self) -> Int8Array:
        return self.history.outcome[self.index]

    @cached_property
    def slopes(self) -> FloatArray:
        """Each selected game's change in log odds per rating point."""
        return self.prediction.predictor.predict_slopes(self.prediction.features)[self.index]

    @cached_property
    def session_ids(self) -> IntArray:
        return compute_session_ids(self.history)[self.index]

    @cached_property
    def has_ratings(self) -> BoolArray:
        return self.prediction.features.has_ratings[self.index]

    @cached_property
    def pairing_feedback(self) -> Feedback:
        """It is fitted to the whole history. `Classic` has none."""
        if isinstance(self.basis.model, Classic):
            return Feedback.create_empty(self.outcome)
        return fit_pairing_feedback(self.history, self.prediction.probabilities)[self.index]

    def remove_window(self) -> "AnalysisInput":
        """Return the input for the whole history, with the same fit."""
        if not self.basis.selection.is_window:
            return self
        return select_analysis_input(self.prediction, self.basis.selection.remove_window())


def build_analysis_input(
    history: History, selection: Selection, model: Model | Predictor
) -> AnalysisInput:
    """Fit `model` to the whole history, so that a window cannot absorb its own streak."""
    return select_analysis_input(predict_history(history, model), selection)


def predict_history(history: History, model: Model | Predictor) -> HistoryPrediction:
    """Predict every game. A `Predictor` is used as it is, and a `Model` is fitted first."""
    if not len(history):
        raise InputError(f"No games are stored for {history.player}. Fetch or import some first.")
    ratings = recover_pre_game_ratings(history)
    features = build_features(history, ratings)
    predictor = model if isinstance(model, Predictor) else model.fit(features, history.outcome)
    probabilities = predictor.predict_probabilities(features)
    return HistoryPrediction(
        history, ratings, features, predictor, probabilities, predictor is model
    )


def select_analysis_input(prediction: HistoryPrediction, selection: Selection) -> AnalysisInput:
    history = prediction.history
    selected = select_games(history, selection, prediction.ratings.opponent)
    table, index = history.table, selected.index
    first, last = _find_date_range(history, index)
    basis = Basis(
        player=history.player,
        games=len(index),
        left_out=selected.left_out,
        site=history.site,
        model=prediction.predictor.model,
        selection=selection,
        first=first,
        last=last,
        rated_unknown=int((table.rated[index] == UNKNOWN).sum()),
        without_ratings=int((~prediction.features.has_ratings[index]).sum()),
        time_class_assumed=int(table.is_time_class_assumed[index].sum()),
        gaps=selected.gaps,
        is_partial=history.is_partial,
        has_converged=prediction.predictor.has_converged,
    )
    probabilities = OutcomeProbabilities.from_matrix(
        prediction.probabilities[index], selected.gap_before
    )
    return AnalysisInput(basis, probabilities, history.result[index], index, prediction)


def _find_date_range(history: History, index: IntArray) -> tuple[str, str]:
    """Return the earliest and the latest timestamp, or empty strings if no game has one."""
    table = history.table
    dated_rows = index[table.end_time[index] != NO_TIME]
    if not len(dated_rows):
        return "", ""
    # Of two timestamps that start together, the less precise one sorts first.
    sort_key = 8 * table.end_time[dated_rows] + table.time_precision[dated_rows]
    first_row, last_row = dated_rows[[sort_key.argmin(), sort_key.argmax()]]
    return table.format_end_time(first_row), table.format_end_time(last_row)


def build_game_series(
    name: str, win: FloatArray, draw: FloatArray | float, result: FloatArray | None
) -> GameSeries:
    """Validate outcome probabilities that the caller supplied."""
    try:
        probabilities = OutcomeProbabilities.from_win_draw(win, np.asarray(draw, dtype=float))
        result = None if result is None else np.asarray(result, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"`win`, `draw` and `result` must hold numbers: {error}.") from error
    game_count = len(probabilities)
    limits.validate_range("The game count", game_count, 1, limits.MAX_GAME_COUNT)
    if result is not None and (
        result.shape != (game_count,) or not np.isin(result, (0, 0.5, 1)).all()
    ):
        raise InputError("`result` must hold one value for each game: 1, 0.5 or 0.")
    return GameSeries(Basis(name, game_count, {}), probabilities, result)
