"""Hold one iteration's results at 64 steps per word, and count its streaks.

The steps are stored in column-major order: with R rows, step s is bit s // R of row s % R. The next
step is then the same bit of the next row, so following 64 streaks takes no shift. Rows from R on
repeat the first rows shifted by one bit, which continues a streak into the next column.
"""

from typing import NamedTuple

import numpy as np

from streaks.engines.compilation import mark_inlined
from streaks.engines.monte_carlo.run_counting import (
    LEAF_SIZE,
    MAX_DIGIT_COUNT,
    PADDING_ROW_COUNT,
    count_runs,
)
from streaks.engines.simd.vectors import (
    ONE,
    ZERO,
    VectorArray,
    is_any_set,
    load_vector,
    select_less,
    store_vector,
)

WORD_BITS = 64


class Buffers(NamedTuple):
    """One iteration's uint64 arrays. `compute_buffer_sizes` gives their row counts."""

    masks: VectorArray
    """One or two layers of equal size. Layer 0 marks the steps that are not terminating. Layer 1,
    which only `one-draw` has, marks those of them that are extending."""
    digits: VectorArray
    counts: VectorArray
    """Row k is the count of streaks of length k. Row 0 is the length of the longest."""


def compute_row_count(step_count: int) -> int:
    return -(-step_count // WORD_BITS)


def compute_buffer_sizes(step_count: int, layer_count: int, capacity: int) -> tuple[int, int, int]:
    """Return the row count of each array in `Buffers`, for streaks up to length `capacity`."""
    capacity = min(capacity, step_count)
    layer_size = compute_row_count(step_count) + capacity + 2 + PADDING_ROW_COUNT
    return layer_count * layer_size, MAX_DIGIT_COUNT, capacity + LEAF_SIZE


@mark_inlined
def count_streaks(row_count: int, layer_count: int, buffers: Buffers) -> bool:
    """Fill `buffers.counts`, and overwrite the masks. Return False if a streak does not fit."""
    masks, digits, counts = buffers
    layer_size = len(masks) // layer_count
    for length in range(len(counts)):
        store_vector(counts, length, ZERO)
    if layer_count == 2:
        _partition_overlapping_streaks(masks, row_count, layer_size)
    length_bound = 0
    for start in range(0, len(masks), layer_size):
        # Past the last row, keep only the streak that is in progress. The next column has the rest.
        stop, active = start + row_count, load_vector(masks, start) | ~ZERO
        while is_any_set(active):
            if stop == start + layer_size - PADDING_ROW_COUNT:
                return False
            if layer_count == 2:
                active &= load_vector(masks, stop)
            else:
                active &= load_vector(masks, stop - row_count) >> ONE
            store_vector(masks, stop, active)
            stop += 1
        length_bound = max(length_bound, count_runs(masks, start, stop, digits, counts))
    if length_bound > len(counts):
        return False
    longest = load_vector(counts, 0) & ZERO
    for length in range(1, length_bound):
        longest = select_less(ZERO, load_vector(counts, length), np.uint64(length), longest)
    store_vector(counts, 0, longest)
    return True


@mark_inlined
def _partition_overlapping_streaks(masks: VectorArray, row_count: int, layer_size: int) -> None:
    """Replace the layers by two in which the streaks are the runs of ones, and do not overlap.

    Tolerated steps alternate between the layers, and each takes the extending steps on both sides.
    """
    stop = layer_size - PADDING_ROW_COUNT
    for start in 0, layer_size:
        for row in range(start + row_count, start + stop):
            store_vector(masks, row, load_vector(masks, row - row_count) >> ONE)
    # Clear in layer 0 the extending steps whose next step that is not extending is tolerated.
    precedes_tolerated = follows_tolerated = parity = load_vector(masks, 0) & ZERO
    for row in range(stop - 1, -1, -1):
        continuing = load_vector(masks, row)
        extending = load_vector(masks, layer_size + row) & continuing
        precedes_tolerated &= extending
        store_vector(masks, row, continuing ^ precedes_tolerated)
        store_vector(masks, layer_size + row, extending)
        precedes_tolerated |= continuing ^ extending
    for row in range(stop):
        uncleared, extending = load_vector(masks, row), load_vector(masks, layer_size + row)
        tolerated, with_next = uncleared & ~extending, extending & ~uncleared
        parity ^= tolerated
        follows_tolerated = tolerated | follows_tolerated & extending
        with_previous = uncleared | follows_tolerated
        store_vector(masks, row, with_previous & parity | with_next & ~parity)
        store_vector(masks, layer_size + row, with_previous & ~parity | with_next & parity)
