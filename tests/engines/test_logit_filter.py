import numpy as np
import pytest
from scipy import special, stats

from streaks.engines.logit_filter import LinearPredictor, SeriesEffect, filter_outcomes

MARGIN = 0.4
OFFSETS, WEIGHTS = np.array([0.0, 2.0, -1.0]), np.array([0.7, 0.2, 0.1])
NODES = np.linspace(-8, 8, 321)
NODE_WEIGHTS = stats.norm.pdf(NODES) / stats.norm.pdf(NODES).sum()


def run_filter(outcome, intercept_sd=0, session_sd=0, drift_sd=0, margin_sd=0, series_ids=None):
    """Sessions have 10 games, and the drift's autocorrelation is 0.9."""
    zeros, ones = np.zeros(len(outcome)), np.ones((1, len(outcome)))
    strength = LinearPredictor(
        zeros, ones, np.zeros(1), np.full(1, intercept_sd), zeros + drift_sd, 0.9, session_sd
    )
    margin = LinearPredictor(zeros, ones, np.log([MARGIN]), np.full(1, margin_sd), zeros, 1.0, 0)
    series_ids = zeros.astype(np.int64) if series_ids is None else series_ids
    is_session_start = np.arange(len(outcome)) % 10 == 0
    series = SeriesEffect(series_ids, OFFSETS, WEIGHTS)
    return filter_outcomes(strength, margin, series, is_session_start, outcome.astype(np.int8))


def compute_log_likelihood(outcome, **options):
    return np.log(run_filter(outcome, **options)[np.arange(len(outcome)), outcome]).sum()


def compute_likelihood(outcome, strength, margin=MARGIN):
    win, loss = special.expit(strength - margin), special.expit(-strength - margin)
    return np.prod([(loss, 1 - win - loss, win)[value] for value in outcome], axis=0)


OUTCOMES = pytest.mark.parametrize(
    "outcome", [np.random.default_rng(1).integers(0, 3, 30), np.full(30, 2), np.tile([2, 2, 1], 10)]
)


@OUTCOMES
def test_product_of_predictions_is_the_marginal_likelihood_over_coefficient_and_sessions(outcome):
    strength = 0.3 * NODES[:, None] + 0.4 * NODES
    by_session = [
        compute_likelihood(part, strength) @ NODE_WEIGHTS for part in outcome.reshape(3, 10)
    ]
    expected = np.log(np.prod(by_session, axis=0) @ NODE_WEIGHTS)
    actual = compute_log_likelihood(outcome, intercept_sd=0.3, session_sd=0.4)
    assert actual == pytest.approx(expected, abs=0.15)


@OUTCOMES
def test_drift_matches_a_grid_filter(outcome):
    transition = stats.norm.pdf(NODES, 0.9 * NODES[:, None], np.sqrt(1 - 0.9**2))
    transition /= transition.sum(axis=1, keepdims=True)
    density = NODE_WEIGHTS
    for value in outcome:
        density = (density @ transition) * compute_likelihood([value], 0.5 * NODES)
    actual = compute_log_likelihood(outcome, drift_sd=0.5)
    assert actual == pytest.approx(np.log(density.sum()), abs=0.15)


@OUTCOMES
def test_uncertain_margin_is_integrated(outcome):
    expected = np.log(compute_likelihood(outcome, 0, MARGIN * np.exp(0.3 * NODES)) @ NODE_WEIGHTS)
    assert compute_log_likelihood(outcome, margin_sd=0.3) == pytest.approx(expected, abs=0.3)


@OUTCOMES
def test_interleaved_series_have_independent_exact_mixtures(outcome):
    expected = compute_likelihood(outcome[::3], 0)
    for series_id in 1, 2:
        expected *= compute_likelihood(outcome[series_id::3], OFFSETS) @ WEIGHTS
    actual = compute_log_likelihood(outcome, series_ids=np.arange(30) % 3)
    assert actual == pytest.approx(np.log(expected))


def test_prediction_depends_only_on_earlier_outcomes():
    outcome = np.random.default_rng(2).integers(0, 2, 40)
    options = {"intercept_sd": 0.3, "session_sd": 0.3, "margin_sd": 0.3}
    original = run_filter(outcome, **options)
    edited = run_filter(np.where(np.arange(40) == 24, 2, outcome), **options)
    assert (original == edited).all(axis=1).tolist() == [True] * 25 + [False] * 15
    assert original.sum(axis=1) == pytest.approx(1)
