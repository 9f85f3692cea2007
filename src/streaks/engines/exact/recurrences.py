"""The exact engine's kernels for mean counts, and for streaks that tolerate nothing.

A streak *starts* after a step that is not extending. It *qualifies* if it has at least, or exactly,
the requested length. Every result is a sum of first-success probabilities, so a small one keeps its
relative accuracy. docs/method.md derives the recurrences.
"""

from streaks.core.arrays import FloatArray
from streaks.engines.compilation import Kernel
from streaks.engines.kinds import StepProbabilities

MIN_PROBABILITY = 1e-300  # smaller terms are dropped, because subnormal arithmetic is slow


@Kernel
def add_expected_counts(
    steps: StepProbabilities, first_start: int, stop_start: int, expected: FloatArray
) -> float:
    """Add the mean count, by length, of the streaks that start after a step in the given range.

    `expected` is float64, of shape (max_length,). Return an upper bound on the mean count of the
    streaks that are longer than max_length.
    """
    extending, tolerated, terminating = steps
    overflow_count = 0.0
    for start in range(first_start, stop_start):
        # A streak that starts after a tolerated game is maximal only if it contains another.
        after_terminating, after_tolerated, with_tolerated = (
            terminating[start],
            tolerated[start],
            0.0,
        )
        for length in range(1, len(expected) + 2):
            step = start + length
            with_tolerated *= extending[step]
            with_tolerated += (after_terminating + after_tolerated) * tolerated[step]
            after_terminating *= extending[step]
            after_tolerated *= extending[step]
            survival = with_tolerated + after_terminating + after_tolerated
            if survival < MIN_PROBABILITY:
                break
            if length > len(expected):
                overflow_count += survival
                break
            ended = (with_tolerated + after_terminating) * terminating[step + 1]
            expected[length - 1] += ended + with_tolerated * tolerated[step + 1]
    return overflow_count


@Kernel
def compute_window_products(values: FloatArray, length: int, products: FloatArray) -> None:
    """Set `products[t]` to the product of the `length` values before index t, for t >= `length`.

    Both float64 arrays have shape (step_count,). Each result is the product up to a multiple of
    `length` times the product from it, which takes linear time and no division.
    """
    for pivot in range(length, len(values), length):
        product = 1.0
        for index in range(pivot - 1, pivot - length - 1, -1):
            product *= values[index]
            if index + length < len(values):
                products[index + length] = product
        product = 1.0
        for index in range(pivot, min(pivot + length, len(values))):
            products[index] *= product
            product *= values[index]


@Kernel
def advance_streak_counts(
    terminating: FloatArray,
    length: int,
    exactly: bool,
    first_count: int,
    stop_count: int,
    workspace: FloatArray,
) -> float:
    """Return P(`stop_count` or more qualifying streaks), with one pass over the steps per streak.

    No step may be tolerated. `workspace` is float64, of shape (3, step_count). Row 0 holds the
    window products of the extending probabilities. The others are zero for `first_count` 0, and
    otherwise as the call that ended at `first_count` left them.
    """
    total = 0.0
    for streak_count in range(first_count, stop_count):
        # The probability of exactly `streak_count` qualifying streaks before the current step.
        count_probability = workspace[1, 0] = 1.0 if streak_count == 0 else 0.0
        total = 0.0
        for step in range(1, len(terminating)):
            qualifying, inflow = 0.0, workspace[2, step]
            if step > length:
                qualifying = workspace[1, step - length - 1] * workspace[0, step]
            workspace[1, step] = terminating[step] * (count_probability - qualifying + inflow)
            outflow = qualifying * terminating[step] if exactly else qualifying
            count_probability += inflow - outflow
            workspace[2, step] = outflow
            total += outflow
    return total
