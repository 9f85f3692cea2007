"""The histogram of iterations by streak length and streak count, and its summary statistics."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from streaks.core.arrays import FloatArray, IntArray
from streaks.engines.length_statistics import LengthStatistics

_LOW_QUANTILE, _HIGH_QUANTILE = 0.025, 0.975


class Histogram(NamedTuple):
    """`bins[offsets[k] + c]` counts the iterations that reach length k with c streaks of exactly k.

    Both arrays are one-dimensional and int64.
    """

    offsets: IntArray
    bins: IntArray


def create_histogram(step_count: int, capacity: int) -> Histogram:
    # At most two streaks cover any step, and a step that is not extending follows each streak.
    bin_counts = 2 * step_count // np.arange(2, capacity + 2) + 1
    offsets = np.concatenate([[0, 0], np.cumsum(bin_counts)])
    return Histogram(offsets, np.zeros(offsets[-1], dtype=np.int64))


def summarize_histograms(
    histograms: list[Histogram], iterations: int, min_length: int
) -> LengthStatistics:
    """Return statistics up to the longest sampled streak, and at least up to `min_length`."""
    offsets = max((histogram.offsets for histogram in histograms), key=len)
    merged: Counter[int] = Counter()
    for histogram in histograms:
        nonzero = np.flatnonzero(histogram.bins)
        merged.update(dict(zip(nonzero.tolist(), histogram.bins[nonzero].tolist(), strict=True)))
    bin_indices, weights = np.array(sorted(merged.items()), dtype=np.int64).reshape(-1, 2).T
    lengths = np.searchsorted(offsets, bin_indices, side="right") - 1
    counts = bin_indices - offsets[lengths]
    length_count = max(min_length, lengths.max(initial=0))

    def sum_by_length(values: IntArray) -> FloatArray:
        return np.bincount(lengths - 1, values, minlength=length_count).astype(float)

    reach_counts = sum_by_length(weights)
    # Iterations with this count or less. Those that do not reach the length have a count of 0.
    cumulative = iterations - (np.cumsum(reach_counts)[lengths - 1] - np.cumsum(weights))

    def compute_quantile(quantile: float) -> IntArray:
        rank = quantile * iterations
        contains_rank = (cumulative >= rank) & (cumulative - weights < rank)
        return sum_by_length(counts * contains_rank).astype(np.int64)

    return LengthStatistics(
        expected=sum_by_length(weights * counts) / iterations,
        p_exactly=sum_by_length(weights * np.sign(counts)) / iterations,
        p_at_least=reach_counts / iterations,
        low=compute_quantile(_LOW_QUANTILE),
        high=compute_quantile(_HIGH_QUANTILE),
    )
