import numpy as np
import pytest

from streaks.engines.kinds import OutcomeProbabilities
from streaks.engines.score_excess import evaluate_scores


def compute_tails(win, draw, score, tilt=0.0):
    """Return the mean, P(total <= score) and P(total >= score) by direct convolution."""
    pmf = np.ones(1)
    for game_win, game_draw in zip(win, draw, strict=True):
        weights = [1 - game_win - game_draw, game_draw, game_win] * np.exp([0, tilt / 2, tilt])
        pmf = np.convolve(pmf, weights / weights.sum())
    index = round(2 * score)
    return pmf @ np.arange(len(pmf)) / 2, pmf[: index + 1].sum(), pmf[index:].sum()


def evaluate_one_group(win, draw, score, design_effect=1.0):
    probabilities = OutcomeProbabilities.from_win_draw(win, draw)
    group_ids = np.zeros(len(win), np.int64)
    return evaluate_scores(probabilities, group_ids, np.array([score]), np.array([design_effect]))


@pytest.mark.parametrize(
    ("game_count", "score", "tolerance"),
    [(9, 9, 0.5), (9, 1.5, 0.15), (46, 44, 0.15), (400, 260, 0.02), (400, 90, 0.05)],
)
def test_p_value_approximates_the_exact_tail(game_count, score, tolerance):
    win, draw = np.linspace(0.25, 0.65, game_count), np.full(game_count, 0.2)
    expected = 2 * min(compute_tails(win, draw, score)[1:])
    actual = evaluate_one_group(win, draw, score).p_value[0]
    assert actual == pytest.approx(expected, rel=tolerance, abs=0)


def test_one_upset_is_not_overstated():
    assert evaluate_one_group(np.array([0.995]), np.array([0.004]), 0).p_value[0] >= 0.001


def test_interval_ends_have_tail_probabilities_of_2_5_percent():
    win, draw = np.linspace(0.25, 0.65, 60), np.full(60, 0.2)
    test = evaluate_one_group(win, draw, 41.5)
    means, lower_tails, upper_tails = np.array(
        [compute_tails(win, draw, 41.5, tilt) for tilt in np.linspace(-1, 2, 150)]
    ).T
    assert np.interp(test.low[0], means, upper_tails) == pytest.approx(0.025, abs=0.001)
    assert np.interp(test.high[0], means, lower_tails) == pytest.approx(0.025, abs=0.001)


def test_design_effect_scales_the_variance():
    win, draw = np.full(4000, 0.45), np.full(4000, 0.1)
    independent, clustered = (evaluate_one_group(win, draw, 2000, effect) for effect in (1.0, 4.0))
    ratio = (clustered.high - clustered.low) / (independent.high - independent.low)
    assert ratio[0] == pytest.approx(2, abs=0.02)
