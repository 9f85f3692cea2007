"""Split the iterations into batches for the threads."""

from collections.abc import Iterator

from streaks.engines.simd.vectors import LANE_COUNT
from streaks.engines.threads import split_range

_ITERATION_OVERHEAD = 1000  # the fixed cost of an iteration, in steps


def split_iterations(
    iterations: int, step_count: int, steps_per_batch: int, block_size: int = 1
) -> Iterator[range]:
    """Yield ranges of iteration indices, in whole blocks and of about `steps_per_batch` steps.

    The first range is one block, because `map_in_threads` runs it before it starts the threads.
    """
    multiple = LANE_COUNT * block_size
    block_count = max(1, steps_per_batch // (multiple * (step_count + _ITERATION_OVERHEAD)))
    yield range(min(multiple, iterations))
    yield from split_range(multiple, iterations, multiple * block_count)
