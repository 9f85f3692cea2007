"""Sample independent steps 64 at a time, with each probability rounded to a few binary digits.

Rare corrections then restore the exact probabilities. Each forces one step to a value, and they
arrive as a Poisson process, so the steps stay independent.
"""

from typing import NamedTuple

import numpy as np

from streaks.core.arrays import BoolArray, FloatArray, IntArray, UInt64Array
from streaks.engines.compilation import mark_inlined
from streaks.engines.kinds import StepProbabilities
from streaks.engines.monte_carlo.bit_layout import WORD_BITS, compute_row_count
from streaks.engines.monte_carlo.distributions import (
    build_alias_table,
    build_poisson_table,
    sample_alias,
    sample_poisson,
)
from streaks.engines.monte_carlo.sfc64 import Stream, create_stream, generate_word
from streaks.engines.simd.vectors import ONE, VectorArray, store_vector

# One more digit costs a random word for each row, and halves the corrections. A correction costs
# more in a long history, whose tables do not fit in the processor's cache.
_DIGIT_COUNTS, _STEP_COUNT_BOUNDS = (9, 10, 12), (2**16, 2**19)

_COLUMN_BITS, _COLUMN_MASK = np.uint64(6), np.uint64(WORD_BITS - 1)


class IndependentSteps(NamedTuple):
    """uint64 arrays, whose first axis is the layer of `Buffers.masks`."""

    planes: UInt64Array
    """(layer_count, row_count, digit_count + 1): the rounded probabilities, bit-sliced."""
    corrected_values: UInt64Array
    """(layer_count, row_count): the value to which a correction sets each step."""
    count_tables: UInt64Array
    """(layer_count, n): the distribution of the count of corrections."""
    position_tables: UInt64Array
    """(layer_count, 64 * row_count): the distribution of a correction's 64 * row + bit."""


def build_independent_steps(steps: StepProbabilities, layer_count: int) -> IndependentSteps:
    """Layer 0 is P(not terminating), and layer 1 is P(extending), given layer 0."""
    total = steps.extending + steps.tolerated
    layers = (
        np.where(steps.terminating == 0, 1.0, np.minimum(total, 1.0)),
        steps.extending / np.where(total > 0, total, 1),
    )
    row_count = compute_row_count(len(total))
    padded = np.pad(layers[:layer_count], ((0, 0), (0, WORD_BITS * row_count - len(total))))
    probabilities = padded.reshape(layer_count, WORD_BITS, row_count).transpose(0, 2, 1).copy()
    digit_count = _DIGIT_COUNTS[np.searchsorted(_STEP_COUNT_BOUNDS, len(total))]
    numerators, is_rounded_down, rates = _round_probabilities(probabilities, 2**digit_count)
    rates = rates.reshape(layer_count, -1)
    return IndependentSteps(
        _encode_planes(numerators, digit_count),
        _pack_rows(is_rounded_down),
        build_poisson_table(rates.sum(axis=1)),
        np.array(list(map(build_alias_table, rates))),
    )


def _round_probabilities(
    probabilities: FloatArray, scale: int
) -> tuple[IntArray, BoolArray, FloatArray]:
    """Round in the direction that needs fewer corrections. Return it, with their Poisson rates."""
    scaled = probabilities * scale
    low, high = np.floor(scaled), np.ceil(scaled)
    p_set, p_clear = (
        (scaled - low) / np.maximum(scale - low, 1),
        (high - scaled) / np.maximum(high, 1),
    )
    is_rounded_down = p_set <= p_clear
    numerators = np.where(is_rounded_down, low, high).astype(np.int64)
    return numerators, is_rounded_down, -np.log1p(-np.minimum(p_set, p_clear))


def _encode_planes(numerators: IntArray, digit_count: int) -> UInt64Array:
    """Encode the binary digits, lowest first, each XORed with the next.

    Probability 1 has every digit set, and an extra digit below the lowest.
    """
    is_certain = numerators == 2**digit_count
    digits = (numerators - is_certain) << 1 | is_certain
    gray_code = (digits ^ digits >> 1).astype(np.uint16)
    return np.stack([_pack_rows(gray_code & 1 << i > 0) for i in range(digit_count + 1)], axis=2)


def _pack_rows(bits: BoolArray) -> UInt64Array:
    return np.packbits(bits, axis=2, bitorder="little").view("<u8")[:, :, 0].copy()


@mark_inlined
def sample_rounded_steps(planes: UInt64Array, stream: Stream, masks: VectorArray) -> None:
    """Fill each layer of `masks`.

    At each digit from the lowest, a step keeps its value or takes the digit, by a random bit.
    It ends with the i-th highest digit with probability 2**-i.
    """
    layer_size = len(masks) // len(planes)
    for layer in range(len(planes)):
        for row in range(planes.shape[1]):
            word, stream = generate_word(stream)
            samples = word & planes[layer, row, 0] ^ planes[layer, row, 1]
            for digit in range(2, planes.shape[2]):
                word, stream = generate_word(stream)
                samples = samples & word ^ planes[layer, row, digit]
            store_vector(masks, layer * layer_size + row, samples)


@mark_inlined
def correct_steps(
    steps: IndependentSteps, key: UInt64Array, iteration: np.uint64, masks: UInt64Array
) -> None:
    """Apply one iteration's corrections to its `masks`, which are one-dimensional."""
    _, corrected_values, count_tables, position_tables = steps
    stream, layer_size = create_stream(key, iteration), len(masks) // len(count_tables)
    for layer in range(len(count_tables)):
        word, stream = generate_word(stream)
        for _ in range(sample_poisson(count_tables, layer, word)):
            word, stream = generate_word(stream)
            position = sample_alias(position_tables, layer, word)
            row, bit = position >> _COLUMN_BITS, ONE << (position & _COLUMN_MASK)
            index = np.uint64(layer * layer_size) + row
            masks[index] ^= (masks[index] ^ corrected_values[layer, row]) & bit
