"""The field model, against dense linear algebra and the parameters that generated its games."""

import numpy as np
import pytest
from scipy import optimize, stats

from streaks.analysis.field.field_input import build_field_input
from streaks.data.field_source import FieldSource
from streaks.data.game import Game
from streaks.data.game_table import GameTable
from streaks.models.elo import compute_performances
from streaks.models.field.constants import ONLINE
from streaks.models.field.hierarchy import Hierarchy
from streaks.models.field.model import fit_field_model

POINTS_PER_LOG_ODDS = 400 / np.log(10)


def generate_games(event_count, is_post_game=False, offset_sd=80, form_sd=50, new_account_k=16):
    """Play randomly paired rounds. Return the games and each entry's pre-event rating."""
    rng, games, start_ratings = np.random.default_rng(1), [], {}
    listed = rng.normal(2400, 150, 200).round()
    offset, k = (
        offset_sd * stats.zscore(rng.normal(size=200)),
        np.where(np.arange(200) < 10, new_account_k, 16),
    )
    for event in range(event_count):
        rating, strength = listed.copy(), listed + offset + rng.normal(0, form_sd, 200)
        start_ratings |= {(f"P{player}", event): rating[player] for player in range(200)}
        for round_number in range(1, 10):
            for pair in rng.permutation(200).reshape(-1, 2):
                white, black = pair
                advantage = (
                    strength[white] - strength[black] + 30
                ) / POINTS_PER_LOG_ODDS + rng.logistic()
                result = (int(advantage > -0.4) + int(advantage > 0.4)) / 2
                before = rating[pair]
                residual = result - 1 / (1 + 10 ** ((before[1] - before[0]) / 400))
                rating[pair] += np.round(k[pair] * [residual, -residual])
                recorded = rating[pair] if is_post_game else before
                games.append(
                    Game(
                        *(f"#{len(games)}", f"2024-01-{event + 1:02}", result, "white"),
                        *(int(recorded[0]), f"P{black}", int(recorded[1])),
                        event=f"E{event}",
                        round=str(round_number),
                        player=f"P{white}",
                    )
                )
    return GameTable.from_games(games), start_ratings


def fit_games(table, site="lichess"):
    features = build_field_input(FieldSource(site, table)).features
    return fit_field_model(features, ONLINE, features.entries.schedule.is_counted)


def test_the_fit_recovers_the_generating_parameters():
    model = fit_games(generate_games(20)[0])
    hierarchy = model.hierarchy
    assert model.convergence.converged
    assert model.are_variances_fitted
    assert np.median(hierarchy.offset_variance) ** 0.5 * POINTS_PER_LOG_ODDS == pytest.approx(
        80, abs=7
    )
    assert np.median(hierarchy.form_variance) ** 0.5 * POINTS_PER_LOG_ODDS == pytest.approx(
        50, abs=8
    )
    assert model.coefficients.color[0] * POINTS_PER_LOG_ODDS == pytest.approx(30, abs=6)
    assert model.coefficients.strength[1] == pytest.approx(1, abs=0.15)
    assert model.compute_margins(model.rows).mean() == pytest.approx(0.4, abs=0.02)
    np.testing.assert_allclose(model.predict_probabilities(model.rows).sum(axis=1), 1)


def test_few_events_widen_the_stored_variances_but_never_narrow_them():
    narrow, wide = (fit_games(generate_games(2, offset_sd=sd, form_sd=0)[0]) for sd in (0, 200))
    assert not narrow.are_variances_fitted
    np.testing.assert_allclose(narrow.coefficients.variance, ONLINE.coefficients.variance)
    assert np.median(wide.hierarchy.offset_variance) ** 0.5 * POINTS_PER_LOG_ODDS > 160


@pytest.mark.parametrize("site", ["chess.com", "otb"])
@pytest.mark.parametrize("is_post_game", [True, False])
def test_pre_event_ratings_are_recovered_whatever_site_is_named(site, is_post_game):
    table, start_ratings = generate_games(1, is_post_game, new_account_k=100)
    features = build_field_input(FieldSource(site, table)).features
    names = [features.entries.field.names[player] for player in features.entries.player]
    is_new = np.array([int(name[1:]) < 10 for name in names])
    errors = np.abs(features.rating - [start_ratings[name, 0] for name in names])
    assert features.ratings.is_post_game == is_post_game
    assert errors[~is_new].max() <= 3
    assert errors[is_new].max() <= 15
    assert features.ratings.deviation[is_new].min() > 80 > features.ratings.deviation[~is_new].max()


def test_rows_outside_the_fit_affect_no_prediction():
    table, _ = generate_games(3)
    is_last = table.event.to_mask(lambda event: event.name == "E2")
    flipped = table.replace(outcome=np.where(is_last, 2 - table.outcome, table.outcome))
    strengths = []
    for games in table, flipped:
        features = build_field_input(FieldSource("otb", games)).features
        model = fit_field_model(features, ONLINE, features.entries.schedule.event < 2)
        strengths.append(model.hierarchy.offset_posterior)
    np.testing.assert_allclose(*strengths, atol=1e-9)


def test_the_hierarchy_matches_dense_gaussian_algebra():
    rng, player = np.random.default_rng(3), np.array([0, 0, 0, 1, 2, 2], np.int32)
    observed, noise_variance = rng.normal(size=6), rng.uniform(0.2, 1, 6)
    features, offset_features = rng.normal(size=(2, 6)), rng.normal(size=(1, 3))
    evidence = np.column_stack([1 / noise_variance, observed / noise_variance])

    def build_moments(values):
        return (
            values[:2] @ features,
            np.exp(values[2:4] @ features),
            np.exp(values[4:] @ offset_features),
        )

    def build_covariance(form_variance, offset_variance):
        return np.diag(form_variance) + (player[:, None] == player) * offset_variance[player]

    def compute_log_likelihood(values):
        mean, *variances = build_moments(values)
        covariance = build_covariance(*variances) + np.diag(noise_variance)
        return stats.multivariate_normal.logpdf(observed, mean, covariance)

    values = rng.normal(0, 0.5, 5)
    mean, *variances = build_moments(values)
    hierarchy, prior = Hierarchy(player, mean, *variances, evidence), build_covariance(*variances)
    gradient = np.append(
        hierarchy.differentiate_mean(features)[0],
        hierarchy.differentiate_variances(features, offset_features)[0],
    )
    np.testing.assert_allclose(
        gradient, optimize.approx_fprime(values, compute_log_likelihood), atol=1e-5
    )
    gain = prior @ np.linalg.inv(prior + np.diag(noise_variance))
    precision, weighted_mean = hierarchy.compute_posterior().T
    np.testing.assert_allclose(1 / precision, np.diag(prior - gain @ prior))
    np.testing.assert_allclose(weighted_mean / precision, mean + gain @ (observed - mean))


def test_performances_match_a_search_over_ratings():
    rng = np.random.default_rng(4)
    groups = np.repeat(np.arange(300, dtype=np.int32), rng.integers(1, 12, 300))
    ratings = rng.normal(2300, 350, len(groups)).round()
    scores = np.append(np.bincount(groups, rng.integers(0, 3, len(groups)) / 2), 0)
    expected = []
    for group in range(300):
        opponents = ratings[groups == group]
        candidates = round(opponents.mean()) + np.arange(-800, 801)
        totals = (1 / (1 + 10 ** ((opponents - candidates[:, None]) / 400))).sum(axis=1)
        expected.append(candidates[np.argmin(np.abs(totals - scores[group]))])
    np.testing.assert_allclose(
        compute_performances(groups, ratings, scores), [*expected, np.nan], atol=1
    )
