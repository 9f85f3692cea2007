"""Measure how well the field model predicts games."""

import functools
from typing import NamedTuple

import numpy as np

from streaks.core.arrays import FloatArray, Int8Array, IntArray
from streaks.core.outcome import Outcome
from streaks.engines.threads import map_in_threads
from streaks.models.field.constants import get_field_constants
from streaks.models.field.features import FieldFeatures
from streaks.models.field.model import MIN_EVENT_COUNT, FieldModel, fit_field_model

_HOLDOUT_SHARE = 0.25
_MAX_BAND_COUNT, _MIN_GAMES_PER_BAND = 12, 40


class CalibrationBand(NamedTuple):
    """Games with a similar `predicted_score` for White. Errors are standard errors."""

    games: int
    predicted_score: float
    observed_score: float
    score_error: float
    predicted_draws: float
    observed_draws: float
    draws_error: float


class Validation(NamedTuple):
    """With no events held out, `log_loss` is None and `bands` are of the fitted games."""

    log_loss: float | None
    holdout_event_count: int
    bands: list[CalibrationBand]


def compute_expected_points(probabilities: FloatArray) -> FloatArray:
    return probabilities[:, Outcome.WIN] + probabilities[:, Outcome.DRAW] / 2


def fit_and_validate(features: FieldFeatures) -> tuple[FieldModel, Validation]:
    """Fit to all games, and predict the last quarter of the events from a fit to the others."""
    schedule, field = features.entries.schedule, features.entries.field
    fit_rows = functools.partial(fit_field_model, features, get_field_constants(field))
    events = np.flatnonzero(np.bincount(schedule.event, schedule.is_counted))
    if len(events) < MIN_EVENT_COUNT:
        model = fit_rows(schedule.is_counted)
        bands = _build_bands(
            model.predict_from_ratings(model.rows), field.table.outcome[model.rows]
        )
        return model, Validation(None, 0, bands)
    holdout_events = events[int(len(events) * (1 - _HOLDOUT_SHARE)) :]
    is_holdout = schedule.event >= holdout_events[0]
    # The first task runs alone, so one with no rows loads the kernel for the two real fits.
    masks = (schedule.is_counted & mask for mask in (False, True, ~is_holdout))
    _, model, earlier_model = map_in_threads(fit_rows, masks)
    rows = np.flatnonzero(schedule.is_counted & is_holdout)
    probabilities, outcome = earlier_model.predict_probabilities(rows), field.table.outcome[rows]
    log_loss = float(-np.log(probabilities[np.arange(len(rows)), outcome]).mean())
    return model, Validation(log_loss, len(holdout_events), _build_bands(probabilities, outcome))


def _build_bands(probabilities: FloatArray, outcome: Int8Array) -> list[CalibrationBand]:
    score, draw = compute_expected_points(probabilities), probabilities[:, Outcome.DRAW]
    score_variance = score * (1 - score) - draw / 4

    def build_band(rows: IntArray) -> CalibrationBand:
        return CalibrationBand(
            len(rows),
            float(score[rows].mean()),
            float(outcome[rows].mean() / 2),
            float(np.sqrt(score_variance[rows].sum()) / len(rows)),
            float(draw[rows].mean()),
            float(np.mean(outcome[rows] == Outcome.DRAW)),
            float(np.sqrt(draw[rows] @ (1 - draw[rows])) / len(rows)),
        )

    band_count = int(np.clip(len(score) // _MIN_GAMES_PER_BAND, 1, _MAX_BAND_COUNT))
    return list(map(build_band, np.array_split(np.argsort(score), band_count)))
