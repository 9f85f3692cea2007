import numpy as np
import pytest
from references import enumerate_results

from streaks.engines.cusum import compute_log_likelihood_ratios, find_cusum_segments
from streaks.engines.kinds import OutcomeProbabilities

WIN, DRAW, _ = np.random.default_rng(4).dirichlet([3, 1, 3], 6).T
GAPS = np.arange(6) == 4
SPANS = [(a, b) for a in range(6) for b in range(a, 7) if not a < 4 < b]


def shift_probabilities(log_odds):
    win, non_loss = (1 / (1 + (1 / p - 1) * np.exp(-log_odds)) for p in (WIN, WIN + DRAW))
    return {"W": win, "D": non_loss - win, "L": 1 - non_loss}


LOG_RATIOS = {
    result_code: np.log(p / shift_probabilities(0)[result_code])
    for result_code, p in shift_probabilities(1).items()
}


def get_log_ratios(results):
    return np.array(
        [LOG_RATIOS[result_code][i] for i, result_code in enumerate(results.replace("|", ""))]
    )


def test_log_likelihood_ratios_match_the_definition():
    table = compute_log_likelihood_ratios(OutcomeProbabilities.from_win_draw(WIN, DRAW), np.ones(6))
    assert table == pytest.approx(
        np.column_stack([LOG_RATIOS[result_code] for result_code in "LDW"])
    )


def test_cusum_finds_the_maximal_segment_of_every_result_string():
    for results, _ in enumerate_results(WIN, DRAW):
        log_ratios = get_log_ratios(results)
        actual = zip(*find_cusum_segments(log_ratios, GAPS), strict=True)
        maximum = max((sum(log_ratios[a : a + n]) for a, n in actual), default=0)
        assert maximum == pytest.approx(max(sum(log_ratios[a:b]) for a, b in SPANS))
