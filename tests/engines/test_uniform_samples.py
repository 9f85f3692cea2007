import numpy as np
import pytest
from scipy import stats

from streaks.engines.monte_carlo.sfc64 import (
    UNIFORM_BATCH_SIZE,
    create_stream,
    derive_key,
    store_uniform_batch,
)


@pytest.fixture(scope="module")
def batches():
    samples = np.zeros((3000, UNIFORM_BATCH_SIZE), np.float32)
    with np.errstate(over="ignore"):
        stream = create_stream(derive_key(1), np.uint64(0))
        for batch in samples:
            stream = store_uniform_batch(stream, batch, 0, 1, UNIFORM_BATCH_SIZE)
    return samples.astype(np.float64)


def test_samples_are_uniform_on_the_open_unit_interval(batches):
    assert batches.min() > 0
    assert batches.max() < 1
    assert stats.kstest(batches.ravel(), "uniform").pvalue > 0.001


def test_samples_are_uniform_below_their_own_16_bits(batches):
    fractions = batches[:, 0] * 2**16 % 1
    assert stats.kstest(fractions, "uniform").pvalue > 0.001


def test_samples_of_a_batch_are_uncorrelated(batches):
    correlations = np.corrcoef(batches.T) - np.eye(UNIFORM_BATCH_SIZE)
    assert np.abs(correlations).max() < 4.5 / np.sqrt(len(batches))
