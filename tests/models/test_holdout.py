import numpy as np
import pytest
from samples import edit_games, generate_history
from scipy import special, stats

from streaks.engines.exact.uncertain_scores import (
    estimate_score_probability,
    integrate_score_probability,
)
from streaks.models.features import build_features
from streaks.models.holdout import HoldoutModel
from streaks.models.player_model import Fitted, build_design, compute_probabilities, fit_curve
from streaks.models.pre_game_ratings import recover_pre_game_ratings


def compute_tail(matrix, score):
    pmf = np.ones(1)
    for row in matrix:
        pmf = np.convolve(pmf, row)
    return pmf[round(2 * score) :].sum()


@pytest.mark.parametrize(
    ("game_count", "score"), [(1, 0.5), (20, 20), (40, 33.5), (300, 150), (300, 190), (300, 60)]
)
def test_integrated_tail_matches_quadrature(game_count, score):
    strengths = np.random.default_rng(0).normal(0, 0.7, game_count)

    def predict(nodes):
        strength = strengths + 0.2 * nodes[:, None]
        win, loss = special.expit(strength - 0.3), special.expit(-strength - 0.3)
        return np.stack([loss, 1 - win - loss, win], axis=-1)

    nodes = np.arange(-6, 9, 0.2)
    expected = 0.2 * stats.norm.pdf(nodes) @ [compute_tail(m, score) for m in predict(nodes)]
    assert integrate_score_probability(predict, game_count, score) == pytest.approx(expected, 0.02)
    matrix = np.vstack([predict(np.zeros(1))[0], np.eye(3)])
    expected = compute_tail(matrix, score + 1.5)
    assert estimate_score_probability(matrix, score + 1.5) == pytest.approx(expected, 0.02)


@pytest.mark.parametrize("direction", ["over", "under"])
@pytest.mark.parametrize("game_count", [12, 60, 3000])
def test_run_probability_matches_sampling_from_a_fit_to_the_other_games(game_count, direction):
    rows = np.arange(game_count - 12, game_count)
    history = edit_games(generate_history(game_count), rows, result=float(direction == "over"))
    history = edit_games(history, rows[:1], result=0.5)
    features, outcome = build_features(history, recover_pre_game_ratings(history)), history.outcome
    curve = fit_curve(features[: rows[0]], outcome[: rows[0]], "population")
    samples = np.random.default_rng(0).multivariate_normal(
        curve.coefficients, np.linalg.inv(curve.precision), 40_000
    )
    probabilities, _ = compute_probabilities(samples, build_design(features[rows], curve.prior))
    extreme = probabilities[2 if direction == "over" else 0]
    expected = (extreme.prod(axis=1) * (1 + (probabilities[1] / extreme).sum(axis=1))).mean()
    actual = HoldoutModel(
        features, outcome, Fitted().fit(features, outcome)
    ).compute_score_probability(rows, direction)
    assert actual == pytest.approx(expected, rel=0.08)
