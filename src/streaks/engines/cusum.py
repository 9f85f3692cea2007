"""Find the runs of games, losses included, that best fit a stronger player (Page's CUSUM)."""

from itertools import pairwise

import numpy as np

from streaks.core.arrays import BoolArray, FloatArray, IntArray
from streaks.engines.kinds import OutcomeProbabilities


def compute_log_likelihood_ratios(
    probabilities: OutcomeProbabilities, log_odds_shift: FloatArray
) -> FloatArray:
    """Return the log-likelihood ratio of each game and `Outcome`, in shape (game_count, 3).

    The alternative adds `log_odds_shift` to the log odds of a win and of a non-loss.
    """
    odds_multiplier = np.exp(log_odds_shift)
    win = log_odds_shift - np.log1p(probabilities.win * (odds_multiplier - 1))
    loss = -np.log1p((1 - probabilities.loss) * (odds_multiplier - 1))
    return np.column_stack([loss, win + loss, win])


def find_cusum_segments(
    log_likelihood_ratios: FloatArray, gap_before: BoolArray
) -> tuple[IntArray, IntArray]:
    """Return the first game and the length of the maximal segment of each CUSUM excursion."""
    first_games, lengths = [], []
    boundaries = sorted({0, *np.flatnonzero(gap_before).tolist(), len(log_likelihood_ratios)})
    for start, stop in pairwise(boundaries):
        prefix_sums = np.concatenate([[0], np.cumsum(log_likelihood_ratios[start:stop])])
        cusum = prefix_sums - np.minimum.accumulate(prefix_sums)
        zeros = np.flatnonzero(cusum == 0)
        excursion_ids = np.cumsum(cusum == 0) - 1
        maxima = np.flatnonzero(cusum == np.maximum.reduceat(cusum, zeros)[excursion_ids])
        maxima = maxima[np.unique(excursion_ids[maxima], return_index=True)[1]]
        first_games.append(start + zeros[maxima > zeros])
        lengths.append((maxima - zeros)[maxima > zeros])
    return np.concatenate(first_games), np.concatenate(lengths)
