"""The result type that the exact and Monte Carlo engines share."""

from dataclasses import dataclass

from streaks.core.arrays import FloatArray, IntArray


@dataclass(frozen=True)
class LengthStatistics:
    """Statistics by streak length. Index 0 of each array is length 1.

    `expected` is the mean count of streaks of exactly that length. `low` and `high` are that
    count's 2.5% and 97.5% quantiles, which only a simulation provides.
    """

    expected: FloatArray
    p_exactly: FloatArray
    p_at_least: FloatArray
    low: IntArray | None = None
    high: IntArray | None = None
