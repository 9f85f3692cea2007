"""The field's kernels against enumeration and numerical integration."""

import itertools

import numpy as np
import pytest
from scipy import integrate, special, stats

from streaks.core.errors import ComputationLimitError
from streaks.engines.field.score_tails import EntryGames, compute_score_tails
from streaks.engines.field.season_likelihoods import Hypothesis, compute_season_likelihoods

LOG_ODDS_PER_POINT = np.log(10) / 400


def build_games(game_counts, seed):
    rng = np.random.default_rng(seed)
    advantage, margin = rng.normal(0, 1, sum(game_counts)), rng.uniform(0.1, 1, sum(game_counts))
    odds_against = np.exp(np.column_stack([margin - advantage, -margin - advantage]))
    outcome = rng.choice(3, sum(game_counts), p=[0.2, 0.2, 0.6]).astype(np.int8)
    return EntryGames(np.cumsum([0, *game_counts]), odds_against, outcome)


def compute_likelihood(games, entry, shifts, outcomes=None):
    span = slice(*games.offsets[entry : entry + 2])
    outcomes = games.outcome[span] if outcomes is None else outcomes
    likelihood = 1.0
    for odds, outcome in zip(games.odds_against[span], outcomes, strict=True):
        win, unbeaten = (special.expit(shifts - np.log(value)) for value in odds)
        likelihood = likelihood * [1 - unbeaten, unbeaten - win, win][outcome]
    return likelihood


def test_score_tails_and_expected_counts_match_enumeration():
    games, thresholds = build_games([1, 0, 3, 5, 6], seed=1), np.array([0.01, 0.1, 0.5])
    means, sds = np.array([0, 0, -0.4, 0.3, -1]), np.array([0.2, 0.2, 0.5, 0.05, 1.5])
    z_scores = np.linspace(-9, 9, 721)
    expected_tails, expected_counts = [], np.zeros(3)
    for entry, game_count in enumerate(np.diff(games.offsets)):
        distribution = np.zeros(2 * game_count + 1)
        for outcomes in itertools.product(range(3), repeat=game_count):
            likelihood = compute_likelihood(
                games, entry, means[entry] + sds[entry] * z_scores, outcomes
            )
            distribution[sum(outcomes)] += integrate.trapezoid(
                likelihood * stats.norm.pdf(z_scores), z_scores
            )
        tails = np.cumsum(distribution[::-1])[::-1]
        expected_tails.append(tails[games.outcome[slice(*games.offsets[entry : entry + 2])].sum()])
        expected_counts += [distribution[tails < threshold].sum() for threshold in thresholds]
    actual_tails, actual_counts = compute_score_tails(games, means, sds, thresholds)
    np.testing.assert_allclose(actual_tails, expected_tails, rtol=3e-3)
    np.testing.assert_allclose(actual_counts, expected_counts, rtol=3e-3)


@pytest.mark.parametrize(("game_count", "win_count"), [(11, 11), (40, 39), (600, 450)])
def test_far_tails_match_the_binomial_mixture(game_count, win_count):
    outcome = np.where(np.arange(game_count) < win_count, 2, 0).astype(np.int8)
    games = EntryGames(np.array([0, game_count]), np.full((game_count, 2), 2.0), outcome)
    z_scores = np.linspace(-12, 12, 4001)
    tails = stats.binom.sf(win_count - 1, game_count, special.expit(0.3 * z_scores - np.log(2)))
    expected = integrate.trapezoid(tails * stats.norm.pdf(z_scores), z_scores)
    actual, _ = compute_score_tails(games, np.zeros(1), np.full(1, 0.3), np.ones(1))
    assert expected < 1e-4
    assert actual[0] == pytest.approx(expected, rel=0.02)


def test_an_entry_too_long_for_exact_tails_is_refused():
    games = EntryGames(np.array([0, 10**5]), np.ones((10**5, 2)), np.zeros(10**5, np.int8))
    with pytest.raises(ComputationLimitError, match="100,000 games in one event"):
        compute_score_tails(games, np.zeros(1), np.full(1, 0.3), np.ones(1))


def test_season_likelihood_ratios_match_a_sum_over_the_shifted_events():
    games, form_sd, offset_sd = (
        build_games([9, 11, 0, 20, 4], seed=2),
        np.array([0.2, 0.3, 0.2, 0.25, 0.5]),
        0.3,
    )
    hypotheses = [Hypothesis(0, 0, 0), Hypothesis(-400, 0.1, 0.1), Hypothesis(800, 0.1, 0.6)]
    z_scores = np.linspace(-8, 8, 161)
    weights = stats.norm.pdf(z_scores)

    def compute_event_likelihood(entry, shift):
        shifts = shift + offset_sd * z_scores[:, None] + form_sd[entry] * z_scores
        return compute_likelihood(games, entry, shifts) @ weights

    expected = []
    for points, share, persistence in hypotheses:
        onset, total = share * (1 - persistence) / (1 - share), 0.0
        for states in itertools.product((0, 1), repeat=4):
            term, probability = weights, share
            for entry, state in zip((0, 1, 3, 4), states, strict=True):
                term = term * compute_event_likelihood(entry, state * points * LOG_ODDS_PER_POINT)
                term = term * (probability if state else 1 - probability)
                probability = persistence if state else onset
            total += term.sum()
        expected.append(total)
    actual, _ = compute_season_likelihoods(
        games, form_sd, np.array([[0, 5]]), np.array([offset_sd]), hypotheses
    )
    np.testing.assert_allclose(
        np.exp(actual[0] - actual[0, 0]), np.divide(expected, expected[0]), rtol=1e-3
    )
