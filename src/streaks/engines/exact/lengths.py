"""Exact streak-length statistics for independent games, each with its own probabilities."""

import math

import numpy as np

from streaks.core import limits
from streaks.core.arrays import FloatArray
from streaks.core.errors import ComputationLimitError
from streaks.core.progress import Progress, ignore_progress
from streaks.engines.exact.recurrences import (
    MIN_PROBABILITY,
    add_expected_counts,
    advance_streak_counts,
    compute_window_products,
)
from streaks.engines.kinds import StepProbabilities
from streaks.engines.length_statistics import LengthStatistics
from streaks.engines.threads import map_in_threads, split_range

TAIL_PROBABILITY = 1e-6  # the statistics end where a longer streak is less probable than this

_INITIAL_MAX_LENGTH = 64
_OPERATIONS_PER_CALL = 2**24  # some tens of milliseconds, during which a kernel ignores signals
_OPERATIONS_PER_STEP = 4
_MIN_TERMINATION_RATE = 1e-12
_MAX_RING_PADDING = 16  # the widest vector, so that the limit is the same on every processor


def compute_length_statistics(
    steps: StepProbabilities, min_length: int = 1, progress: Progress = ignore_progress
) -> LengthStatistics:
    """Return statistics for lengths 1 to `min_length`, and on to `TAIL_PROBABILITY`."""
    max_length = max(min_length, _INITIAL_MAX_LENGTH)
    while (result := compute_expected_counts(steps, max_length))[1] > TAIL_PROBABILITY / 2:
        max_length *= 2
    expected, overflow_count = result
    tail_counts = np.cumsum(expected[::-1])[::-1] + overflow_count
    expected = expected[: max(min_length, int((tail_counts >= TAIL_PROBABILITY).sum()))]

    # An impossible length has the `p_at_least` of the next possible one.
    lengths = np.union1d(np.flatnonzero(expected), [len(expected) - 1]) + 1
    length_cost = int(lengths.sum()) if steps.tolerated.any() else 0
    _check_computation_limit(steps, 2 * (length_cost + _OPERATIONS_PER_STEP * len(lengths)))

    def compute_probabilities(length: int) -> tuple[float, float]:
        return (
            compute_length_probability(steps, length, exactly=True),
            compute_length_probability(steps, length),
        )

    p_exactly, p_at_least = np.zeros(len(expected)), np.zeros(len(lengths))
    # In descending order each workspace fits in memory that is already mapped: a fifth faster.
    pairs = map_in_threads(compute_probabilities, lengths[::-1].tolist())
    for completed_count, pair in enumerate(pairs, 1):
        p_exactly[lengths[-completed_count] - 1], p_at_least[-completed_count] = pair
        progress(completed_count, len(lengths))
    next_possible = np.searchsorted(lengths, np.arange(len(expected)) + 1)
    return LengthStatistics(expected, p_exactly, p_at_least[next_possible])


def compute_expected_counts(steps: StepProbabilities, max_length: int) -> tuple[FloatArray, float]:
    """Return the mean streak count for lengths 1 to `max_length`, and a bound on longer streaks."""
    start_count = len(steps.terminating) - 1
    # The inner loop ends at once at a step that always extends, and otherwise on underflow.
    start_fraction = np.count_nonzero(steps.extending < 1) / start_count
    _check_computation_limit(steps, min(max_length, _estimate_underflow(steps)) * start_fraction)

    def compute_chunk(starts: range) -> tuple[FloatArray, float]:
        counts = np.zeros(max_length)
        return counts, add_expected_counts(steps, starts.start, starts.stop, counts)

    expected, overflow_count = np.zeros(max_length), 0.0
    chunks = split_range(0, start_count, _OPERATIONS_PER_CALL // max_length + 1)
    for chunk_counts, chunk_overflow_count in map_in_threads(compute_chunk, chunks):
        expected += chunk_counts
        overflow_count += chunk_overflow_count
    return expected, overflow_count


def compute_length_probability(
    steps: StepProbabilities, length: int, *, exactly: bool = False, count: int = 1
) -> float:
    """Return P(`count` or more streaks of at least `length`), or P(one of `exactly` `length`)."""
    count = limits.validate_integer("count", count, 1, limits.MAX_GAME_COUNT)
    step_count = len(steps.terminating)
    if length > step_count or count > 2 * step_count // (length + 1):
        return 0.0
    solve = _solve_with_tolerated if steps.tolerated.any() else _solve_without_tolerated
    return min(max(solve(steps, length, exactly, count), 0.0), 1.0)


def _solve_without_tolerated(
    steps: StepProbabilities, length: int, exactly: bool, count: int
) -> float:
    _check_computation_limit(steps, count * _OPERATIONS_PER_STEP)
    workspace = np.zeros((3, len(steps.terminating)))
    compute_window_products(steps.extending, length, workspace[0])
    passes_per_call = _OPERATIONS_PER_CALL // (_OPERATIONS_PER_STEP * len(steps.terminating)) + 1
    for passes in split_range(0, count, passes_per_call):
        probability = advance_streak_counts(
            steps.terminating, length, exactly, passes.start, passes.stop, workspace
        )
    return probability


def _solve_with_tolerated(
    steps: StepProbabilities, length: int, exactly: bool, count: int
) -> float:
    # This imports numba, which the importers of this module may not need.
    from streaks.engines.exact.one_draw import advance_state, build_windows, create_state

    step_count, operations_per_step = len(steps.terminating), count * (length + 1)
    cell_count = operations_per_step * (length + _MAX_RING_PADDING)
    _check_computation_limit(steps, operations_per_step, cell_count)
    windows, state = build_windows(steps, length), create_state(count, length)
    return sum(
        advance_state(steps, windows, exactly, chunk.start, chunk.stop, state)
        for chunk in split_range(0, step_count, _OPERATIONS_PER_CALL // operations_per_step + 1)
    )


def _estimate_underflow(steps: StepProbabilities) -> float:
    """Estimate the streak length whose probability is `MIN_PROBABILITY`."""
    termination_rate = float(steps.terminating.mean() + steps.tolerated.mean())
    return -math.log(MIN_PROBABILITY) / max(termination_rate, _MIN_TERMINATION_RATE)


def _check_computation_limit(
    steps: StepProbabilities, operations_per_step: float, cell_count: int = 0
) -> None:
    operation_count = operations_per_step * len(steps.terminating)
    for needed, limit, unit in (
        (operation_count, limits.MAX_EXACT_STEPS, "operations"),
        (cell_count, limits.MAX_EXACT_CELLS, "array cells"),
    ):
        if needed > limit:
            raise ComputationLimitError(
                f"The exact computation is too large: it needs {needed:.1e} {unit}, and the limit "
                f"is {limit:.0e}. Request shorter or fewer streaks, or use simulate."
            )
