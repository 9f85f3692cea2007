import dataclasses
import functools

import numpy as np
import pytest
from engine_checks import FEEDBACKS, SMALL_HISTORY, assert_statistics_match
from references import enumerate_feedback, tabulate_streaks
from strategies import KINDS

from streaks.engines.exact.lengths import compute_length_statistics
from streaks.engines.feedback import NO_GROUP, Feedback
from streaks.engines.kinds import OutcomeProbabilities
from streaks.engines.monte_carlo.simulation import simulate_streaks
from streaks.engines.simd.exp_approximation import (
    approximate_exp_step,
    approximate_negative_exp,
    compute_step_coefficients,
)


@functools.cache
def enumerate_small_history(name):
    games = SMALL_HISTORY
    outcomes = enumerate_feedback(games.win, games.draw, FEEDBACKS[name], games.gap_before)
    return [(results, probability) for results, probability, _ in outcomes]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["pairing", "ratings", "both"])
def test_feedback_matches_enumeration(name, kind):
    expected = tabulate_streaks(enumerate_small_history(name), kind, 8)
    actual = simulate_streaks(SMALL_HISTORY, kind, 300_000, 1, feedback=FEEDBACKS[name])
    assert_statistics_match(actual, expected, 300_000)
    with pytest.raises(AssertionError):
        assert_statistics_match(
            simulate_streaks(SMALL_HISTORY, kind, 300_000, 1), expected, 300_000
        )


@pytest.mark.parametrize("kind", KINDS)
def test_feedback_of_zero_strength_matches_the_exact_engine(kind):
    rng = np.random.default_rng(3)
    win, draw, _ = rng.dirichlet([7, 1, 2], 2000).T
    games = OutcomeProbabilities.from_win_draw(win, draw, rng.random(2000) < 0.002)
    blocks = np.arange(2000) // 11
    feedback = dataclasses.replace(
        Feedback.create_empty(np.ones(2000, np.int8)),
        event_ids=np.where(blocks % 3 == 0, blocks, NO_GROUP),
        session_ids=np.where(blocks > 120, rng.integers(0, 40, 2000), NO_GROUP),
    )
    expected = vars(compute_length_statistics(games.compute_steps(kind)))
    actual = simulate_streaks(games, kind, 50_000, 9, feedback=feedback)
    assert_statistics_match(actual, expected, 50_000)


def test_many_events_are_independent_of_each_other():
    copies = np.tile(np.arange(8), 50)
    games = SMALL_HISTORY[copies]
    games = dataclasses.replace(games, gap_before=games.gap_before | (copies == 0))
    feedback, offsets = FEEDBACKS["both"][copies], np.repeat(np.arange(50), 8) * 10
    feedback = dataclasses.replace(
        feedback,
        event_ids=np.where(feedback.event_ids < 0, NO_GROUP, feedback.event_ids + offsets),
        session_ids=feedback.session_ids + offsets,
    )
    expected = tabulate_streaks(enumerate_small_history("both"), "win", 7)
    actual = simulate_streaks(games, "win", 40_000, 2, feedback=feedback, min_length=7)
    assert actual.expected / 50 == pytest.approx(expected["expected"], abs=0.004)
    assert 1 - actual.p_at_least == pytest.approx(
        (1 - np.array(expected["p_at_least"])) ** 50, abs=0.01
    )


def test_certain_games_stay_certain_under_feedback():
    results = np.tile([1, 1, 1, 0.5, 1, 0], 500)
    feedback = dataclasses.replace(
        Feedback.create_empty(np.zeros(3000, np.int8)),
        event_ids=np.arange(3000) // 12,
        score_slope=np.full(3000, -1.0),
    )
    games = OutcomeProbabilities.from_results(results)
    actual = simulate_streaks(games, "one-draw", 50_000, 1, feedback=feedback)
    assert actual.expected.tolist() == [0, 0, 0, 0, 500]


@pytest.mark.parametrize(("limit", "tolerance"), [(0, 0), (2, 1e-4), (4, 4e-3)])
def test_exp_approximation_has_its_stated_accuracy(limit, tolerance):
    x = np.linspace(-limit, limit, 101, dtype=np.float32)
    assert approximate_negative_exp(x) == pytest.approx(np.exp(-x), rel=tolerance, abs=0)


@pytest.mark.parametrize("scale", [0.0, 0.1, 0.5, 1.0])
def test_exp_step_has_its_stated_accuracy(scale):
    x = np.linspace(-1, 1, 101, dtype=np.float32)
    actual = approximate_exp_step(x, *np.float32(compute_step_coefficients(np.array(scale))))
    relative_errors = np.abs(actual * np.exp(scale * x) - 1)
    assert (relative_errors <= np.abs(scale * x) ** 3 / 75 + 1e-6).all()
