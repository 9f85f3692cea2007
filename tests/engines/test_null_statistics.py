import itertools
import math

import numpy as np
import pytest
from engine_checks import FEEDBACKS, SMALL_HISTORY, is_within_sampling_error
from references import compute_min_streak_probability, enumerate_feedback

from streaks.engines.kinds import OutcomeProbabilities
from streaks.engines.monte_carlo.null_statistics import ROUNDING_MARGIN, simulate_max_statistics

GAMES, SHIFT = SMALL_HISTORY[1:], 1.1
STRETCH_GAPS = np.arange(7) == 2
THRESHOLDS = np.array([0.3, 0.8, 1.5, 2.5])


def compute_reference_maxima(results, shifted):
    win, draw = zip(*shifted, strict=True)
    log_ratios = []
    for result_code, (w, d) in zip(results.replace("|", ""), shifted, strict=True):
        high_win, high_non_loss = (p / (p + (1 - p) * math.exp(-SHIFT)) for p in (w, w + d))
        ratios = (1 - high_non_loss) / (1 - w - d), (high_non_loss - high_win) / d, high_win / w
        log_ratios.append(math.log(ratios["LDW".index(result_code)]))
    spans = itertools.combinations_with_replacement(range(8), 2)
    return [
        -math.log(compute_min_streak_probability(results, win, draw, "win")),
        -math.log(compute_min_streak_probability(results, win, draw, "one-draw")),
        max(sum(log_ratios[a:b]) for a, b in spans if not a < 2 < b),
    ]


@pytest.mark.parametrize("name", ["none", "pairing"])
def test_maxima_match_enumeration(name):
    feedback, expected = FEEDBACKS[name][1:], np.zeros((3, 4))
    for results, p, shifted in enumerate_feedback(
        GAMES.win, GAMES.draw, feedback, GAMES.gap_before
    ):
        expected += p * (
            np.array(compute_reference_maxima(results, shifted))[:, None] >= THRESHOLDS
        )
    maxima = simulate_max_statistics(
        GAMES, np.full(7, SHIFT), feedback, range(400_001), 1, stretch_gap_before=STRETCH_GAPS
    )
    actual, expected = (maxima[:, :, None] >= THRESHOLDS).mean(axis=1).ravel(), expected.ravel()
    assert is_within_sampling_error(actual, expected, expected * (1 - expected), 400_001)


def test_an_iteration_depends_only_on_the_seed_and_its_index():
    arguments = SMALL_HISTORY, np.ones(8), FEEDBACKS["pairing"]
    whole = simulate_max_statistics(*arguments, range(100), 5)
    assert np.array_equal(simulate_max_statistics(*arguments, range(37, 100), 5), whole[:, 37:])
    assert not np.array_equal(simulate_max_statistics(*arguments, range(100), 6), whole)


def test_certain_games_add_nothing():
    games = OutcomeProbabilities.from_results(np.array([1, 1, 0.5, 1, 0, 0.5, 0.5, 1]))
    maxima = simulate_max_statistics(games, np.ones(8), None, range(1000), 1)
    assert maxima == pytest.approx(ROUNDING_MARGIN, abs=1e-5)


def test_a_maximum_is_not_rounded_below_its_exact_value():
    games = OutcomeProbabilities.from_win_draw(np.full(40, 0.93))
    maxima = simulate_max_statistics(games, np.ones(40), None, range(1000), 1)
    assert 0 <= maxima[0].max() + 40 * math.log(0.93) <= 2 * ROUNDING_MARGIN
