"""Cross-validate the models on one history."""

import dataclasses
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from streaks.analysis.player.analysis_input import AnalysisInput
from streaks.analysis.player.basis import PlayerResult
from streaks.analysis.player.sequential_counts import StreakCount, compute_streak_counts
from streaks.core.arrays import FloatArray, Int8Array, IntArray
from streaks.core.errors import MissingRatingsError
from streaks.core.outcome import Outcome
from streaks.models.classic import Classic
from streaks.models.features import Features
from streaks.models.player_model import Fitted
from streaks.models.protocol import Model

FOLD_COUNT = 5
_MAX_BAND_COUNT, _MIN_GAMES_PER_BAND = 12, 80
_MIN_PROBABILITY = 1e-12  # keeps the log loss finite
_SCORES = np.array(list(Outcome)) / 2


@dataclass(frozen=True)
class Rates:
    """The mean score and the draw rate in each band."""

    score: FloatArray
    draws: FloatArray


class Band(NamedTuple):
    """Games with similar pre-game rating differences, whose mean is `gap`."""

    gap: float
    games: int
    observed_score: float
    fitted_score: float
    classic_score: float
    observed_draws: float
    fitted_draws: float
    classic_draws: float


@dataclass(frozen=True, repr=False)
class Calibration(PlayerResult):
    """Observed and predicted rates of the games that have ratings. Arrays have one value a band.

    `error` is the standard error of `observed`. `predicted` and `log_loss` are by model name.
    `streak_counts` has one item for each length from 1.
    """

    band_game_counts: IntArray
    gap: FloatArray
    observed: Rates
    error: Rates
    predicted: dict[str, Rates]
    log_loss: dict[str, float]
    streak_counts: list[StreakCount]

    @property
    def bands(self) -> list[Band]:
        return list(map(Band._make, zip(*self.to_dict().values(), strict=True)))

    def _summarize(self) -> list[str]:
        return [f"{name} log loss {value:.4f}" for name, value in self.log_loss.items()]

    def to_dict(self) -> dict[str, list[Any]]:
        """Return the columns of the table, with one row for each band."""
        rates = {"observed": self.observed, **self.predicted}
        return {
            "gap": self.gap.tolist(),
            "games": self.band_game_counts.tolist(),
            **{f"{name}_score": rate.score.tolist() for name, rate in rates.items()},
            **{f"{name}_draws": rate.draws.tolist() for name, rate in rates.items()},
        }


def compute_calibration(games: AnalysisInput) -> Calibration:
    features, outcome = games.prediction.features, games.history.outcome
    rows = games.index[features.has_ratings[games.index]]
    if not len(rows):
        raise MissingRatingsError("No selected game has both ratings, so no model can be tested.")
    # Recorded post-game ratings would leak each result into the classic formula's prediction.
    features = dataclasses.replace(features, recorded_rating_difference=features.rating_difference)
    fitted = games.basis.model if isinstance(games.basis.model, Fitted) else Fitted()
    classic = games.basis.model if isinstance(games.basis.model, Classic) else Classic()
    predictions = {
        model.name: predict_out_of_fold(model, features, outcome, rows)
        for model in (fitted, classic)
    }

    rating_difference = features.rating_difference[rows]
    band_count = int(np.clip(len(rows) // _MIN_GAMES_PER_BAND, 1, _MAX_BAND_COUNT))
    band_ids = np.argsort(np.argsort(rating_difference, kind="stable")) * band_count // len(rows)
    game_counts = np.bincount(band_ids)

    def compute_band_means(values: FloatArray) -> FloatArray:
        return np.bincount(band_ids, values) / game_counts

    def compute_rates(probabilities: FloatArray) -> Rates:
        score, draws = probabilities @ _SCORES, probabilities[:, Outcome.DRAW]
        return Rates(compute_band_means(score), compute_band_means(draws))

    one_hot = np.eye(len(Outcome))[outcome[rows]]
    observed = compute_rates(one_hot)
    variances = (
        compute_band_means(one_hot @ _SCORES**2) - observed.score**2,
        observed.draws * (1 - observed.draws),
    )
    return Calibration(
        basis=games.basis,
        band_game_counts=game_counts,
        gap=compute_band_means(rating_difference),
        observed=observed,
        error=Rates(*(np.sqrt(np.maximum(variance, 0) / game_counts) for variance in variances)),
        predicted={name: compute_rates(matrix) for name, matrix in predictions.items()},
        log_loss={
            name: float(-np.log(np.maximum(matrix[one_hot == 1], _MIN_PROBABILITY)).mean())
            for name, matrix in predictions.items()
        },
        streak_counts=compute_streak_counts(
            games.outcome == Outcome.WIN,
            games.probabilities.gap_before,
            *(_fill_win_probabilities(games, matrix) for matrix in predictions.values()),
        ),
    )


def _fill_win_probabilities(games: AnalysisInput, rated_probabilities: FloatArray) -> FloatArray:
    """Return each selected game's win probability: out of fold if it has ratings."""
    win = games.probabilities.win.copy()
    win[games.prediction.features.has_ratings[games.index]] = rated_probabilities[:, Outcome.WIN]
    return win


def predict_out_of_fold(
    model: Model, features: Features, outcome: Int8Array, rows: IntArray
) -> FloatArray:
    """Predict each of `rows` from a fit to the other folds, in shape (rows, 3).

    Folds are contiguous, because games of one session share form and would leak it.
    """
    has_ratings = features.has_ratings
    fold_ids = (np.cumsum(has_ratings) - 1) * FOLD_COUNT // has_ratings.sum()
    probabilities = np.empty((len(rows), len(Outcome)))
    for fold_id in np.unique(fold_ids[rows]):
        is_training, is_holdout = fold_ids != fold_id, fold_ids[rows] == fold_id
        predictor = model.fit(features[is_training], outcome[is_training])
        probabilities[is_holdout] = predictor.predict_probabilities(features[rows[is_holdout]])
    return probabilities
