from datetime import date

import numpy as np
import pytest
from samples import edit_games, generate_history
from scipy import optimize, special, stats

import streaks
from streaks.analysis.player.calibration import predict_out_of_fold
from streaks.data.categorical import Categorical
from streaks.data.game import Game
from streaks.data.game_table import Pool
from streaks.models import player_model
from streaks.models.features import Features, Stratum, build_features
from streaks.models.pre_game_ratings import recover_pre_game_ratings

# From docs/method.md: the coefficients' means and standard deviations, and the fixed part of the
# log margin in blitz as a function of the mean rating and the rating difference.
DOCUMENTED_PRIORS = {
    ("otb", "generic"): (
        [1, 0, 0, 0, 0, 0, np.log(0.25), 0, 0],
        [0.3, 0.3, 0.2, 0.3, 0.3, 2, 1, 0.3, 0.5],
        lambda level, difference: 0,
    ),
    ("lichess", "population"): (
        [0.75, 0, 0.1, 0, 0, 0, -2.2, 0, 0.1],
        [0.15, 0.25, 0.06, 0.2, 0.2, 2, 0.45, 0.2, 0.3],
        lambda level, difference: 0.45 * (level - 2000) / 400,
    ),
    ("otb", "population"): (
        [1.1, 0, 0.29, 0, 0, 0, -0.97, 0, 0],
        [0.2, 0.2, 0.08, 0.05, 0.2, 2, 0.35, 0.15, 0.3],
        lambda level, difference: (0.39 * (level - 1200) - 0.32 * abs(difference)) / 400 - 0.93,
    ),
}


def build_history(rows, site="chess.com"):
    """`rows` are (result, rating, opponent_rating)."""
    games = [
        Game(str(index), f"2023-01-01T10:{index:02}:00Z", result, "white", rating, "?", other, True)
        for index, (result, rating, other) in enumerate(rows)
    ]
    return streaks.History.from_games(site, "Player", games)


def test_classic_is_the_published_formula_on_recorded_ratings():
    history = build_history([(1, 1700, 1500)])
    (row,) = streaks.export(history, model="classic").rows
    assert row.p_draw == pytest.approx(0.18 / 11)
    assert row.p_win == pytest.approx((1 - 0.18 / 11) / (1 + 10**-0.5))
    assert streaks.export(history, model=streaks.Classic(0.5, 0)).rows[0].p_draw == 0.5


def test_both_pre_game_ratings_are_recovered():
    # The first game has no previous rating, and a 150-point adjustment precedes the fourth.
    rows = [(1, 1508, 1492), (1, 1516, 1500), (0, 1508, 1524), (0, 1650, 1666), (1, 1658, 1642)]
    ratings = recover_pre_game_ratings(build_history(rows))
    assert ratings.player.tolist() == ratings.opponent.tolist() == [1500, 1508, 1516, 1658, 1650]
    lichess_ratings = recover_pre_game_ratings(build_history(rows, "lichess"))
    assert lichess_ratings.player.tolist() == [row[1] for row in rows]


def test_results_do_not_leak_into_the_rating_difference():
    history = generate_history(20_000, opponent_rating_sd=0)
    ratings = recover_pre_game_ratings(history)
    assert np.corrcoef(history.rating - history.opponent_rating, history.result)[0, 1] > 0.9
    assert abs(ratings.player - ratings.opponent).max() <= 2
    assert ratings.k_factor[0] == pytest.approx(16, abs=0.5)


def test_opponents_of_a_new_account_have_the_settled_k_factor():
    history = generate_history(200, opponent_rating_sd=0, underrated_by=600)
    ratings = recover_pre_game_ratings(history)
    assert ratings.rating_deviation[2] > 100 and not ratings.rating_deviation[100:].any()
    assert abs(ratings.player - ratings.opponent)[1:].max() < 10


