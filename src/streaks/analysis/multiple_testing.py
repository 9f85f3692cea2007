"""Corrections of p-values for the number of tests."""

import numpy as np

from streaks.core.arrays import FloatArray


def adjust_holm(p_values: FloatArray) -> FloatArray:
    """Return Holm's adjusted p-values, which control the family-wise error rate.

    >>> adjust_holm(np.array([0.04, 0.01, 0.03])).tolist()
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def adjust_benjamini_hochberg(p_values: FloatArray) -> FloatArray:
    """Return Benjamini and Hochberg's q-values, which control the false discovery rate.

    >>> adjust_benjamini_hochberg(np.array([0.5, 0.125, 0.375, 0.25])).tolist()
    [0.5, 0.5, 0.5, 0.5]
    """
    order = np.argsort(-p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum.accumulate(
        p_values[order] * len(order) / np.arange(len(order), 0, -1)
    )
    return adjusted
