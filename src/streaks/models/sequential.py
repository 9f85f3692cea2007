"""The verdict's model: each game's probabilities given the player's earlier results.

No outcome enters its own prediction, so a run cannot explain itself. The product of a run's
probabilities is its marginal likelihood, with the coefficients and random effects integrated out.
"""

import math
from collections.abc import Collection
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from streaks.core.arrays import FloatArray, Int8Array, IntArray
from streaks.core.options import Direction, PriorName
from streaks.core.outcome import Outcome
from streaks.data.categorical import mark_changes
from streaks.data.site_rules import SITE_RULES
from streaks.engines.logit_filter import LinearPredictor, filter_outcomes
from streaks.models.elo import ELO_SLOPE
from streaks.models.features import Features
from streaks.models.opponent_series import build_series_effect, find_opponent_series
from streaks.models.player_model import STRENGTH_TERM_COUNT, build_design
from streaks.models.priors import (
    CoefficientPrior,
    VariationPrior,
    select_coefficient_prior,
    select_variation_prior,
)
from streaks.models.rating_lag import compute_rating_lag
from streaks.models.stratified import split_strata

_MASTER_RATING, _MAX_RATING_DEFICIT = 2500, 300


class Allowance(StrEnum):
    """A correction to the ratings, which can explain a run that they alone do not."""

    RATING_LAG = auto()
    MISRATED_OPPONENT = auto()


class GameContext(NamedTuple):
    """The model's inputs in addition to `Features`. Columns have shape (games,).

    `tolerance` is added to the player's predicted strength, in rating points. No update sees it.
    """

    session_ids: IntArray
    opponent_ids: IntArray
    rating_lag: FloatArray
    tolerance: FloatArray

    def select_rows(self, rows: IntArray | slice) -> "GameContext":
        return GameContext._make(column[rows] for column in self)


class SequentialPrediction(NamedTuple):
    """`probabilities` has shape (games, 3). `form_sd` is each game's, in rating points."""

    probabilities: FloatArray
    form_sd: FloatArray


def build_game_context(
    features: Features, session_ids: IntArray, opponent_ids: IntArray, direction: Direction
) -> GameContext:
    """Online, a run moves the ratings that follow it, so only list ratings are given a lag."""
    rating_lag, tolerance = np.zeros((2, len(features)))
    variation = select_variation_prior(features.site, direction)
    for _, rows, _ in split_strata(features):
        decay = np.exp(-np.arange(len(rows)) / variation.tolerance_game_count)
        tolerance[rows] = (1 if direction == "over" else -1) * variation.initial_tolerance * decay
        if len(rows) and not SITE_RULES[features.site].is_online:
            rating_lag[rows] = compute_rating_lag(features.rating[rows])
    return GameContext(session_ids, opponent_ids, rating_lag, tolerance)


def predict_sequentially(
    features: Features,
    context: GameContext,
    outcome: Int8Array,
    prior_name: PriorName,
    direction: Direction,
    allowances: Collection[Allowance],
) -> SequentialPrediction:
    """Predict each group on its own. A game without ratings has its outcome with certainty."""
    prediction = SequentialPrediction(np.eye(len(Outcome))[outcome], np.zeros(len(outcome)))
    for rows in split_groups(features):
        group_features = features[rows]
        prediction.probabilities[rows], prediction.form_sd[rows] = predict_group(
            group_features,
            context.select_rows(rows),
            outcome[rows],
            select_coefficient_prior(group_features, prior_name),
            select_variation_prior(features.site, direction),
            allowances,
        )
    return prediction


def split_groups(features: Features) -> list[IntArray]:
    """Return the rows, among those with ratings, of each set of strata that share a drift.

    Online each pool's rating has its own error. List ratings lag alike in every time class.
    """
    codes = features.stratum.codes
    if not SITE_RULES[features.site].is_online:
        codes = features.stratum.map(lambda key: (key.pool.variant, key.is_informal)).codes
    rows = np.flatnonzero(features.has_ratings)
    return [rows[codes[rows] == code] for code in np.flatnonzero(np.bincount(codes[rows]))]


