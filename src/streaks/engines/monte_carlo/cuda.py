"""Simulate on an NVIDIA GPU, with one thread per iteration and the same functions as the CPU."""

import warnings
from typing import Any

import numpy as np
from numba import cuda
from numba.extending import overload

from streaks.core.arrays import IntArray
from streaks.core.progress import Progress
from streaks.engines.compilation import register_helpers
from streaks.engines.monte_carlo.bit_layout import Buffers, compute_buffer_sizes, count_streaks
from streaks.engines.monte_carlo.dependent_steps import (
    STREAM_SIZE,
    BlockBuffers,
    DependentSteps,
    add_dependent_steps,
    compute_block_sizes,
    sample_block,
)
from streaks.engines.monte_carlo.histogram import Histogram, create_histogram
from streaks.engines.monte_carlo.independent_steps import correct_steps
from streaks.engines.monte_carlo.plan import Plan, sample_independent_steps
from streaks.engines.monte_carlo.run_counting import MAX_DIGIT_COUNT
from streaks.engines.monte_carlo.sfc64 import UNIFORM_BATCH_SIZE
from streaks.engines.simd.vectors import VectorArray, multiply_add, popcount

_BLOCK_SIZE = 128
_MAX_THREAD_COUNT = 2**18
_MAX_BUFFER_BYTES = 2**31
_INITIAL_CAPACITY = 256  # larger than the CPU's, because a longer streak repeats a whole launch

register_helpers("cuda")
overload(popcount, target="cuda")(lambda words: lambda words: np.uint64(cuda.popc(words)))
overload(multiply_add, target="cuda", strict=False)(lambda *_: lambda a, b, c: cuda.fma(a, b, c))


def simulate_on_gpu(
    plan: Plan, dependent: DependentSteps | None, iterations: int, progress: Progress
) -> list[Histogram]:
    if not cuda.is_available():
        raise RuntimeError("No NVIDIA GPU was found.")
    inputs = _copy_to_device(plan), _copy_to_device(dependent)
    state_size, word_count = compute_block_sizes(dependent)[-2:]
    histograms, start, capacity = [], 0, _INITIAL_CAPACITY
    while start < iterations:
        mask_size, _, count_size = compute_buffer_sizes(plan.step_count, plan.layer_count, capacity)
        layouts = [
            (state_size, np.float32),
            (word_count, np.uint32),
            (mask_size, np.uint64),
            (count_size, np.uint64),
        ]
        thread_bytes = sum(size * np.dtype(dtype).itemsize for size, dtype in layouts)
        max_thread_count = max(1, _MAX_BUFFER_BYTES // thread_bytes)
        thread_count = min(iterations - start, _MAX_THREAD_COUNT, max_thread_count)
        arrays = [cuda.device_array((size, thread_count), dtype) for size, dtype in layouts]
        histogram = create_histogram(plan.step_count, count_size)
        while start < iterations:
            batch_size = min(thread_count, iterations - start)
            # A launch updates a copy, which is discarded if a streak exceeds the capacity.
            copy, overflow = _copy_to_device(histogram), cuda.to_device(np.zeros(1, np.int64))
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*Grid size")
                grid = -(-batch_size // _BLOCK_SIZE), min(batch_size, _BLOCK_SIZE)
                simulate_iteration[grid](*inputs, start, batch_size, *arrays, copy, overflow)
            if overflow.copy_to_host()[0]:
                break
            copy.bins.copy_to_host(histogram.bins)
            start += batch_size
            progress(start, iterations)
        histograms.append(histogram)
        capacity *= 2
    return histograms


def _copy_to_device(value: Any) -> Any:
    """Copy an array, or each array in a named tuple."""
    if isinstance(value, tuple):
        return type(value)(*map(_copy_to_device, value))
    return cuda.to_device(value) if isinstance(value, np.ndarray) else value


@cuda.jit  # type: ignore[untyped-decorator]
def simulate_iteration(
    plan: Plan,
    dependent: DependentSteps | None,
    start: int,
    batch_size: int,
    all_states: VectorArray,
    all_words: VectorArray,
    all_masks: VectorArray,
    all_counts: VectorArray,
    histogram: Histogram,
    overflow: IntArray,
) -> None:
    """Add iteration `start` plus the thread index to `histogram`, or set `overflow[0]`.

    The `all_` arrays are those of `BlockBuffers` and `Buffers`, in shape (size, thread_count). Each
    thread owns a column, so that memory accesses coalesce.
    """
    thread = cuda.grid(1)
    if thread >= batch_size:
        return
    iteration, masks, counts = (
        np.uint64(start + thread),
        all_masks[:, thread],
        all_counts[:, thread],
    )
    sample_independent_steps(plan, iteration, masks)
    if dependent is not None:
        streams = cuda.local.array(STREAM_SIZE, np.uint64)
        samples = cuda.local.array(UNIFORM_BATCH_SIZE, np.float32)
        buffers = BlockBuffers(streams, samples, all_states[:, thread], all_words[:, thread])
        sample_block(dependent, iteration, 1, buffers)
        add_dependent_steps(dependent, buffers.words, 0, 1, masks)
    correct_steps(plan.independent_steps, plan.correction_key, iteration, masks)
    digits = cuda.local.array(MAX_DIGIT_COUNT, np.uint64)
    if not count_streaks(plan.row_count, plan.layer_count, Buffers(masks, digits, counts)):
        overflow[0] = 1
        return
    for length in range(1, np.int64(counts[0]) + 1):
        cuda.atomic.add(histogram.bins, histogram.offsets[length] + np.int64(counts[length]), 1)
