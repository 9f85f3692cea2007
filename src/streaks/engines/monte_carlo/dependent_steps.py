"""Sample the dependent games one at a time, for the masks of `bit_layout`.

Each game depends on the one before it, so a processor would wait for every result. It therefore
samples each game for a *block* of several vectors of iterations, whose arithmetic overlaps.
"""

from typing import NamedTuple

import numpy as np

from streaks.core.arrays import IntArray, UInt64Array
from streaks.core.options import Kind
from streaks.engines.compilation import mark_inlined
from streaks.engines.feedback import Feedback
from streaks.engines.kinds import OutcomeProbabilities
from streaks.engines.monte_carlo.dependent_games import (
    RecordArray,
    build_game_records,
    compute_odds_factors,
    compute_residual,
    compute_score,
    load_game,
    release_state,
    reset_state,
    sample_game,
    update_event,
    update_session,
)
from streaks.engines.monte_carlo.sfc64 import (
    UNIFORM_BATCH_SIZE,
    Stream,
    create_stream,
    store_uniform_batch,
)
from streaks.engines.simd.vectors import (
    LANE_COUNT,
    Vector,
    VectorArray,
    convert_to_uint64,
    load_vector,
    select_less,
    store_vector,
)

_HALF_WORD_BITS = 32  # a bit mask is as wide as a float32 comparison
_NO_BITS = np.uint32(0)
_WIN_THRESHOLD = np.float32(0.5)
STREAM_SIZE = 4


class DependentSteps(NamedTuple):
    """`games`, `words` and `bits` have one item for each dependent game, in chronological order."""

    key: UInt64Array
    games: RecordArray
    words: IntArray
    """The index of the 32-bit word that holds the game's result."""
    bits: VectorArray
    """The game's bit in that word, as uint32."""
    word_positions: IntArray
    """For each word: twice its row in the masks, plus 1 for the row's high half."""
    initial_state: VectorArray
    layer_count: int
    min_score: np.float32
    """A higher score does not terminate a streak."""


class BlockBuffers(NamedTuple):
    """Each array has `compute_block_sizes` rows for each vector of a block, and BLOCK_DTYPES."""

    streams: VectorArray
    samples: VectorArray
    state: VectorArray
    words: VectorArray


BLOCK_DTYPES = (np.uint64, np.float32, np.float32, np.uint32)


def build_dependent_steps(
    probabilities: OutcomeProbabilities,
    feedback: Feedback,
    kind: Kind,
    key: UInt64Array,
    row_count: int,
    layer_count: int,
) -> DependentSteps | None:
    """`kind` is not `loss`: a caller mirrors that to `win`."""
    if not len(indices := np.flatnonzero(feedback.is_dependent)):
        return None
    games, initial_state = build_game_records(probabilities[indices], feedback[indices])
    columns, rows = np.divmod(probabilities.compute_step_indices()[indices], row_count)
    halves, bit_indices = np.divmod(columns, _HALF_WORD_BITS)
    positions, words = np.unique(2 * rows + halves, return_inverse=True)
    bits = (1 << bit_indices).astype(np.uint32)
    return DependentSteps(
        key,
        games,
        words,
        bits,
        positions,
        initial_state,
        layer_count,
        _WIN_THRESHOLD if kind == "win" else np.float32(0),
    )


def compute_block_sizes(steps: DependentSteps | None) -> tuple[int, ...]:
    if steps is None:
        return (1,) * len(BLOCK_DTYPES)
    word_count = steps.layer_count * len(steps.word_positions)
    return STREAM_SIZE, UNIFORM_BATCH_SIZE, len(steps.initial_state), word_count


@mark_inlined
def sample_block(
    steps: DependentSteps, iteration: Vector, block_size: int, buffers: BlockBuffers
) -> None:
    """Fill `buffers.words` for `block_size` vectors of iterations, from `iteration` on."""
    streams, samples, state, words = buffers
    reset_state(steps.initial_state, state, block_size)
    for row in range(len(words)):
        store_vector(words, row, _NO_BITS)
    for vector in range(block_size):
        stream = create_stream(steps.key, iteration + np.uint64(vector * LANE_COUNT))
        _store_stream(streams, vector, stream)

    for first in range(0, len(steps.games), UNIFORM_BATCH_SIZE):
        game_count = min(len(steps.games) - first, UNIFORM_BATCH_SIZE)
        for vector in range(block_size):
            stream = _load_stream(streams, vector)
            stream = store_uniform_batch(stream, samples, vector, block_size, game_count)
            _store_stream(streams, vector, stream)
        for offset in range(game_count):
            _simulate_game(steps, first + offset, offset * block_size, block_size, buffers)


@mark_inlined
def _simulate_game(
    steps: DependentSteps, index: int, first_row: int, block_size: int, buffers: BlockBuffers
) -> None:
    """Replace the block's uniform samples by scores, set the game's bits and update the state.

    Each stage has its own loop, with a short dependency chain and no branch.
    """
    _, samples, state, words = buffers
    game, bit = load_game(steps.games, index), steps.bits[index]
    word = steps.words[index] * steps.layer_count * block_size
    factors = compute_odds_factors(game, state, block_size)
    for vector in range(block_size):
        factor = load_vector(state, factors + vector)
        score = compute_score(sample_game(game, factor, load_vector(samples, first_row + vector)))
        store_vector(samples, first_row + vector, score)
        _set_bit_if_above(words, word + vector, bit, score, steps.min_score)
    if steps.layer_count > 1:
        for vector in range(block_size):
            score = load_vector(samples, first_row + vector)
            _set_bit_if_above(words, word + block_size + vector, bit, score, _WIN_THRESHOLD)
    if game.session_row:
        for vector in range(block_size):
            factor = load_vector(state, factors + vector)
            score = load_vector(samples, first_row + vector)
            store_vector(state, vector, compute_residual(game, factor, score))
        for vector in range(block_size):
            update_session(game, load_vector(state, vector), state, vector, block_size)
    if game.event_row:
        for vector in range(block_size):
            update_event(game, load_vector(samples, first_row + vector), state, vector, block_size)
    release_state(game, state, block_size)


@mark_inlined
def _set_bit_if_above(
    words: VectorArray, row: int, bit: np.uint32, score: Vector, threshold: np.float32
) -> None:
    store_vector(words, row, load_vector(words, row) | select_less(threshold, score, bit, _NO_BITS))


@mark_inlined
def add_dependent_steps(
    steps: DependentSteps, words: VectorArray, vector: int, block_size: int, masks: VectorArray
) -> None:
    """Set the bits of one vector's dependent games, which are zero in `masks`."""
    for index in range(len(steps.word_positions)):
        position = steps.word_positions[index]
        for layer in range(steps.layer_count):
            word = load_vector(words, (index * steps.layer_count + layer) * block_size + vector)
            bits = convert_to_uint64(word) << np.uint64(_HALF_WORD_BITS * (position & 1))
            row = (position >> 1) + layer * (len(masks) >> 1)
            store_vector(masks, row, load_vector(masks, row) | bits)


@mark_inlined
def _load_stream(streams: VectorArray, vector: int) -> Stream:
    row = STREAM_SIZE * vector
    a, b = load_vector(streams, row), load_vector(streams, row + 1)
    return a, b, load_vector(streams, row + 2), load_vector(streams, row + 3)


@mark_inlined
def _store_stream(streams: VectorArray, vector: int, stream: Stream) -> None:
    for index in range(STREAM_SIZE):
        store_vector(streams, STREAM_SIZE * vector + index, stream[index])
