"""Comparisons within sampling error, and a small history with every kind of feedback."""

import dataclasses

import numpy as np

from streaks.engines.feedback import NO_GROUP, Feedback
from streaks.engines.kinds import OutcomeProbabilities
from streaks.engines.monte_carlo.simulation import simulate_streaks

_WIN, _DRAW, _ = np.random.default_rng(4).dirichlet([5, 2, 3], 8).T
SMALL_HISTORY = OutcomeProbabilities.from_win_draw(_WIN, _DRAW, np.arange(8) == 7)

_INDEPENDENT = Feedback.create_empty(np.array([0, 2, 1, 0, 2, 2, 0, 2], np.int8))
# An event of four games that the player leaves, one game outside events, and a second event.
_PAIRING = {
    "event_ids": np.array([3, 3, 3, 3, NO_GROUP, 1, 1, 1]),
    "score_slope": np.array([0, -1.4, -1.1, -1.0, 0, 0, -1.4, -1.1]),
    "is_withdrawal": np.arange(8) == 3,
}
_RATINGS = {"session_ids": np.array([0, 0, 1, 0, 1, 1, 0, 0]), "rating_gain": np.full(8, 0.5)}
FEEDBACKS = {
    "none": _INDEPENDENT,
    "pairing": dataclasses.replace(_INDEPENDENT, **_PAIRING),
    "ratings": dataclasses.replace(_INDEPENDENT, **_RATINGS),
    "both": dataclasses.replace(_INDEPENDENT, **_PAIRING, **_RATINGS),
}


def simulate_mixed_history(kind, iterations, device="cpu"):
    """Simulate 40 games with feedback, then independent games with short and with long streaks."""
    win = np.r_[np.full(200, 0.7), np.full(400, 0.998)]
    games = OutcomeProbabilities.from_win_draw(win, (1 - win) / 2)
    feedback = FEEDBACKS["both"][np.arange(600) % 8]
    feedback.event_ids[40:] = feedback.session_ids[40:] = NO_GROUP
    feedback.is_withdrawal[40:] = False
    return simulate_streaks(games, kind, iterations, 5, feedback=feedback, device=device)


def is_within_sampling_error(actual, expected, variance, iterations):
    actual = np.pad(actual, (0, max(len(expected) - len(actual), 0)))[: len(expected)]
    tolerance = 5 * np.sqrt(np.maximum(variance, 0) / iterations) + 5 / iterations
    return np.all(abs(actual - expected) <= tolerance)


def assert_statistics_match(statistics, expected, iterations):
    for name in ("p_exactly", "p_at_least"):
        p = np.array(expected[name])
        assert is_within_sampling_error(getattr(statistics, name), p, p * (1 - p), iterations), name
    mean = np.array(expected["expected"])
    variance = expected["mean_square"] - mean**2 if "mean_square" in expected else 2 * mean
    assert is_within_sampling_error(statistics.expected, mean, variance, iterations)
