import numpy as np
import pytest
from references import compute_min_streak_probability, enumerate_results
from scipy import special

import streaks
from streaks.analysis.player.null_distribution import NullDistribution
from streaks.data.game import Game

DIFFERENCES = np.array([-230, 40, -110, 170, -310, -20, 90])
DRAW = np.full(7, 0.2)
WIN = (1 - DRAW) / (1 + 10 ** (-DIFFERENCES / 400))


def compute_maxima(results):
    """Return the statistics of the three searches, by their definitions."""
    win, non_loss = (special.expit(special.logit(p) + np.log(10) / 2) for p in (WIN, WIN + DRAW))
    ratios = {"W": win / WIN, "D": (non_loss - win) / DRAW, "L": (1 - non_loss) / (1 - WIN - DRAW)}
    values = [ratios[result_code][index] for index, result_code in enumerate(results)]
    return np.log(
        [
            1 / compute_min_streak_probability(results, WIN, DRAW, "win"),
            1 / compute_min_streak_probability(results, WIN, DRAW, "one-draw"),
            max(np.prod(values[start:stop]) for start in range(7) for stop in range(start, 8)),
        ]
    ).round(9)


def test_p_value_matches_enumeration_of_the_lowest_of_three_p_values():
    outcomes, weights = zip(*enumerate_results(WIN, DRAW), strict=True)
    maxima = np.array(list(map(compute_maxima, outcomes))).T
    min_p_values = np.min([(row >= row[:, None]) @ weights for row in maxima], axis=0)
    for results in "WWWLDLW", "LWDWWLL", "WDWDWWL":
        games = [
            Game(
                str(i),
                f"2020-01-0{i + 1}",
                "LDW".index(result_code) / 2,
                rating=2000,
                opponent_rating=2000 - int(DIFFERENCES[i]),
            )
            for i, result_code in enumerate(results)
        ]
        history = streaks.History.from_games("otb", "Generated", games)
        verdict = streaks.check(history, model=streaks.Classic(0.2, 0), iterations=400_000, seed=1)
        min_p_value = min_p_values[outcomes.index(results)]
        expected = (min_p_values <= min_p_value + 1e-12) @ weights
        assert verdict.p_value == pytest.approx(expected, rel=0.08)
        assert min_p_value < verdict.p_value < 3 * min_p_value


def test_interval_covers_the_p_value_of_independent_searches():
    rng, expected = np.random.default_rng(0), 1 - (1 - np.exp(-5.5)) ** 3
    p_values = [
        NullDistribution(rng.exponential(size=(3, 4000)), 10**6).compute_p_value(
            np.array([5.5, 0, 0])
        )
        for _ in range(300)
    ]
    assert sum(not p.low <= expected <= p.high for p in p_values) <= 1
    assert np.mean([p.estimate for p in p_values]) == pytest.approx(expected, rel=0.12)


@pytest.mark.parametrize("iterations", [10, 300, 5000])
def test_thresholds_separate_p_values_at_the_level(iterations):
    null = NullDistribution(np.random.default_rng(0).exponential(size=(3, iterations)), 50)
    for statistics in np.diag(null.find_thresholds(0.01)):
        assert null.compute_p_value(statistics * (1 + 1e-9)).estimate < 0.01
        assert null.compute_p_value(statistics * (1 - 1e-9)).estimate >= 0.01
