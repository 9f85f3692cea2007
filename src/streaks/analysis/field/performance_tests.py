"""The p-value of each player's score in each event, under a fitted field model."""

import numpy as np

from streaks.core.arrays import FloatArray
from streaks.core.outcome import Outcome
from streaks.engines.field.score_tails import EntryGames, compute_score_tails
from streaks.engines.tournaments.outcomes import MAX_LOG_ODDS, compute_attenuation
from streaks.models.field.model import FieldModel

MIN_P_VALUE = 1e-300


def build_entry_games(model: FieldModel, sign: int) -> EntryGames:
    """Return each entry's fitted games, at no offset and no form. A `sign` of -1 swaps the sides.

    The opponent's strength is taken from every game but this one.
    """
    entries, rows = model.features.entries, model.rows
    entry_ids = entries.ids[rows]
    posterior = model.hierarchy.compute_posterior()
    variance = 1 / (posterior[:, 0][entry_ids] - model.sites[..., 0])
    mean = (posterior[:, 1][entry_ids] - model.sites[..., 1]) * variance
    advantage = model.hierarchy.mean[entry_ids] - mean[:, ::-1] + model.coefficients.color * [1, -1]
    # From sides of the whole table to sides of the fitted rows.
    fitted_sides = np.full(entries.ids.shape, -1)
    fitted_sides[rows] = np.arange(entry_ids.size).reshape(-1, 2)
    sides = fitted_sides.ravel()[entries.sides]
    sides = sides[sides >= 0]
    attenuation = compute_attenuation(variance.ravel()[sides ^ 1])
    advantage = np.clip(sign * advantage.ravel()[sides], -MAX_LOG_ODDS, MAX_LOG_ODDS)
    margin = model.compute_margins(rows)[sides // 2]
    log_odds = attenuation * (margin - advantage), attenuation * (-margin - advantage)
    outcome = entries.field.table.outcome[rows][sides // 2]
    return EntryGames(
        np.append(0, np.cumsum(np.bincount(entry_ids.ravel(), minlength=len(entries)))),
        np.exp(np.column_stack(log_odds)),
        np.where((sides % 2 == 1) == (sign > 0), Outcome.WIN - outcome, outcome).astype(np.int8),
    )


def compute_performance_p_values(
    model: FieldModel, games: EntryGames, sign: int, thresholds: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return each entry's p-value, and the expected number under each of `thresholds`.

    Form, and the player's offset as the other events show it, are integrated out.
    """
    mean, variance = model.hierarchy.predict_strength()
    shift = sign * (mean - model.hierarchy.mean)
    p_values, expected_counts = compute_score_tails(games, shift, np.sqrt(variance), thresholds)
    return np.maximum(p_values, MIN_P_VALUE), expected_counts
