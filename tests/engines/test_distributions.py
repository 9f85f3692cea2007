import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from streaks.engines.monte_carlo.distributions import (
    build_alias_table,
    build_poisson_table,
    sample_alias,
    sample_poisson,
)

EVENLY_SPACED_WORDS = np.arange(1, 2**13, 2, dtype=np.uint64) << np.uint64(51)


@given(st.lists(st.sampled_from([0.0, 1.0]) | st.floats(1e-6, 9), min_size=1).filter(any))
def test_alias_table_encodes_its_weights(weights):
    table = build_alias_table(np.array(weights))
    thresholds, aliases = np.divmod(table, 2**32)
    kept = thresholds / 2**32
    masses = kept + np.bincount(aliases.astype(int), 1 - kept, len(weights))
    assert masses / len(weights) == pytest.approx(np.divide(weights, sum(weights)), abs=1e-9)
    assert not masses[np.equal(weights, 0)].any()


def test_alias_samples_follow_the_weights():
    weights = np.array([0, 5, 1, 0, 0.5, 1.5, 2])
    tables = build_alias_table(weights)[None]
    with np.errstate(over="ignore"):
        samples = [int(sample_alias(tables, 0, word)) for word in EVENLY_SPACED_WORDS]
    assert np.bincount(samples) / len(samples) == pytest.approx(weights / 10, abs=0.001)


@pytest.mark.parametrize("mean", [0, 0.001, 0.7, 35, 5000])
def test_poisson_samples_are_its_quantiles(mean):
    tables, words = build_poisson_table(np.array([mean, 1.0])), EVENLY_SPACED_WORDS[::5]
    expected = stats.poisson.ppf(words / 2**64, mean)
    assert [sample_poisson(tables, 0, word) for word in words] == expected.tolist()
