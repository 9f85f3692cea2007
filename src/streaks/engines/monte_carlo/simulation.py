"""Simulate streak counts: the public function, its parallel driver and the serial CPU kernel."""

import threading
from typing import NamedTuple

import numpy as np

from streaks.core.errors import InputError
from streaks.core.options import Device, Kind, validate_choice
from streaks.core.progress import Progress, ignore_progress
from streaks.engines.compilation import Kernel
from streaks.engines.feedback import Feedback
from streaks.engines.kinds import OutcomeProbabilities
from streaks.engines.length_statistics import LengthStatistics
from streaks.engines.monte_carlo.batches import split_iterations
from streaks.engines.monte_carlo.bit_layout import (
    Buffers,
    compute_buffer_sizes,
    count_streaks,
)
from streaks.engines.monte_carlo.dependent_steps import (
    BLOCK_DTYPES,
    BlockBuffers,
    DependentSteps,
    add_dependent_steps,
    compute_block_sizes,
    sample_block,
)
from streaks.engines.monte_carlo.histogram import (
    Histogram,
    create_histogram,
    summarize_histograms,
)
from streaks.engines.monte_carlo.independent_steps import correct_steps
from streaks.engines.monte_carlo.plan import Plan, build_plan, sample_independent_steps
from streaks.engines.simd.vectors import (
    LANE_COUNT,
    VectorArray,
    allocate_vectors,
    create_lane_indices,
    load_vector,
)
from streaks.engines.threads import map_in_threads

_STEPS_PER_BATCH = 2**29  # about 20 ms of work, during which a kernel ignores signals
_BLOCK_SIZE = 128 // LANE_COUNT  # vectors whose dependent games are sampled together
_DEPENDENT_GAME_COST = 4  # in independent steps
_INITIAL_CAPACITY = 32  # the longest streak that the buffers hold before they are reallocated


class _Workspace(NamedTuple):
    buffers: Buffers
    block_buffers: BlockBuffers
    lane_indices: VectorArray
    histogram: Histogram


def simulate_streaks(
    probabilities: OutcomeProbabilities,
    kind: Kind,
    iterations: int,
    seed: int,
    *,
    min_length: int = 1,
    feedback: Feedback | None = None,
    device: Device = "cpu",
    threads: int | None = None,
    progress: Progress = ignore_progress,
) -> LengthStatistics:
    """Return statistics up to the longest sampled streak, and at least up to `min_length`."""
    validate_choice("device", device, Device)
    plan, dependent = build_plan(probabilities, kind, feedback, seed)
    if device == "cuda":
        histograms = _simulate_on_gpu(plan, dependent, iterations, progress)
    else:
        histograms = _simulate_on_cpu(plan, dependent, iterations, threads, progress)
    return summarize_histograms(histograms, iterations, min_length)


def _simulate_on_gpu(
    plan: Plan, dependent: DependentSteps | None, iterations: int, progress: Progress
) -> list[Histogram]:
    try:
        from streaks.engines.monte_carlo.cuda import simulate_on_gpu

        return simulate_on_gpu(plan, dependent, iterations, progress)
    except Exception as error:  # The driver and the CUDA packages share no exception type.
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise InputError(
            "`device` cuda needs an NVIDIA GPU, its driver, and the extra streaks[cuda] (CUDA 12) "
            f"or streaks[cuda13] (CUDA 13). {cause}"
        ) from error


def _simulate_on_cpu(
    plan: Plan,
    dependent: DependentSteps | None,
    iterations: int,
    threads: int | None,
    progress: Progress,
) -> list[Histogram]:
    """Keep a workspace for each thread, and double its capacity when a streak does not fit."""
    workspaces: dict[int, _Workspace] = {}

    def run_batch(batch: range) -> int:
        thread_id, start = threading.get_ident(), batch.start
        workspace = workspaces.get(thread_id) or _create_workspace(
            plan, dependent, _INITIAL_CAPACITY
        )
        while (
            start := _add_iterations(plan, dependent, start, batch.stop, workspace)
        ) < batch.stop:
            bins = workspace.histogram.bins
            workspace = _create_workspace(plan, dependent, 2 * len(workspace.buffers.counts))
            workspace.histogram.bins[np.flatnonzero(bins)] = bins[bins > 0]
        workspaces[thread_id] = workspace
        return batch.stop

    cost = plan.step_count + _DEPENDENT_GAME_COST * (len(dependent.games) if dependent else 0)
    batches = split_iterations(iterations, cost, _STEPS_PER_BATCH, _BLOCK_SIZE if dependent else 1)
    for completed_count in map_in_threads(run_batch, batches, threads):
        progress(completed_count, iterations)
    return [workspace.histogram for workspace in workspaces.values()]


def _create_workspace(plan: Plan, dependent: DependentSteps | None, capacity: int) -> _Workspace:
    sizes = compute_buffer_sizes(plan.step_count, plan.layer_count, capacity)
    buffers = Buffers._make(map(allocate_vectors, sizes))
    block_sizes = [_BLOCK_SIZE * size for size in compute_block_sizes(dependent)]
    return _Workspace(
        buffers,
        BlockBuffers._make(map(allocate_vectors, block_sizes, BLOCK_DTYPES)),
        create_lane_indices(),
        create_histogram(plan.step_count, len(buffers.counts)),
    )


@Kernel
def _add_iterations(
    plan: Plan, dependent: DependentSteps | None, start: int, stop: int, workspace: _Workspace
) -> int:
    """Add iterations `start` to `stop` to the histogram. Return the first that was not added.

    If `dependent` is None, numba compiles none of its code.
    """
    buffers, block_buffers, lane_indices, (offsets, bins) = workspace
    for first in range(start, stop, LANE_COUNT):
        iterations = load_vector(lane_indices, 0) + np.uint64(first)
        vector = (first - start) // LANE_COUNT % _BLOCK_SIZE
        sample_independent_steps(plan, iterations, buffers.masks)
        if dependent is not None:
            if vector == 0:
                sample_block(dependent, iterations, _BLOCK_SIZE, block_buffers)
            add_dependent_steps(dependent, block_buffers.words, vector, _BLOCK_SIZE, buffers.masks)
        for lane in range(LANE_COUNT):
            iteration, masks = np.uint64(first + lane), buffers.masks[:, lane]
            correct_steps(plan.independent_steps, plan.correction_key, iteration, masks)
        if not count_streaks(plan.row_count, plan.layer_count, buffers):
            return first
        for lane in range(min(LANE_COUNT, stop - first)):
            for length in range(1, np.int64(buffers.counts[0, lane]) + 1):
                bins[np.uint64(offsets[length]) + buffers.counts[length, lane]] += 1
    return stop
