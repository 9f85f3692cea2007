"""The joint null distribution of the three searches, by Westfall and Young's minimum p-value."""

import math
from typing import NamedTuple

import numpy as np

from streaks.core.arrays import FloatArray, IntArray

_CONFIDENCE_Z_SCORE = 3.3  # 99.9%, since the interval is examined after each batch


class PValue(NamedTuple):
    """An estimate, and the interval that its sampling error allows.

    `is_bound` means that the true value is less than `estimate`.
    """

    estimate: float
    low: float
    high: float
    is_bound: bool = False

    def limit_to(self, bound: float) -> "PValue":
        """Apply an upper bound that has no sampling error."""
        if bound < self.estimate:
            return PValue(bound, min(self.low, bound), bound, is_bound=True)
        return self._replace(high=min(self.high, bound))


class NullDistribution:
    """`maxima` has shape (searches, iterations): each search's best in each simulated career."""

    def __init__(self, maxima: FloatArray, game_count: int) -> None:
        self.maxima, self._game_count = maxima, game_count
        self._sorted_maxima = np.sort(maxima)
        self._min_ranks = np.sort(self._count_exceedances(maxima).min(axis=0))

    @property
    def iterations(self) -> int:
        return int(self.maxima.shape[1])

    def compute_p_value(self, statistics: FloatArray) -> PValue:
        """Return the probability that any search finds a run as surprising as `statistics`.

        It holds one run's statistic under each search, or 0 where a search does not apply.
        """
        rank = int(self._count_exceedances(statistics).min()) + 1
        estimate = self._estimate_from_rank(rank)
        # The rank is about Poisson, so its square root has standard deviation 1/2.
        margin = _CONFIDENCE_Z_SCORE / (2 * math.sqrt(rank))
        low, high = estimate * max(1 - margin, 0) ** 2, min(estimate * (1 + margin) ** 2, 1)
        sampled = PValue(estimate, low, high, is_bound=rank == 1)
        return sampled.limit_to(self.compute_union_bound(statistics))

    def compute_union_bound(self, statistics: FloatArray) -> float:
        """Return an upper bound on the p-value of `statistics`, which may exceed 1."""
        return self._start_count * math.exp(-statistics.max())

    def find_union_thresholds(self, p_value: float) -> FloatArray:
        """Return the statistic that each search must exceed for a union bound under `p_value`."""
        return np.full(len(self.maxima), math.log(self._start_count / p_value))

    def find_thresholds(self, p_value: float) -> FloatArray:
        """Return the statistic that each search must exceed for a p-value under `p_value`."""
        thresholds = self.find_union_thresholds(p_value)
        max_hit_count = math.ceil(p_value * (self.iterations + 1)) - 2
        if max_hit_count < 0 or not (rank := self._min_ranks[max_hit_count] - 1):
            return thresholds
        return np.asarray(np.minimum(thresholds, self._sorted_maxima[:, -rank]))

    @property
    def _start_count(self) -> int:
        """From one start, a statistic reaches s with probability at most exp(-s) (Ville)."""
        return len(self.maxima) * max(self._game_count, 1)

    def _count_exceedances(self, statistics: FloatArray) -> IntArray:
        pairs = zip(self._sorted_maxima, statistics, strict=True)
        return np.array([len(row) - np.searchsorted(row, values) for row, values in pairs])

    def _estimate_from_rank(self, rank: int) -> float:
        hit_count = int(np.searchsorted(self._min_ranks, rank, side="right"))
        return (hit_count + 1) / (self.iterations + 1)