def predict_group(
    features: Features,
    context: GameContext,
    outcome: Int8Array,
    prior: CoefficientPrior,
    variation: VariationPrior,
    allowances: Collection[Allowance],
) -> tuple[FloatArray, float]:
    """Return the probabilities, and the posterior mean of the standard deviation of form.

    One filter runs for each such deviation, and is weighted by its likelihood so far.
    """
    strength, log_margin = _build_predictors(features, context, prior, variation, allowances)
    series_ids = np.zeros(len(outcome), np.int64)
    if Allowance.MISRATED_OPPONENT in allowances:
        series_ids = find_opponent_series(context.opponent_ids)
    series, is_session_start = build_series_effect(series_ids), mark_changes(context.session_ids)
    form_sds, prior_weights = np.array(list(variation.form_weights.items())).T
    candidates = np.empty((len(form_sds), len(outcome), len(Outcome)))
    for index, form_sd in enumerate(ELO_SLOPE * form_sds):
        drift_sd = np.sqrt(strength.drift_sd**2 + (variation.drift_sd_per_form * form_sd) ** 2)
        predictor = strength._replace(drift_sd=drift_sd, session_sd=form_sd)
        candidates[index] = filter_outcomes(
            predictor, log_margin, series, is_session_start, outcome
        )
    likelihoods = candidates[:, np.arange(len(outcome)), outcome]
    log_weights = np.log(np.column_stack([prior_weights, likelihoods])).cumsum(axis=1)
    weights = np.exp(log_weights - log_weights.max(axis=0))
    weights /= weights.sum(axis=0)
    probabilities = np.einsum("fg,fgo->go", weights[:, :-1], candidates)
    if Allowance.RATING_LAG in allowances:
        probabilities = _shift_log_odds(probabilities, ELO_SLOPE * context.tolerance)
    return probabilities, float(form_sds @ weights[:, -1])


def _shift_log_odds(probabilities: FloatArray, shift: FloatArray) -> FloatArray:
    """Add `shift` to the log odds of a win and of a non-loss."""
    (loss, draw, win), multiplier = probabilities.T, np.exp(shift)
    win_total, loss_total = loss + draw + win * multiplier, loss + (draw + win) * multiplier
    draw = draw * multiplier / (win_total * loss_total)
    return np.column_stack([loss / loss_total, draw, win * multiplier / win_total])


def _build_predictors(
    features: Features,
    context: GameContext,
    prior: CoefficientPrior,
    variation: VariationPrior,
    allowances: Collection[Allowance],
) -> tuple[LinearPredictor, LinearPredictor]:
    """Return the predictors of the strength, without form, and of the log margin.

    Each stratum has its own coefficients.
    """
    design, ones = build_design(features, prior), np.ones(len(features))
    lag_scale = ELO_SLOPE * (Allowance.RATING_LAG in allowances)
    codes = features.stratum.codes
    stratum_masks = codes == np.flatnonzero(np.bincount(codes))[:, None]

    def repeat_terms(values: FloatArray) -> FloatArray:
        return np.tile(values, len(stratum_masks))

    deficit = np.clip(_MASTER_RATING - features.rating, 0, _MAX_RATING_DEFICIT)
    drift_variance = (
        variation.drift_sd**2
        + (variation.drift_sd_per_lag * context.rating_lag) ** 2
        + (variation.drift_sd_per_deficit * deficit) ** 2
    )
    strength = LinearPredictor(
        offset=np.zeros(len(features)),
        design=np.vstack(
            [*(design.strength * mask for mask in stratum_masks), lag_scale * context.rating_lag]
        ),
        prior_mean=np.append(
            repeat_terms(prior.mean[:STRENGTH_TERM_COUNT]), variation.lag_coefficient.mean
        ),
        prior_sd=np.append(
            repeat_terms(prior.sd[:STRENGTH_TERM_COUNT]), variation.lag_coefficient.sd
        ),
        drift_sd=lag_scale * np.sqrt(drift_variance),
        persistence=math.exp(-1 / variation.drift_game_count),
        session_sd=0.0,
    )
    log_margin = LinearPredictor(
        offset=design.margin_offset,
        design=np.vstack([design.margin * mask for mask in stratum_masks]),
        prior_mean=repeat_terms(prior.mean[STRENGTH_TERM_COUNT:]),
        prior_sd=repeat_terms(prior.sd[STRENGTH_TERM_COUNT:]),
        drift_sd=variation.margin_drift_sd * ones,
        persistence=math.exp(-1 / variation.margin_drift_game_count),
        session_sd=variation.margin_session_sd,
    )
    return strength, log_margin
