"""Sample a discrete distribution from one random word, with a precomputed uint64 table."""

import numpy as np

from streaks.core.arrays import FloatArray, UInt64Array
from streaks.engines.compilation import mark_inlined

u64 = np.uint64
_HALF_BITS, _LOW_HALF = u64(32), u64(2**32 - 1)
_INDEX_BITS = u64(24)  # a table has fewer than 2**24 entries
_FRACTION_BITS = u64(64) - _INDEX_BITS
_CDF_SHIFT, _CDF_SCALE = u64(11), 2**53
# A Poisson variable exceeds mean + 10 standard deviations + 20 with probability under 1e-20.
_TAIL_DEVIATIONS, _TAIL_MARGIN = 10, 20


def build_poisson_table(means: FloatArray) -> UInt64Array:
    """Return each mean's cumulative distribution times 2**53, in shape (len(means), 2**n)."""
    max_count = int(means.max() + _TAIL_DEVIATIONS * means.max() ** 0.5) + _TAIL_MARGIN
    with np.errstate(divide="ignore"):
        log_ratios = np.log(means[:, None] / np.arange(1, 1 << max_count.bit_length()))
    log_pmf = np.cumsum(np.column_stack([-means, log_ratios]), axis=1)
    cdf = np.cumsum(np.exp(log_pmf), axis=1)
    return np.asarray(cdf / cdf[:, -1:] * _CDF_SCALE).astype(u64)


@mark_inlined
def sample_poisson(tables: UInt64Array, row: int, word: np.uint64) -> int:
    """Invert the cumulative distribution by binary search."""
    count, step = 0, tables.shape[1] >> 1
    while step:
        count += step * (tables[row, count + step - 1] <= word >> _CDF_SHIFT)
        step >>= 1
    return count


def build_alias_table(weights: FloatArray) -> UInt64Array:
    """Return Walker's alias table: a threshold in each entry's high half, an alias in its low half.

    Entries below the mean weight fill their deficits, in order, from those above it. An entry that
    gives more than its excess fills the difference from the next.
    """
    size, full = len(weights), 1 << int(_HALF_BITS)
    if not weights.any():
        return np.zeros(size, u64)
    masses = (weights * (size * full / weights.sum())).astype(np.int64)
    masses[masses.argmax()] += size * full - masses.sum()
    small, large = np.flatnonzero(masses < full), np.flatnonzero(masses >= full)
    deficits, excesses = (
        np.cumsum(np.append(0, full - masses[small])),
        np.cumsum(masses[large] - full),
    )
    aliases, thresholds = np.empty(size, np.int64), masses
    aliases[small] = large[np.searchsorted(excesses, deficits[:-1], side="right")]
    shortfalls = deficits[np.searchsorted(deficits, excesses)] - excesses
    aliases[large] = np.where(shortfalls > 0, np.roll(large, -1), large)
    thresholds[large] = -shortfalls % full
    return np.asarray(thresholds.astype(u64) << _HALF_BITS | aliases.astype(u64))


@mark_inlined
def sample_alias(tables: UInt64Array, row: int, word: np.uint64) -> np.uint64:
    """Return an index, whose probability is right to within about 2**-40."""
    product = (word >> _INDEX_BITS) * u64(tables.shape[1])
    index = product >> _FRACTION_BITS
    entry = tables[row, index]
    is_alias = product << _INDEX_BITS | _LOW_HALF >= entry
    # The comparison is unpredictable, so this avoids a branch.
    return u64(index + u64(is_alias) * ((entry & _LOW_HALF) - index))