@pytest.mark.parametrize(("site", "prior_name"), DOCUMENTED_PRIORS)
def test_fit_finds_the_same_mode_as_a_general_optimizer(site, prior_name):
    prior_mean, prior_sd, compute_offset = DOCUMENTED_PRIORS[site, prior_name]
    rng = np.random.default_rng(0)
    difference, deviation = rng.normal(100, 200, 500), rng.exponential(20, 500)
    is_white, is_tournament, has_increment = rng.random((3, 500)) < 0.5
    outcome = rng.integers(0, 3, 500)

    def compute_negative_log_posterior(b):
        strength = (b[0] * difference + b[5] * deviation) * np.log(10) / 400 + b[1]
        strength += np.where(is_white, b[2], -b[2]) + b[3] * is_tournament + b[4] * has_increment
        margin = np.exp(b[6] + b[7] * difference / 400 + b[8] * has_increment)
        margin *= np.exp(compute_offset(2500 - difference / 2, difference))
        win, loss = special.expit(strength - margin), special.expit(-strength - margin)
        log_prior = stats.norm.logpdf(b, prior_mean, prior_sd).sum()
        return -np.log(np.choose(outcome, [loss, 1 - win - loss, win])).sum() - log_prior

    strata = Categorical.from_constant(Stratum(Pool("standard", "blitz"), False), 500)
    features = Features(
        site,
        strata,
        np.full(500, 2500.0),
        difference,
        difference,
        deviation,
        is_white,
        is_tournament,
        has_increment,
    )
    curve = player_model.fit_curve(features, outcome, prior_name)
    expected = optimize.minimize(compute_negative_log_posterior, np.zeros(9)).x
    assert curve.has_converged and curve.coefficients == pytest.approx(expected, abs=1e-3)


def test_result_reports_a_fit_that_did_not_converge(monkeypatch):
    history = generate_history()
    assert streaks.exact(history).has_converged
    monkeypatch.setattr(player_model, "MAX_SCORING_ITERATIONS", 1)
    assert not streaks.exact(history).has_converged


@pytest.mark.parametrize("result", [0, 0.5, 1])
def test_prior_bounds_the_probabilities_of_ten_identical_results(result):
    for row in streaks.export(build_history([(result, 1500, 1500)] * 10)).rows:
        assert min(row.p_win, row.p_draw, 1 - row.p_win - row.p_draw) > 0.03


def test_games_without_ratings_get_smoothed_frequencies():
    history = build_history([(0, 1500, 1500)] * 10 + [(1, 1500, None)] * 45, "otb")
    rows = streaks.export(history).rows
    assert rows[-1].p_win == pytest.approx((45 + 5 * rows[0].p_win) / 50)


def test_window_keeps_the_probabilities_of_the_whole_history():
    history, selection = generate_history(), streaks.Selection(since=date(2024, 2, 1))
    actual = streaks.export(history, selection=selection).to_dict()["p_win"]
    assert actual == streaks.export(history).to_dict()["p_win"][-len(actual) :]


def test_casual_games_do_not_influence_the_fit():
    history = generate_history(300)
    casual_games = [game._replace(id="x", result=0.0, rated=False) for game in history.games]
    mixed = streaks.History.from_games(
        history.site, history.player, [*history.games, *casual_games]
    )
    assert streaks.export(mixed).rows == streaks.export(history).rows


def test_form_is_estimated():
    constant_sd, varying_sd = (
        streaks.check(history, iterations=10).form
        for history in (generate_history(10_000), generate_history(10_000, form_sd=100))
    )
    assert constant_sd < 20 and 65 < varying_sd < 125


def test_fitted_model_is_calibrated_on_a_generated_career():
    result = streaks.calibrate(generate_history(4000, rating_advantage=150, opponent_rating_sd=150))
    assert result.log_loss["fitted"] < result.log_loss["classic"]
    errors = abs(result.predicted["fitted"].score - result.observed.score)
    assert (errors < 4 * result.error.score).all()


def test_outcomes_of_a_fold_influence_only_the_other_folds():
    history = generate_history(500)
    features = build_features(history, recover_pre_game_ratings(history))
    edited_outcome = edit_games(history, range(200, 300), result=1.0).outcome
    original, edited = (
        predict_out_of_fold(streaks.Fitted(), features, outcome, np.arange(500))
        for outcome in (history.outcome, edited_outcome)
    )
    assert np.flatnonzero((original == edited).all(axis=1)).tolist() == list(range(200, 300))
