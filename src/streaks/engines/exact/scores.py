"""The upper tail of the total score of a run of games."""

import numpy as np

from streaks.engines.kinds import OutcomeProbabilities

_MIN_PROBABILITY = 1e-305  # smaller terms are dropped, because subnormal arithmetic is slow


def compute_score_probability(probabilities: OutcomeProbabilities, score: float) -> float:
    """Return the probability of scoring `score` points or more.

    >>> compute_score_probability(OutcomeProbabilities.from_win_draw(np.full(2, 0.5), 0.25), 1.5)
    0.5
    """
    max_deficit = round(2 * (len(probabilities) - score))
    # pmf[i] is the probability of being `min_deficit + i` half points below a perfect score.
    min_deficit, pmf = 0, np.ones(1)
    for game_pmf in np.column_stack([probabilities.win, probabilities.draw, probabilities.loss]):
        pmf = np.convolve(pmf, game_pmf)[: max_deficit - min_deficit + 1]
        support = np.flatnonzero(pmf > _MIN_PROBABILITY)
        if not len(support):
            return 0.0
        min_deficit, pmf = min_deficit + support[0], pmf[support[0] : support[-1] + 1]
    return min(float(pmf.sum()), 1.0)
